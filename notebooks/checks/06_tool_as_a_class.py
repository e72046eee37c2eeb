"""Checks for lesson 06, A tool as a class."""

import json
import re
from contextlib import suppress
from types import SimpleNamespace
from typing import Any

from langchain_core.messages import AIMessage
from langchain_core.runnables import Runnable, RunnableLambda
from langchain_core.tools import BaseTool

from agent_course.exercises import (
    Hint,
    attempted,
    draw,
    exercise,
    expect,
    fresh_words,
    try_agent,
)
from helpers.tools import multiply


@exercise("06.1")
def exercise_1(tool_class: Any) -> str:
    expect(not isinstance(tool_class, BaseTool), "Give the check the class itself, with no brackets after its name.")
    expect(
        isinstance(tool_class, type) and issubclass(tool_class, BaseTool),
        "That is not a tool class. Start it with: class PassOrFail(BaseTool):",
    )
    fields = tool_class.model_fields
    if "pass_mark" not in fields and fields["name"].is_required():
        with suppress(AttributeError):  # A body that reads a missing field has been attempted.
            attempted(tool_class.model_construct()._run(7))
    for label in ("name", "description"):
        text = fields[label].default
        expect(isinstance(text, str) and text.strip(), f'The tool has no {label}. Add the field {label}: str = "..."')
    expect(
        re.fullmatch(r"[a-zA-Z0-9_-]{1,64}", fields["name"].default),
        "OpenAI would refuse that name. Use only letters, digits, _ and -, with no spaces or accents.",
    )
    expect("pass_mark" in fields, "The class has nowhere to keep the pass mark. Add the field pass_mark: float")
    expect(fields["pass_mark"].annotation not in (int, str), "A pass mark can be 7.5, so make its type float.")
    cases = [
        (6, 9, "pass", 'Return "pass" for a mark that reaches the pass mark.'),
        (6, 2, "fail", 'Return "fail" for a mark below the pass mark.'),
        (6, 6, "pass", "The pass mark itself is a pass: use >=."),
        (7.5, 7, "fail", "Compare with self.pass_mark, not with a fixed number."),
        (4, 4.5, "pass", "Compare with self.pass_mark, not with a fixed number."),
    ]
    for _ in range(20):
        pass_mark, mark = draw.randint(10, 90) / 10, draw.randint(0, 100) / 10
        cases.append((pass_mark, mark, "pass" if mark >= pass_mark else "fail", "Compare with self.pass_mark."))
    needed = [name for name, field in fields.items() if field.is_required() and name != "pass_mark"]
    expect(not needed, f"PassOrFail(pass_mark=6) should be enough, but your class also needs {', '.join(needed)}.")
    names = list(tool_class(pass_mark=6).args)
    expect(len(names) == 1, f"After self, _run should take one argument, the mark. It takes {names}.")
    for pass_mark, mark, wanted, hint in cases:
        try:
            got = tool_class(pass_mark=pass_mark).invoke({names[0]: mark})
        except NameError as error:
            raise Hint(f"Python says: {error}. Inside _run, a field is reached through self: self.pass_mark.") from None
        attempted(got)
        expect(
            str(got).strip().lower() == wanted,
            f"With pass_mark={pass_mark}, a mark of {mark} is a {wanted}, and you returned {got!r}. {hint}",
        )
    return "One class made tools for several schools, and each kept its own pass mark."


def _boxes(prompt: str) -> dict[str, Any]:
    """The fields of the last JSON schema in a prompt. The parser's own example comes before it."""
    boxes: dict[str, Any] = {}
    for brace in re.finditer(r"\{", prompt):
        with suppress(ValueError):
            boxes = json.JSONDecoder().raw_decode(prompt, brace.start())[0].get("properties", boxes)
    return {name: box for name, box in boxes.items() if name != "foo"}


