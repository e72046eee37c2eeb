"""What a lesson teaches works at a student's first job: with no setup(), and on LangChain's own model class."""

import re

import pytest

from tests.support.lessons import KIT, committed, lessons, ran

KIT_CALL = re.compile(r"\b(setup|check|a?trace|last_run|evaluate)\(|replay:")


def code(lesson):
    return {"".join(cell["source"]): KIT in cell["metadata"].get("tags", []) for cell in committed(lesson).code_cells}


def calls(name):
    return sum(len(re.findall(rf"(?<!def )\b{name}\(", source)) for lesson in lessons() for source in code(lesson))


@pytest.mark.parametrize("lesson", lessons())
def test_the_teaching_cells_run_on_a_plain_chat_openai(lesson):
    run = ran(lesson, "plain")
    assert run.refusals == [] and run.hosts == []
    assert re.fullmatch(r"ChatOpenAI, [1-9]\d* replies, no setup\n", run.output_of("no setup"))


@pytest.mark.parametrize("lesson", lessons())
def test_a_cell_that_uses_the_kit_is_tagged_and_most_cells_do_not(lesson):
    cells = code(lesson)
    assert [source for source, is_tagged in cells.items() if KIT_CALL.search(source) and not is_tagged] == []
    teaching = [is_tagged for source, is_tagged in cells.items() if not re.search(r"\b(setup|check)\(", source)]
    # The subjects of these three are the kit's trace, its evaluation and its export.
    assert sum(teaching) <= len(teaching) * (0.75 if lesson in ("03", "15", "20") else 0.3)


def test_the_lessons_call_langchain_far_more_than_the_kit():
    assert calls("create_agent") >= 4 * calls("build_agent") > 0
    assert 0 < calls("a?trace") <= 30


def test_a_beginner_starts_with_five_lines():
    assert len("".join(committed("00").code_cells[0]["source"]).splitlines()) <= 5


@pytest.mark.parametrize("lesson", lessons())
def test_has_a_picture_and_two_or_three_links_to_read_on(lesson):
    prose = "\n".join("".join(cell["source"]) for cell in committed(lesson).cells if cell["cell_type"] == "markdown")
    assert re.search(rf"!\[[^]]{{20,}}\]\(images/{lesson}_\w+\.svg\)", prose)
    assert len(re.findall(r"\]\(https://", prose.partition("## Read more")[2])) in (2, 3)
