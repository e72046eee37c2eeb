import re

import pytest
from langchain_core.output_parsers import JsonOutputParser
from langchain_core.prompts import PromptTemplate
from langchain_core.tools import BaseTool
from pydantic import Field, create_model

from agent_course import check
from tests.support.lessons import ran


def test_both_field_traps_are_shown_happening():
    assert "non-annotated" in ran("06").output_of("class OldMotto")
    assert "'default': 'The name of the student'" in ran("06").output_of("class Careless")


def test_the_model_writes_text_and_the_parser_makes_a_dictionary():
    from_model, from_parser = ran("06").printed_by("parser.invoke(reply)")
    assert from_model.endswith("""'{"name": "Ana"}'""")
    assert from_parser.endswith("{'name': 'Ana'}")


def test_the_chain_finds_a_name_anywhere_in_the_sentence():
    assert ran("06").printed_by("chain = template | llm | parser") == [
        "What is Ana's data? -> {'name': 'Ana'}",
        "Quais os dados de Ana? -> {'name': 'Ana'}",
        "How is Bianca doing in physics? -> {'name': 'Bianca'}",
    ]


def test_the_tool_returns_only_the_name():
    lesson = ran("06")
    assert lesson.output_of("StudentData(llm=llm).invoke(question)").startswith("'Ana'\n")
    assert "Invoking: `student_data`" in lesson.output_of("verbose=True")
    assert "Delivered: Ana\n" in lesson.output_of("Promised")


@pytest.mark.parametrize("who", ["practice", "nobody"])
def test_the_chain_inside_the_tool_costs_a_third_model_call(who):
    shown = ran("06", who).output_of("make_advisor(llm).invoke")
    assert re.search(r"^Result +Ana$", shown, re.MULTILINE)
    assert "3 model calls" in shown


def judge(passes=lambda tool, mark: mark >= tool.pass_mark, **changes):
    class Body(BaseTool):
        def _run(self, mark: float) -> str:
            return "pass" if passes(self, mark) else "fail"

    fields = {"name": (str, "pass_or_fail"), "description": (str, "Judges a mark."), "pass_mark": (float, ...)}
    return create_model("PassOrFail", __base__=Body, **{k: v for k, v in (fields | changes).items() if v})


class ScoreJudge(BaseTool):
    name: str = "judge"
    description: str = "Judges a score."
    pass_mark: float

    def _run(self, score: float) -> str:
        return "fail" if score < self.pass_mark else "pass"


def chain_maker(text="{format_instructions}\n{question}", parse=True, **changes):
    fields = {"name": (str, Field(description="Who")), "subject": (str, Field(description="Which subject"))}
    parser = JsonOutputParser(
        pydantic_object=create_model("Form", **{k: v for k, v in (fields | changes).items() if v})
    )
    template = PromptTemplate.from_template(text).partial(format_instructions=parser.get_format_instructions())
    return lambda llm: template | llm | parser if parse else template | llm


def numbers(text):
    return [float(number) for number in re.findall(r"\d+(?:\.\d+)?", text)]


def results(run):
    return " ".join(call.result for call in run.tool_calls)


MISTAKES = [
    ("06.1", judge()(pass_mark=6), "class itself"),
    ("06.1", judge(description=None), "no description"),
    ("06.1", judge(name=None, description=None, pass_mark=None), "no name"),
    ("06.1", judge(name=(str, "Pass or fail")), "no spaces"),
    ("06.1", judge(pass_mark=None), "pass_mark: float"),
    ("06.1", judge(pass_mark=(int, ...)), "7.5"),
    ("06.1", judge(lambda tool, mark: mark > tool.pass_mark), ">="),
    ("06.1", judge(lambda tool, mark: mark >= 6), "fixed number"),
    ("06.1", judge(lambda tool, mark: mark >= pass_mark), "through self"),  # noqa: F821
    ("06.2", chain_maker(subject=None), "new parser"),
    ("06.2", chain_maker(name=None, subject=None), "no form"),
    ("06.2", chain_maker(subject=(str, Field("Which subject"))), "trap 2"),
    ("06.2", chain_maker(subject=(str, ...)), "what goes in subject"),
    ("06.2", chain_maker("{question}"), "format instructions"),
    ("06.2", chain_maker("{format_instructions}"), "never saw the question"),
    ("06.2", chain_maker("{format_instructions} {text}"), "nothing fills"),
    ("06.2", chain_maker(parse=False), "| parser"),
    ("06.2", lambda llm: PromptTemplate.from_template("{question}") | JsonOutputParser(), "does not use the llm"),
    ("06.3", lambda run: True, "Return a list"),
    ("06.3", lambda run: numbers(run.answer), "only numbers"),
    ("06.3", lambda run: set(numbers(run.answer)) - set(numbers(run.tool_calls[0].result)), "every result"),
    ("06.3", lambda run: [n for n in numbers(run.answer) if f"{n:g}" not in results(run)], "not text"),
]


@pytest.mark.parametrize(
    ("exercise", "answer"),
    [
        ("06.1", judge(pass_mark=(float, 5))),
        ("06.1", ScoreJudge),
        ("06.2", chain_maker("Read this: {question}\n{format_instructions}")),
        ("06.3", lambda run: set(numbers(run.answer)) - set(numbers(results(run)))),
    ],
)
def test_a_right_answer_unlike_the_solution_passes(exercise, answer):
    assert check(exercise, answer)


def test_the_recording_has_honest_runs_and_invented_numbers():
    shown = ran("06").output_of("invention.jsonl")
    assert "Unsupported: []" in shown and "Unsupported: ['25', '90']" in shown
