import pytest

from agent_course import check
from tests.support.lessons import answers_in, ran, solution_of


def test_trimming_loses_the_budget_and_the_room():
    rows = {line[:14].strip(): line[14:].split() for line in ran("18").output_of("def measured").splitlines()}
    assert rows["has the budget"][:2] == rows["has the room"][:2] == ["True", "False"]


def test_a_note_reaches_its_own_student_alone_and_is_then_forgotten():
    iara, otto = ran("18", "nobody").output_of('visit("otto"').split("Was told:")[1:]
    assert "small town" in iara.splitlines()[0] and "small town" not in otto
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
