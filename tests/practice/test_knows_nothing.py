"""Nothing of the course is hidden in the planner."""

import json
import re
from pathlib import Path

from agent_course import practice
from helpers import tools

FOLDER = Path(practice.__file__).parent
TEXT = "\n".join(path.read_text("utf-8") for path in FOLDER.iterdir() if path.is_file())
NAMES = "Ana Bianca Marcos Ariel Zuleica USP UNICAMP UFRJ Brazil Brasil "
NAMES += "Biden AAPL Cheng 西游记 吴承恩 Journey Harrison Ayai DuckDuckGo"
ANSWERS = "1942 56088 13.2912 102"


def found(words):
    return [word for word in words if re.search(rf"(?<![a-z0-9_]){re.escape(word)}(?![a-z0-9_])", TEXT, re.IGNORECASE)]


def test_no_person_place_or_answer_of_the_course_is_in_the_planner():
    assert found(f"{NAMES} {ANSWERS}".split()) == []


def test_no_tool_name_is_in_the_planner_but_the_verb_that_arithmetic_needs():
    assert found([each.name for each in [*tools.general_tools(), *tools.advisor_tools(), tools.multiply]]) == [
        "multiply"
    ]


def test_the_glossary_is_small_and_has_no_proper_nouns():
    words = json.loads((FOLDER / "glossary.json").read_text("utf-8"))["words"]
    assert len(words) <= 300
    assert all(text == text.lower() for pair in words.items() for text in pair)
