"""The text of one page of a PDF, with the marks that the file only places put in as text."""

import unicodedata
from functools import cache
from typing import NamedTuple

from pypdfium2 import PdfTextPage, raw

# TeX stores an accent as a character of its own, drawn over or under its letter.
_COMBINING = "\u0300\u0301\u0302\u0302\u0303\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328"
_ACCENTS = dict(zip("`´ˆ^˜~¯˘˙¨˚˝ˇ¸˛", _COMBINING, strict=True))
_BELOW = "¸˛"
_REACH = 200  # PDFium may list an accent as far away as the end of its line.


class _Box(NamedTuple):
    left: float
    bottom: float
    right: float
    top: float

    @property
    def height(self) -> float:
        return self.top - self.bottom


class Letters:
    def __init__(self, page: PdfTextPage) -> None:
        self._letters = [chr(raw.FPDFText_GetUnicode(page, place)) for place in range(page.count_chars())]
        self._box = cache(lambda place, loose=False: _Box(*page.get_charbox(place, loose)))

    def text(self) -> str:
        shown = list(self._letters)
        for place, letter in enumerate(self._letters):
            if letter in _ACCENTS and (base := self._base_of(place)) is not None:
                shown[place], shown[base] = "", shown[base].replace("ı", "i") + _ACCENTS[letter]
                if self._is_a_false_space(place + 1):
                    shown[place + 1] = ""
            elif self._is_a_power(place):
                shown[place] = "^" + letter  # 10^6 is not 106.
        text = "".join(shown).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        # PDFium gives \x02 for a hyphen and the end of its line.
        return unicodedata.normalize("NFC", text).replace("\x02", "-\n").replace("\r\n", "\n").replace("\0", "\ufffd")

    def _base_of(self, place: int) -> int | None:
        """The letter that this accent is drawn on. An accent that was typed beside a letter has none."""
        accent = self._box(place)
        nearby = range(max(place - _REACH, 0), min(place + _REACH, len(self._letters)))
        for other in sorted(nearby, key=lambda other: abs(other - place)):
            if self._letters[other].isalpha() and self._letters[other] not in _ACCENTS:
                box = self._box(other)
                gap = box.bottom - accent.top if self._letters[place] in _BELOW else accent.bottom - box.top
                if box.left <= (accent.left + accent.right) / 2 <= box.right and abs(gap) < box.height / 2:
                    return other
        return None

    def _is_a_false_space(self, place: int) -> bool:
        """PDFium adds a space after a narrow accent, although the letters on either side touch."""
        if place < 2 or place + 1 >= len(self._letters) or self._letters[place] != " ":
            return False
        before, after = self._box(place - 2, True), self._box(place + 1, True)
        return abs(after.left - before.right) < before.height / 10

    def _is_a_power(self, place: int) -> bool:
        if not (place and self._letters[place].isdecimal() and self._letters[place - 1].isdecimal()):
            return False
        before, digit = self._box(place - 1), self._box(place)
        is_raised = digit.bottom > before.bottom + before.height / 3 and digit.top > before.top
        return is_raised and digit.left > (before.left + before.right) / 2
