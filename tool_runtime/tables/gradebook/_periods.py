"""When a mark was given: read a term, a year or a date, and put several in the order of time."""

import re
from calendar import monthrange
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from tool_runtime.tables.gradebook._words import tokens


def _numbered(lines: str) -> dict[str, int]:
    return {word: number for number, line in enumerate(lines.split(","), start=1) for word in line.split()}


_UNITS = {
    word: words.split()[0].title()
    for words in (
        "term terms period periodo etapa unidade unit mp",
        "bimester bimestre bim",
        "trimester trimestre trim tri",
        "semester semestre sem",
        "quarter qtr",
        "week semana wk",
        "test",
    )
    for word in words.split()
}
_INITIALS = {"t": "Term", "p": "Term", "b": "Bimester", "s": "Semester", "q": "Quarter"}  # Only beside a number.
_ORDINALS = _numbered(  # Only beside a unit, because of "First aid".
    "first one primeiro primeira i 上, second two segundo segunda ii 下, third three terceiro terceira iii, "
    "fourth four quarto quarta iv, fifth five quinto v, sixth six sexto vi"
)
_MONTHS = _numbered(
    "january jan janeiro, february feb fevereiro fev, march mar marco, april apr abril abr, may maio mai, "
    "june jun junho, july jul julho, august aug agosto ago, september sep sept setembro set, october oct outubro out, "
    "november nov novembro, december dec dezembro dez"
)
_SEASONS = _numbered("winter, spring lent hilary, summer trinity, autumn fall michaelmas")
_SEASON_NAMES = ("", "Winter", "Spring", "Summer", "Autumn")
_PHASES = _numbered("midterm midterms mid, final finals")
_YEAR_WORDS = {"school", "academic", "letivo", "lectivo", "escolar"}

_TIME = r"(?:[ t]\d\d?:\d\d[\d:.z+-]*(?: ?[ap]m)?)?"
_YEAR_FIRST = re.compile(rf"(?<!\d)(\d{{4}})[-/.年](\d\d?)[-/.月](\d\d?)(?!\d)日?{_TIME}")
_YEAR_LAST = re.compile(rf"(?<!\d)(\d\d?)[-/.](\d\d?)[-/.](\d{{4}}|\d\d)(?!\d){_TIME}")
_YEAR = r"(?<!\d)((?:19|20)\d\d|1[01]\d(?= *school year|-[12]\b)|(?<=school year ) *1[01]\d)(?!\d)"  # 1xx: Taiwan's
_SHORT_YEAR = re.compile(rf"(?<![^\W\d])({'|'.join(_MONTHS)})\.?[-/']([23]\d)(?![\d/.-])")  # Mar-25, as Excel writes it
_NO_YEAR = re.compile(r"(?<![\d.])(\d\d?)/(\d\d?)(?![\d/])")
_MONTH_OF_YEAR = re.compile(rf"{_YEAR}(?:[-/](0\d|1[0-2])(?!\d)|年(\d\d?)月)|(?<!\d)(0\d|1[0-2])[-/]{_YEAR}")


class Period(NamedTuple):
    """0 or empty for each part that is not stated."""

    year: int = 0
    is_school_year: bool = False  # It begins in the autumn.
    season: int = 0
    month: int = 0
    day: int = 0
    may_be_american: bool = False  # 03/04/2025 is kept as written, day first, until all the dates are known.
    unit: str = ""
    numbers: tuple[int, ...] = ()
    phase: int = 0

    def join(self, inner: "Period") -> "Period":
        """This period, narrowed by another: a year by its term."""
        both = Period(*(own or other for own, other in zip(self, inner, strict=True)))  # type: ignore[arg-type]
        return both._replace(numbers=self.numbers + inner.numbers)

    @property
    def is_bare(self) -> bool:
        """Is it only a number, which might as well be part of a name?"""
        return self == Period(numbers=self.numbers)


UNDATED = Period()
FINAL = _PHASES["final"]


def with_full_years(text: str) -> str:
    return _SHORT_YEAR.sub(r"\1 20\2", text)


def split_period(text: str) -> tuple[Period, list[str]]:
    """The period that a spaced text names, and its other words."""
    period, text = _dated(with_full_years(text))
    found, rest = tokens(text), []
    has_unit, has_number = any(word in _UNITS for word in found), any(map(str.isdecimal, found))
    for word in found:
        if word.isdecimal() and len(word) < 3:
            period = period.join(Period(numbers=(int(word),)))
        elif has_unit and word in _ORDINALS:
            period = period.join(Period(numbers=(_ORDINALS[word],)))
        elif word in _UNITS or (has_number and word in _INITIALS):
            if (unit := (_UNITS | _INITIALS)[word]) != "Term" or not period.unit:
                period = period._replace(unit=unit)
        elif word in _MONTHS or word in _SEASONS or word in _PHASES:
            period = period.join(
                Period(month=_MONTHS.get(word, 0), season=_SEASONS.get(word, 0), phase=_PHASES.get(word, 0))
            )
        elif word == "end" and has_unit:
            period = period._replace(phase=FINAL)
        elif period.year and (word in _YEAR_WORDS or word in ("year", "ano", "年")):
            period = period.join(Period(is_school_year=word in _YEAR_WORDS))
        else:
            rest.append(word)
    if period.month and not period.day and len(period.numbers) in (1, 2) and not period.unit:
        day, *year = period.numbers  # 4 March 2025, 4-Mar-25 or 4-Mar
        period = period._replace(day=day, year=period.year or (2000 + year[0] if year else 0), numbers=())
    return period._replace(unit=period.unit if period.numbers else ""), rest


