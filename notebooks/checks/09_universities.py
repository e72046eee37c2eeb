"""Checks for lesson 09, Universities."""

import re
from typing import Any

from langchain_core.tools import Tool

from agent_course import course_path
from agent_course.exercises import Hint, NotDone, attempted, exercise, expect, try_agent
from helpers.school import School
from helpers.tools import advisor_tools


@exercise("09.1")
def exercise_1(correct: Any) -> str:
    names = ["UNIFESP", "UNIFESO", "São Judas", "Mackenzie", "Politécnico A", "Politécnico B"]
    for typed, wanted, hint in [
        ("Mackenzie", "Mackenzie", "Search the list that you are given, and return the name as it is spelt there."),
        ("SAO  JUDAS", "São Judas", "Fold both sides before you compare them."),
        ("politecnico b", "Politécnico B", "A name that is the same after folding wins, however near the next is."),
        ("Makenzie", "Mackenzie", "One name is close and well ahead, so correct it."),
        ("UNIFESX", None, "Two names are equally near. The best must be at least 10 ahead of the next."),
        ("Macbeth", None, "Something is always nearest. The best must score at least 80."),
    ]:
        got = correct(typed, list(names))
        if got is ...:
            raise NotDone
        expect(got == wanted, f"Among {names}, {typed!r} should give {wanted!r}, and you returned {got!r}. {hint}")
    return "Your function mends a clear slip, and declines to guess between near twins."


@exercise("09.2")
def exercise_2(short_list: Any) -> str:
    names = ["Coimbra", "Oxford", "Bologna", "Toronto", "Kyoto", "Leiden", "Uppsala"]
    for limit in (2, 6, 7, 10):
        got = short_list(list(names), limit)
        attempted(got)
        expect(isinstance(got, str), "Return one string. ', '.join(...) makes one from a list.")
        case = f"With {len(names)} names and a limit of {limit}, you returned {got!r}."
        expect([name for name in names if name in got] == names[:limit], f"{case} Show names[:limit], and no others.")
        numbers, left_out = re.findall(r"-?\d+", got), len(names) - limit
        if left_out > 0:
            expect(
                str(left_out) in numbers or {1: "one", 5: "five"}[left_out] in got.lower().split(),
                f"{case} Say how many were left out: {left_out}.",
            )
        else:
            expect(
                set(numbers) <= {str(len(names))} and not re.search(r"(?<!no )more", got),
                f"{case} Nothing was left out, so give only the names.",
            )
    return "Your list stays short, and a model can tell when there is more."


@exercise("09.3")
def exercise_3(pair_up: Any) -> str:
    attempted(pair_up("Ana, Marcos, mathematics"))
    real = next(each for each in advisor_tools(School.load(course_path("data/school"))) if each.name == "study_partner")
    for text, hint in [
        ("Ana, Marcos, mathematics", "Pass the parts to study_partner as student, partner and subject, in that order."),
        ("Bianca, Ana, history", "Take all three arguments from the string."),
        ("Ana,Bianca ,mathematics", "Split at the comma alone, then clean each part."),
    ]:
        arguments = dict(zip(("student", "partner", "subject"), map(str.strip, text.split(",")), strict=True))
        try:
            got = pair_up(text)
        except (ValueError, IndexError):
            raise Hint(f"For {text!r} your adapter raised an exception. {hint}") from None
        expect(got == real.invoke(arguments), f"For {text!r} you did not return what study_partner says. {hint}")
    for text in ("Ana and Marcos", "Ana, Marcos, Bianca, history"):
        try:
            got = str(pair_up(text))
        except (ValueError, IndexError):
            raise Hint(f"For {text!r} your adapter raised an exception. Count the parts first.") from None
        expect(got.startswith("Error:"), f"{text!r} does not have three parts, so return a message starting 'Error:'.")
        advice = got.replace(text, "").lower()
        expect(
            "comma" in advice or "','" in advice or advice.count(",") >= 2,
            f"A model that reads {got!r} cannot tell what to write. Show it: student, partner, subject.",
        )
    return "Your adapter turns one string into three arguments, and tells a model how to mend a bad one."


@exercise(
    "09.4",
    hints=[
        "Trace the agent, and read why the parser refuses the reply.",
        "Compare the labels with those in this lesson's own prompt.",
        "The parser knows Action, Action Input and Final Answer.",
    ],
)
def exercise_4(make_agent: Any) -> str:
    tools = [Tool("exam_day", lambda name: f"{name} examines on 9 May.", "Gives the day of an entrance exam.")]
    first = try_agent(make_agent, ["Final Answer: Hi."], tools, question="When is the exam?")
    expect(first.model_calls, f"The run ended with: {first.reason:.200}")
    prompt = str(first.model_calls[0].messages[-1].content)
    expect("When is the exam?" in prompt, "The question no longer reaches the model.")

    def label(*choices: str) -> str:
        return next((each for each in choices if f"{each}:" in prompt), choices[-1])

    step = f"{label('Action', 'Tool')}: exam_day\n{label('Action Input', 'Tool Input')}: UFPE"
    answer = f"{label('Final Answer', 'Answer')}: On 9 May."
    run = try_agent(make_agent, [step, answer], tools)
    expect(run.tool_calls and run.tool_calls[0].ok, f"The model wrote {step!r}, and the parser could not read it.")
    expect(run.answer == "On 9 May.", f"The tool ran. Then the model wrote {answer!r}, which is not taken as the end.")
    return "The prompt and the parser speak the same language again."
