"""What areas, courses and countries are called, and how they relate. You can edit the tables, in data/school/."""

from functools import cache, lru_cache

from tool_runtime.errors import DataError
from tool_runtime.folding import fold
from tool_runtime.paths import DATA
from tool_runtime.tables.headers import subject_key
from tool_runtime.tables.reading import read_table

OTHER_AREA = "Other subjects"
ACTIVITIES = "Activities"
_LANGUAGES = ("portuguese", "english", "spanish", "french", "german", "italian", "chinese", "japanese", "latin")


@cache
def _table(file: str, key: str) -> dict[str, dict[str, list[str]]]:
    """A table's rows, each under its folded name and aliases. Every cell is a list."""
    table = read_table(DATA / "school" / file)
    if key not in table.columns:
        raise DataError(f"{file} has no column called {key}. Put it back in the header.")
    rows = [
        {column: [item.strip() for item in cell.split(";") if item.strip()] for column, cell in row.items()}
        for row in table.to_dict("records")
    ]
    return {fold(name): row for row in rows if row[key] for name in row[key] + row.get("aliases", [])}


@lru_cache(maxsize=4096)
def country_key(name: str) -> str:
    """The same text for "Brasil" and "Brazil"."""
    row = _table("countries.csv", "country").get(fold(name))
    return fold(row["country"][0] if row else name)


def is_country(name: str) -> bool:
    return fold(name) in _table("countries.csv", "country")


@lru_cache(maxsize=4096)
def course_key(name: str) -> str:
    """The same text for "Direito" and "Law". An unlisted "Civil Engineering" counts as "Engineering"."""
    courses = _table("courses.csv", "course")
    row = next((courses[fold(part)] for part in (name, *name.split()) if fold(part) in courses), None)
    return fold(row["course"][0] if row else name)


def courses_in(area: str) -> set[str]:
    """The keys of an area's courses. A favourite "area" may also be one course; an unknown one gives nothing."""
    if row := _table("areas.csv", "area").get(fold(area)):
        return {course_key(course) for course in row.get("courses", [])}
    return {course_key(area)} & _table("courses.csv", "course").keys()


@lru_cache(maxsize=4096)
def subjects_for(course: str) -> tuple[str, ...]:
    """The school subjects that a course builds on."""
    row = _table("courses.csv", "course").get(course_key(course), {})
    return tuple(subject_key(subject) for subject in row.get("subjects", [course]))


@lru_cache(maxsize=4096)
def area_of(subject: str) -> str:
    """The area under which a subject's mark is averaged."""
    rows = _table("areas.csv", "area").values()
    return next((row["area"][0] for row in rows if subject in map(subject_key, row.get("subjects", []))), OTHER_AREA)


def spoken(subject: str) -> str:
    """A subject's key as it reads in a sentence."""
    return " ".join(word.title() if word in _LANGUAGES else word for word in subject.split("_"))