def _dated(text: str) -> tuple[Period, str]:
    """A year or a date in figures, and the text without it."""
    if (found := re.search(rf"{_YEAR} ?[-/] ?(?:20)?(\d\d)(?!\d)", text)) and int(found[2]) == (
        int(found[1]) + 1
    ) % 100:
        period = Period(int(found[1]), is_school_year=True)
        if not re.match(r"[-/.]\d\d", text[found.end() :]):  # Not 2011-12-05.
            return period, text.replace(found[0], " ")
    if found := _YEAR_FIRST.search(text):
        period = Period(int(found[1]), month=int(found[2]), day=int(found[3]))
    elif found := _YEAR_LAST.search(text):
        period = Period(int(found[3].rjust(4, "#").replace("##", "20")), False, 0, int(found[2]), int(found[1]), True)
    elif found := _MONTH_OF_YEAR.search(text):
        period = Period(int(found[1] or found[5]), month=int(found[2] or found[3] or found[4]))
    elif found := re.search(_YEAR, text):
        period = Period(int(found[1]))
    elif (found := _NO_YEAR.search(text)) and _UNITS.keys().isdisjoint(tokens(text)):
        first, second = int(found[1]), int(found[2])
        is_years = 12 < first == second - 1  # 24/25
        period = Period(2000 + first, True) if is_years else Period(month=second, day=first, may_be_american=True)
    else:
        return UNDATED, text
    return period, text.replace(found[0], " ")


def in_order(periods: Sequence[Period]) -> dict[Period, tuple[int, str]]:
    """Each period's place in time, and its name. They come in the file's order. Raises ValueError if there is doubt."""
    dated = _calendar([period for period in dict.fromkeys(periods) if period != UNDATED])
    kinds: dict[int, dict[tuple, Period]] = defaultdict(dict)
    for period in dated.values():
        kinds[period.year][bool(period.season), bool(period.month), bool(period.day), len(period.numbers)] = period
    units = {period.unit: period for period in dated.values() if period.unit not in ("", "Term")}
    with_and_without_a_year = {bool(period.year): period for period in dated.values()}
    groups: list[dict[Any, Period]] = [*kinds.values(), units, with_and_without_a_year]
    for unlike in groups:
        if len(unlike) > 1:
            first, second, *_ = (_name(period, "Term") for period in unlike.values())
            raise ValueError(f'it is not clear whether "{first}" or "{second}" came first. Keep one kind of term.')
    months = [period.month for period in dated.values() if period.month and not period.year]
    if months != sorted(months):
        raise ValueError("months with no year cannot be put in order. Add the year to each, as in March 2025.")
    seasons = {(period.year, _SEASON_NAMES[period.season]) for period in dated.values() if not period.is_school_year}
    for year, season in seasons:
        if year and season == "Winter" and (year, "Autumn") in seasons and (year, "Spring") not in seasons:
            raise ValueError(
                f"it is not clear whether winter {year} began or ended that year. Write {year}/{year + 1}."
            )
    unit = next(iter(units), "Term")
    places = {key: place for place, key in enumerate(sorted({_key(period) for period in dated.values()}))}
    ordered = {written: (places[_key(period)], _name(period, unit)) for written, period in dated.items()}
    return ordered | {UNDATED: (len(places), "current" if places else "")}


def _calendar(periods: list[Period]) -> dict[Period, Period]:
    """Each period as written, with its day and month the right way round."""
    swapped = {p: p._replace(day=p.month, month=p.day) if p.may_be_american else p for p in periods}
    readings = [reading for reading in ({p: p for p in periods}, swapped) if all(map(_exists, reading.values()))]
    if not readings:
        raise ValueError(
            "a date is not in the calendar, or the dates mix day first with month first. Write 2025-03-04."
        )
    orders = {tuple(sorted(periods, key=lambda period: _key(reading[period]))) for reading in readings}
    if len(orders) > 1:
        raise ValueError("the dates may be day first or month first, which changes their order. Write 2025-03-04.")
    return readings[0]


def _exists(period: Period) -> bool:
    if not period.day:
        return period.month <= 12
    return 1 <= period.month <= 12 and period.day <= monthrange(period.year or 2000, period.month)[1]


def _key(period: Period) -> tuple:
    from_autumn = period.is_school_year or not period.year
    season = period.season % len(set(_SEASONS.values())) if from_autumn else period.season
    month = (period.month + 4) % 12 if period.is_school_year and period.month else period.month
    return period.year, season, month, period.day, period.numbers, period.phase or FINAL + 1


def _name(period: Period, unit: str) -> str:
    year = str(period.year or "")
    if period.is_school_year and period.year > 1900:
        year += f"/{(period.year + 1) % 100:02}"
    if period.day and period.year:
        year = f"{period.year}-{period.month:02}-{period.day:02}"
    elif period.month:
        month = next(name for name, number in _MONTHS.items() if number == period.month).title()
        year = f"{period.day or ''} {month} {year}"
    unit = period.unit if period.unit not in ("", "Term") else unit
    term = f"{unit} {'.'.join(map(str, period.numbers))}" if period.numbers else ""
    return " ".join(f"{year} {_SEASON_NAMES[period.season]} {term} {('', 'midterm', 'final')[period.phase]}".split())
