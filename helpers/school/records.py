"""One record for each row of a school's tables. A blank mark is absent from its mapping: it is never zero.

Every mark here is out of 10, whatever the school's own scale.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Student:
    name: str
    username: str = ""
    graduation_year: int | None = None
    scores: Mapping[str, float] = field(default_factory=dict, hash=False)  # {"mathematics": 4.0}, from 0 to 10
    languages: Mapping[str, float] = field(default_factory=dict, hash=False)  # {"english": 5.5}, from 0 to 10
    city: str = ""
    favourite_areas: tuple[str, ...] = ()
    favourite_countries: tuple[str, ...] = ()
    favourite_universities: tuple[str, ...] = ()
    # {"mathematics": (("Term 1", 5.0), ("Term 2", 4.0))}, oldest first. A mark with no date has the period "".
    history: Mapping[str, tuple[tuple[str, float], ...]] = field(default_factory=dict, compare=False, repr=False)

    def __post_init__(self) -> None:
        if not self.history:
            object.__setattr__(self, "history", {subject: (("", mark),) for subject, mark in self.scores.items()})


@dataclass(frozen=True)
class University:
    name: str
    aliases: tuple[str, ...] = ()
    country: str = ""
    city: str = ""
    language: str = ""  # a key of Student.languages, such as "english"
    criteria: tuple[str, ...] = ()
    exam: str = ""
    courses: tuple[str, ...] = ()
    desired_profile: tuple[str, ...] = ()
    ranking: int | None = None  # 1 is best
    entry_marks: Mapping[str, float] = field(default_factory=dict, hash=False)  # keyed like Student.scores


@dataclass(frozen=True)
class Contact:
    name: str
    university: str = ""
    department: str = ""
    email: str = ""