@exercise("06.2")
def exercise_2(make_chain: Any) -> str:
    student, subject = fresh_words(1)[0].title(), draw.choice(["chemistry", "history", "biology", "geography"])
    question, wanted = f"Does {student} enjoy {subject}?", {"name": student, "subject": subject}
    prompts = []

    def scripted_model(prompt: Any) -> AIMessage:
        prompts.append(prompt if isinstance(prompt, str) else prompt.to_string())
        return AIMessage(f"```json\n{json.dumps(wanted)}\n```")

    expect(callable(make_chain), "Give the check the function make_chain itself, with no brackets after its name.")
    chain = make_chain(RunnableLambda(scripted_model))
    attempted(chain)
    expect(isinstance(chain, Runnable), "Return the chain itself, without invoking it: template | llm | parser.")
    expect(
        any(isinstance(step, RunnableLambda) for step in getattr(chain, "steps", [])),
        "Your chain does not use the llm that make_chain was given. Build it there: template | llm | parser.",
    )
    try:
        got = chain.invoke({"question": question})
    except KeyError:
        raise Hint(
            "Your template has a gap that nothing fills. Call one gap {question}, "
            "and fill the other with partial_variables."
        ) from None
    expect(question in "".join(prompts), "The model never saw the question. Put a {question} gap in the template.")
    boxes = _boxes(prompts[0])
    expect(
        boxes,
        "The prompt shows the model no form. Give NameAndSubject its fields, pass it as pydantic_object, "
        "and put the parser's format instructions in the template.",
    )
    expect(
        set(boxes) == set(wanted),
        f"The prompt asks for {', '.join(boxes)}, and it should ask for name and subject. "
        "Make a new parser from NameAndSubject, and a new template from that parser.",
    )
    for name, box in boxes.items():
        expect(
            box.get("description") or not box.get("default"),
            f"Your note on {name} became its default value. That is trap 2: write Field(description=...).",
        )
        expect(box.get("description"), f"Nothing says what goes in {name}. Add Field(description=...).")
    expect(
        got == wanted,
        f"Your chain should give {wanted}, and gave {got!r:.80}. End it with | parser, a JsonOutputParser.",
    )
    return (
        "Your chain sends the question and a form with two notes, and turns the reply into a dictionary. "
        "The check did not judge what the notes say."
    )


@exercise("06.3")
def exercise_3(invented_numbers: Any) -> str:
    a, b = draw.sample(range(11, 100), 2)
    digit = draw.randint(1, 9)
    cases: list[tuple[str, list[str], set[float], str]] = [
        (f"Ana is {a} and has {b}.5.", ["Ana"], {a, b + 0.5}, "Keep each number of the answer that no result holds."),
        (f"Ana has {a}.", [f"art {a}, physics {b}"], set(), "Report only numbers of the answer that no result holds."),
        (f"Ana has {a}, Eva {b}.", [f"Ana: {a}", f"Eva: {b}"], set(), "Gather the numbers from every result first."),
        (f"{digit} in 203{digit}.", [f"203{digit}"], {digit}, "Compare numbers, not text: use numbers_in on both."),
        (f"Ana has {a}.0.", [f"Ana: {a}"], set(), "Compare numbers, not text: use numbers_in on both."),
        (f"Ana has {b}.", [], {b}, "With no tool calls, nothing supports any number."),
    ]
    for answer, results, wanted, hint in cases:
        calls = [SimpleNamespace(name="student_data", arguments={}, result=text, ok=True) for text in results]
        got = invented_numbers(SimpleNamespace(question="What is Ana's data?", answer=answer, tool_calls=calls))
        if results:  # Nothing for a run with no calls is a return inside the loop, not an untouched starter.
            attempted(got)
            expect(isinstance(got, list | set | tuple), f"Return a list of numbers. You returned {got!r}.")
        expect(
            got is not None and set(got) == wanted,
            f"For the answer {answer!r} and the results {results}, I expected {sorted(wanted)} and got {got}. {hint}",
        )
    return "Your function finds the numbers that no tool supplied, and leaves the others alone."


@exercise(
    "06.4",
    hints=[
        "Open model call 1 in the trace. Is your question in it?",
        "A blank in a template needs braces. The steps so far belong after the question.",
        "The agent only asks for tools. It is the executor that runs them, so it needs its own list.",
    ],
)
def exercise_4(make_agent: Any) -> str:
    rows, seats = draw.sample(range(11, 100), 2)
    question = f"How many seats in {rows} rows of {seats}?"
    replies = [{"name": "multiply", "args": {"a": rows, "b": seats}}, "Done."]
    run = try_agent(make_agent, replies, multiply, question=question)
    expect(not run.error, f"The agent should call its tool and answer, but the run ended early: {run.reason:.200}")
    expect(question in str(run.model_calls[0].messages), "The question never reaches the model. Look at the prompt.")
    expect(run.model_calls[0].tools, "The model is offered no tool.")
    expect(run.tool_calls and run.tool_calls[0].ok, "The model asked for the tool, and the executor does not have it.")
    last = run.model_calls[-1].messages[-1]
    expect(last.role == "tool", "The second prompt ends with the question, as if it were new. What should come last?")
    return "The question goes in, the tool runs, and its result comes back in its place."
