"""Checks for lesson 02, The Python agent."""

import re
from copy import deepcopy
from textwrap import dedent
from typing import Any

from agent_course.exercises import (
    NotDone,
    draw,
    exercise,
    expect,
    fresh_words,
    numbers_in,
    try_tool,
)
from helpers.tools import python_repl


@exercise("02.1")
def exercise_1(code: Any) -> str:
    expect(isinstance(code, str), "Put your code in quotes. A model sends a tool the text of a program.")
    a, b, c, d, e = sorted(fresh_words(5))
    wanted = longest, second, tied, tied_later, shortest = [f"Sa{a}son", f"Pe{b}o", f"Al{c}", f"Al{d}", e.title()]
    # Neither the first names, the alphabet nor the starting order gives the right answer by luck.
    customers = [["Al", tied_later], ["Ivy", shortest], ["Marianne", second], ["Zelda", tied], ["Cy", longest]]
    output = python_repl().invoke(f"customers = {customers}\n{dedent(code)}")
    expect(not output.startswith("Error:"), f"Do as an agent would, and debug it. The sandbox replied: {output}")
    order = re.findall("|".join(wanted), output)
    expect(order, "None of the check's customers was printed. Use the customers that already exist, and print them.")
    shown = f"I expected {', '.join(wanted)}, and your order was {', '.join(order):.150}."
    expect(sorted(order) == sorted(wanted), f"{shown} Print every customer, once.")
    lengths = [len(name) for name in order]
    expect(lengths != sorted(lengths), f"{shown} That is shortest first. A minus sign reverses a number in a key.")
    expect(lengths == sorted(lengths, reverse=True), f"{shown} Sort by the length of the last name, customer[1].")
    expect(
        order == wanted,
        f"{shown} The lengths are right, but {tied} and {tied_later} tie and should be alphabetical. "
        "Use a pair as the key, and remember that reverse=True reverses both parts.",
    )
    return "Your code works on customers it has never seen, ties included."


@exercise("02.2")
def exercise_2(customers: Any) -> str:
    expect(
        isinstance(customers, list | tuple) and all(map(_is_customer, customers)),
        'Make a list of [first name, last name] pairs, like [["Jen", "Ayai"], ["Dolly", "Too"]].',
    )
    expect(
        len({last for _, last in customers}) < len({tuple(customer) for customer in customers}),
        "Both sorts agree on this list. When does the first name matter at all? Only when two people share something.",
    )
    expect(
        sorted(customers, key=lambda customer: customer[1]) != _in_order(customers),
        "A shared last name is the right idea, but those people are already in order, so last_only is right by luck.",
    )
    return "On this list last_only gives the wrong order, so it tests what the lesson's seven customers could not."


@exercise("02.3")
def exercise_3(is_right: Any) -> str:
    expect(callable(is_right), "Give check the function itself, with no brackets after its name.")
    early, shared, late = sorted(word.title() for word in fresh_words(3))
    original = [["Zoe", shared], ["Al", late], ["Ada", shared], ["Max", early]]
    right = _in_order(original)
    compare = "Being in order is not enough: compare the answer with what the original should become."
    cases = [
        (right, "the right answer", "Sort the original by last name, then first name, and compare."),
        (original, "a list that was never sorted", "Check the order as well as the people."),
        (sorted(original), "a list sorted by first name", "The last name is customer[1]."),
        ([right[0], right[2], right[1], right[3]], f"Zoe {shared} before Ada {shared}", "First names settle ties."),
        (right[:-1], "a list with a customer missing", compare),
        ([*right, right[-1]], "a list with a customer repeated", compare),
        ([*right[:-1], ["Al", f"{late}son"]], "a list with a last name changed", compare),
        ([*right[:-1], ["Alma", late]], "a list with a first name changed", compare),
        ([*right[:-1], right[-2]], "a list with one customer in another's place", compare),
    ]
    for answer, story, hint in cases + draw.choices(cases, k=40):  # Then again, in an order that nobody can foresee.
        given = deepcopy(original), deepcopy(answer)
        verdict, wanted = is_right(*given), answer == right
        if verdict is ...:
            raise NotDone
        expect(given == (original, answer), "You changed one of the lists. sorted() makes a copy; .sort() does not.")
        hint = hint if isinstance(verdict, bool) else "Return True or False."
        expect(verdict is wanted, f"For {story}, I expected {wanted} and got {verdict!r:.80}. {hint}")
    return "It accepts the right list, and rejects wrong orders and missing, repeated or changed customers."


def _is_customer(item: Any) -> bool:
    return isinstance(item, list | tuple) and len(item) == 2 and all(isinstance(name, str) for name in item)


def _in_order(customers: Any) -> list[Any]:
    return sorted(customers, key=lambda customer: (customer[1], customer[0]))


@exercise(
    "02.4",
    hints=[
        "Make the tool, run one line of code in it, and only then build the agent.",
        "python = python_repl() makes a sandbox, and python.invoke(code) runs code in it.",
        'The line is f"customers = {customers}". Do all this inside your function.',
    ],
)
def exercise_4(make_agent: Any) -> str:
    people = [["Noa", "O'Brien"], *(["Iris", word.title()] for word in fresh_words(draw.randint(2, 5)))]
    wanted = str(sorted(last for _, last in people))
    got = try_tool(make_agent, ["print(sorted(last for first, last in customers))"], deepcopy(people))
    first_line = got.partition("\n")[0]
    expect(wanted in got, f"Put the list in the sandbox. Sorting it should give {wanted}. It gave: {first_line:.150}")
    got = try_tool(make_agent, ["print(open('any file').read())"], deepcopy(people))
    expect("FileNotFoundError" not in got, "The model's code can open files. Use python_repl(), not the stock tool.")

    def one_of_two(llm: Any) -> Any:
        first = make_agent(llm, deepcopy(people))
        make_agent(llm, [])
        return first

    got = try_tool(one_of_two, ["print(len(customers))"])
    expect(
        numbers_in(got) == [len(people)],
        f"The first agent had {len(people)} customers. After a second was made, it counted {got.strip():.80}. "
        "Make a sandbox for each.",
    )
    return "Each analyst has a sandbox of its own, with its list waiting in it."
