"""Each lesson's test file lists its likely MISTAKES: an exercise, a wrong answer, and a part of the hint for it."""

from importlib import import_module

import pytest

from tests.support.lessons import assert_hint, lessons

MISTAKES = [
    row for lesson in lessons() for row in getattr(import_module(f"tests.lessons.test_lesson_{lesson}"), "MISTAKES", [])
]


@pytest.mark.parametrize(("exercise", "answer", "hint"), MISTAKES, ids=[row[0] for row in MISTAKES])
def test_a_likely_mistake_gets_its_own_hint(exercise, answer, hint):
    assert_hint(exercise, answer, hint)
