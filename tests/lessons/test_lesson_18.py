import re

import pytest

from agent_course import check
from tests.support.lessons import answers_in, ran, solution_of


def test_trimming_and_a_loose_summary_lose_the_budget_and_a_strict_one_keeps_it():
    answers = filter(None, ran("18", "nobody").printed_by('"trimmed"'))
    assert ["7400" in answer for answer in answers] == [True, False, False]
    assert re.search("7400.*212", ran("18", "nobody").printed_by("ask([keep_facts])")[-1])


def test_a_note_reaches_its_own_student_alone_and_is_then_forgotten():
    lines = ran("18", "nobody").printed_by('visit("otto"')  # The notes and the answer, for Iara and then Otto.
    assert ["small town" in line for line in lines] == [True, True, False, False]
    assert "Left in the store: []" in ran("18", "nobody").output_of("Left in the store")


MISTAKES = [
    ("18.1", lambda messages, most: messages[-most:], "next human message"),
    ("18.2", lambda price, saving: price // saving, "round up"),
]


@pytest.mark.parametrize("runtime", ["ToolRuntime[Visitor]", "ToolRuntime[object]", "ToolRuntime"])
def test_each_way_to_declare_the_runtime_passes_with_no_warning(runtime, recwarn):
    result = check("18.3", *answers_in(solution_of("18.3").replace("ToolRuntime[Visitor]", runtime), "18.3"))
    assert result.passed and [str(each.message) for each in recwarn] == []
    assert ("without the brackets" in result.message) == (runtime == "ToolRuntime")
