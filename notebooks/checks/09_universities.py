"""Checks for lesson 09, Universities."""

from typing import Any

from langchain_core.tools import Tool

from agent_course import course_path
from agent_course.exercises import Hint, NotDone, attempted, draw, exercise, expect, fresh_words, numbers_in, try_agent
from helpers.school import School
from helpers.tools import advisor_tools


@exercise("09.1")
def exercise_1(correct: Any) -> str:
    usual = ["UNIFESP", "UNIFESO", "São Judas", "Mackenzie", "Politécnico A", "Politécnico B"]
    new = fresh_words(1, syllables=4)[0].title()  # Nine letters, so the scores below are always the same.
    for typed, names, wanted, hint in [
        ("Mackenzie", usual, "Mackenzie", "Search the list that you are given, and return the name as it is spelt."),
        ("SAO  JUDAS", usual, "São Judas", "Fold both sides before you compare them."),
        ("politecnico b", usual, "Politécnico B", "A name that is the same after folding wins, whatever comes next."),
        ("Makenzie", usual, "Mackenzie", "One name is close and well ahead, so correct it."),
        ("UNIFESX", usual, None, "Two names are equally near. The best must be at least 10 ahead of the next."),
        ("Macbeth", usual, None, "Something is always nearest. The best must score at least 80."),
        (new.upper(), [*usual, new], new, "Search the list that you are given."),
        (new[:6], ["UFRJ", new], new, "That scores exactly 80, which is enough."),
        (new[:5], ["UFRJ", new], None, "That scores 71, and the best must score at least 80."),
        (f"{new}x", [new, f"{new}y"], None, "They score 95 and 90. The best must be at least 10 ahead of the next."),
    ]:
        got = correct(typed, list(names))
        if got is ...:
            raise NotDone
        expect(got == wanted, f"Among {names}, {typed!r} should give {wanted!r}, and you returned {got!r}. {hint}")
    return "Your function fixes a clear mistake, and does not guess between two similar names."


@exercise("09.2")
def exercise_2(short_list: Any) -> str:
    names = [word.title() for word in fresh_words(draw.randint(7, 11))]
    in_words = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]
    for limit in (2, 3, len(names) - 1, len(names), len(names) + 3):
        got = short_list(list(names), limit)
        attempted(got)
        expect(isinstance(got, str), f"Return one string, and not {got!r:.60}. ', '.join(...) makes one from a list.")
        case = f"With {len(names)} names and a limit of {limit}, you returned {got!r}."
        expect([name for name in names if name in got] == names[:limit], f"{case} Show names[:limit], and no others.")
        numbers = {*numbers_in(got), *(in_words.index(word) for word in got.lower().split() if word in in_words)}
        numbers -= {len(names), min(limit, len(names))}  # It may also say how many there are, and how many it shows.
        if limit < len(names):
            expect(numbers == {len(names) - limit}, f"{case} Say how many were left out: {len(names) - limit}.")
        else:
            expect(not numbers, f"{case} Nothing was left out, so give only the names.")
    return "Your list stays short, and a model can tell when there is more."


@exercise("09.3")
def exercise_3(pair_up: Any) -> str:
    attempted(pair_up("Ana, Marcos, mathematics"))
    school = School.load(course_path("data/school"))
    real = next(each for each in advisor_tools(school) if each.name == "study_partner")
    one, other = draw.sample(school.students, 2)
    for text, hint in [
        ("Ana, Marcos, mathematics", "Pass the parts to study_partner as student, partner and subject, in that order."),
        ("Bianca, Ana, history", "Take all three arguments from the string."),
        ("Ana,Bianca ,mathematics", "Split at the comma alone, then clean each part."),
        (f"{one.name}, {other.name}, {draw.choice(sorted(one.scores))}", "A name can have spaces inside it."),
    ]:
        wanted = real.invoke(dict(zip(("student", "partner", "subject"), map(str.strip, text.split(",")), strict=True)))
        try:
            got = pair_up(text)
        except (ValueError, IndexError):
            raise Hint(f"For {text!r} your adapter should return text, and it raised an exception. {hint}") from None
        expect(got == wanted, f"For {text!r} study_partner says {wanted!r:.150}. You returned {got!r:.150}. {hint}")
    for text in ("Ana and Marcos", "Ana, Marcos", "Ana, Marcos, Bianca, history"):
        case = f"{text!r} does not have three parts, so I expected an 'Error:' message."
        try:
            got = str(pair_up(text))
        except (ValueError, IndexError):
            raise Hint(f"{case} Your adapter raised an exception. Count the parts first.") from None
        expect(got.startswith("Error:"), f"{case} You returned {got!r:.80}.")
        expect(got.strip() != "Error:", "After 'Error:', tell the model what to write: student, partner, subject.")
    return (
        "Your adapter turns one string into three arguments, and refuses a bad one. "
        "The check did not judge your error's words. Would a model know from them what to write?"
    )


@exercise(
    "09.4",
    hints=[
        "Trace the agent, and read why the parser refuses the reply.",
        "Compare the labels with those in this lesson's own prompt.",
        "The parser knows Action, Action Input and Final Answer.",
    ],
)
def exercise_4(make_agent: Any) -> str:
    university, day = fresh_words(1)[0].upper(), f"On {draw.randint(1, 31)} May."
    tools = [Tool("exam_day", lambda name: day, "Gives the day of an entrance exam.")]
    question = f"When is the exam at {university}?"
    first = try_agent(make_agent, ["Final Answer: Hi."], tools, question=question)
    prompt = "\n".join(str(message.content) for message in first.model_calls[0].messages)
    expect(question in prompt, "The question no longer reaches the model.")

    def label(*choices: str) -> str:
        return next((each for each in choices if f"{each}:" in prompt), choices[-1])

    step = f"{label('Action', 'Tool')}: exam_day\n{label('Action Input', 'Tool Input')}: {university}"
    answer = f"{label('Final Answer', 'Answer')}: {day}"
    run = try_agent(make_agent, [step, answer], tools)
    expect(run.tool_calls and run.tool_calls[0].ok, f"The model wrote {step!r}, and the parser could not read it.")
    expect(run.answer == day, f"The tool ran. Then the model wrote {answer!r}, which is not taken as the end.")
    return "The prompt and the parser speak the same language again."
