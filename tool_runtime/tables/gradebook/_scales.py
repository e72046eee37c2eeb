"""Marks on a school's own scale as marks out of 10, and back again. A scale is never guessed."""

import math
import re
from dataclasses import dataclass, field
from pathlib import Path

from tool_runtime.errors import DataError, short
from tool_runtime.folding import fold
from tool_runtime.paths import DATA
from tool_runtime.tables import cells
from tool_runtime.tables.gradebook._words import EXCUSED
from tool_runtime.tables.reading import read_rows

LETTERS = "letters.csv"
SETTING = 'give School.load scale=100 (or 4, 5, 20, "letters"), or set COURSE_SCALE'


@dataclass(frozen=True)
class Scale:
    top: float = 10
    is_set: bool = False
    letters: dict[str, float] = field(default_factory=dict)
    source: str = ""  # Where the letters' table is.

    def read(self, cell: str, out_of: float | None = None) -> float | None:
        """`out_of` is what the table itself says that this mark is out of. Raises ValueError."""
        text = _sign(cell)
        if text in self.letters:
            return self.letters[text]
        if text in cells.NO_VALUE or text in EXCUSED:
            return None
        if self.letters:
            raise ValueError(f'"{short(cell)}" is not a letter of the scale. Correct it, or add it to {self.source}.')
        if own := re.fullmatch(r"(.+?)(?:%|/([1-9]\d{0,3}))", text):
            text, out_of = own[1], int(own[2] or 100)
            if own[2] and out_of != self.top:  # It may be a date that a spreadsheet made of a mark.
                raise ValueError(f'"{short(cell)}" is not out of {self.top:g}. If that is not the scale, {SETTING}.')
        if out_of not in (None, self.top) and not self.is_set:
            raise ValueError(f'"{short(cell)}" is out of {out_of:g}, and no scale is set. To convert it, {SETTING}.')
        top = out_of or self.top
        value = cells.number(text if own else cell)
        if value is None or value > top:
            fix = f"Type one such as {0.75 * top:g}, or leave it blank. If the marks are on another scale, {SETTING}."
            hint = ' For language levels, use a header such as "English level".' if text in cells.LEVELS else ""
            raise ValueError(f'"{short(cell)}" is not a mark from 0 to {top:g}. {fix}{hint}')
        return value if top == 10 else round(value * 10 / top, 12)

    def own(self, mark: float) -> float:
        """A mark out of 10, as the school would write it: 4.5 is 9 in a school that marks out of 20."""
        return mark if self.top == 10 else round(mark * self.top / 10, 8)

    def out_of_ten(self, own: float) -> float:
        return own if self.top == 10 else round(own * 10 / self.top, 12)

    def show(self, mark: float) -> str:
        """A mark out of 10, as text on the school's scale. A letter has its value after it: "B+ (8.5)"."""
        letters = "/".join(letter.upper() for letter, value in self.letters.items() if value == mark)
        return f"{letters} ({mark:g})" if letters else f"{self.own(mark):g}"

    def bound(self, given: float | str, name: str) -> float:
        """A pass mark or a limit that was given on the school's scale, as a number on it. Raises DataError."""
        text = _sign(str(given)).strip("'\"")
        if text in self.letters:
            return self.letters[text]
        if self.top == 100:
            text = text.removesuffix("%")
        value = cells.number(text.removesuffix(f"/{self.top:g}"))
        if value is not None and value <= self.top:
            return value
        kinds = "a letter of the scale, or a number" if self.letters else "a number"
        raise DataError(
            f'{name} is "{short(str(given))}", but this school\'s marks are out of {self.top:g}. '
            f"Give {kinds} from 0 to {self.top:g}."
        )

    def notes(self, highest: float) -> list[str]:
        """What was converted, and a doubt if even the highest mark, out of 10, is low."""
        if self.letters:
            return [f"Letters were converted to marks out of 10 by {self.source}."]
        kept = f"Marks out of {self.top:g} are kept as marks out of 10. The tools give them out of {self.top:g} again."
        notes = [kept] if self.top != 10 else []
        if highest <= 5:
            top = self.own(highest)
            notes.append(
                f"The highest mark is {top:g}, read as out of {self.top:g}. If that is not the scale, {SETTING}."
            )
        return notes


OUT_OF_TEN = Scale()


def chosen_scale(setting: object, folder: Path) -> Scale:
    """The scale that `scale=` or COURSE_SCALE names. A school's own letters.csv comes before the course's."""
    text = fold(str("" if setting is None else setting)).strip("'\"")
    if not text:
        return OUT_OF_TEN
    if text in ("letters", "letter", "letras"):
        own = folder / LETTERS
        return _letters(own, f"the folder's {LETTERS}") if own.is_file() else _letters(DATA / "school" / LETTERS)
    top = 100 if text in ("%", "100%", "percent", "percentage") else cells.number(re.sub("^(0-|outof|/)", "", text))
    if not top or not math.isfinite(top):
        raise DataError(
            f'"{short(str(setting))}" is not a scale. For scale= or COURSE_SCALE, give the top mark '
            '(such as 4, 20 or 100), "percent" or "letters".'
        )
    return Scale(top, True)


def _letters(path: Path, source: str = f"data/school/{LETTERS}") -> Scale:
    table = read_rows(path, skip_spaces=True)
    if len(table.header) < 2 or not table.rows or cells.number(table.header[1]) is not None:
        raise DataError(
            f"{path.name} needs the headers letter and mark, and then a row such as B+,8.8 for each letter."
        )
    letters: dict[str, float] = {}
    for number, (letter, written, *_) in table.rows:
        try:
            if (mark := cells.mark(written)) is None or not letter.strip():
                raise ValueError("the row needs both a letter and its mark out of 10.")
            if letters.setdefault(_sign(letter), mark) != mark:
                raise ValueError(f"{short(letter)} has another mark above. Keep one.")
        except ValueError as error:
            raise DataError.at(path, number, table.header[1], str(error)) from None
    return Scale(10, True, letters, source)


def _sign(cell: str) -> str:
    return fold(cell).replace("\u2212", "-")
