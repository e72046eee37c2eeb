"""Checks for lesson 03, Debug output."""

import re
from typing import Any

from langchain_classic.agents import AgentType, initialize_agent
from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.language_models import FakeListChatModel
from langchain_core.tools import Tool

from agent_course import scripted_model, trace
from agent_course.exercises import (
    attempted,
    draw,
    exercise,
    expect,
    fresh_words,
    try_agent,
    try_tool,
)
from helpers.agents import build_agent


def _agent(*steps: tuple[str, str]) -> Any:
    """An agent that takes exactly these steps, each a tool's name and its input, and then answers."""
    replies = [f"I need a tool.\nAction: {name}\nAction Input: {text}" for name, text in steps]
    model = FakeListChatModel(responses=[*replies, "Final Answer: Done."])
    tools = [Tool(name, str.upper, "A tool.") for name in dict([*steps, ("unused", "")])]
    return initialize_agent(tools, model, agent=AgentType.ZERO_SHOT_REACT_DESCRIPTION)


@exercise("03.1")
def exercise_1(first_seen: Any) -> str:
    expect(callable(first_seen), "Pass the function itself, with no brackets after its name.")
    asked, answer, never, *pages = fresh_words(7)
    read = Tool("read", lambda number: pages[int(number)], "Reads a page.")
    requests = [{"name": "read", "args": {"__arg1": str(number)}} for number in range(len(pages))]
    run = trace(build_agent(scripted_model(*requests, answer), [read]), f"Who is {asked}?")
    attempted(got := first_seen(run, asked))
    expect(type(got) is int, f"Return the number of a model call. You returned {got!r:.100}.")
    again = "The question is sent with every call. Return as soon as you find the first."
    cases = [
        (asked, 1, "the question", again if got > 1 else "Count from 1, and look in message['content']."),
        (never, 0, "no message", "If no call was sent the text, return 0."),
    ]
    for number in [0, *draw.choices(range(len(pages)), k=10)]:
        hint = "Look in every message of every call before you give up."
        cases.append((pages[number], number + 2, f"the result of tool call {number + 1}", hint))
    cases.append((answer, 0, "the final answer", "The model was never sent that. Look at .messages, not .reply."))
    for text, wanted, place, hint in cases:
        got = first_seen(run, text)
        expect(got == wanted, f"For text in {place}, I expected {wanted} and got {got!r:.80}. {hint}")
    return "You can now tell a model that ignored a fact from one that never saw it."


@exercise("03.2")
def exercise_2(tools_used: Any) -> str:
    expect(callable(tools_used), "Pass the function itself, with no brackets after its name.")
    one, other = fresh_words(2)
    for steps in ([(one, "6*7"), (f"{other} finder", "Rounding"), (one, "6*7")], []):
        got = tools_used(trace(_agent(*steps), "Go.").debug_text)
        attempted(got)
        wanted = [name for name, _ in steps]
        seen = f"I expected {wanted}, and you returned {str(got)[:200]}."
        expect(isinstance(got, list), f"Return a list, so that order and repeats are kept. {seen}")
        if got != wanted and wanted:
            expect(len(got) != 2 * len(wanted), f"Each call makes two headings, a start and an end. Count one. {seen}")
            expect(other not in got, f"A tool's name can have a space in it. Read on as far as the closing ]. {seen}")
            expect(len(got) != len(set(wanted)), f"A tool that is called twice belongs in the list twice. {seen}")
        expect(got == wanted, f"In a [tool/start] heading, the name lies between 'tool:' and the next ']'. {seen}")
    return "You recovered the tool calls from the debug text alone."


@exercise("03.3")
def exercise_3(handler_class: Any) -> str:
    expect(
        isinstance(handler_class, type) and issubclass(handler_class, BaseCallbackHandler),
        "Pass the class itself, with no brackets after its name. It must extend BaseCallbackHandler.",
    )
    meter = handler_class()
    expect(hasattr(meter, "characters"), "Set self.characters in __init__, to the total before any prompt is sent.")
    attempted(meter.characters)
    meter.raise_error = True  # LangChain would otherwise log a handler's exception and carry on.
    steps = [("calculator", word) for word in fresh_words(draw.randint(2, 4))]
    question = " ".join(fresh_words(draw.randint(1, 200)))
    _agent(*steps).invoke(question, config={"callbacks": [meter]})
    sizes = [len(call.messages[0].content) for call in trace(_agent(*steps), question).model_calls]
    total = meter.characters
    expect(isinstance(total, int), f"self.characters should be a whole number, and is {total!r:.80}.")
    seen = f"The prompts came to about {sum(sizes)} characters, and your total is {total}."

    def about(size: int) -> bool:
        """on_llm_start gets "Human: " before each prompt and on_chat_model_start does not. Either count will do."""
        return size <= total <= size + len("Human: ") * len(sizes)

    expect(total != 0, f"{seen} The method for [llm/start] must be named on_llm_start.")
    expect(total != len(sizes), f"{seen} You counted the prompts. `prompts` is a list: measure the text inside it.")
    expect(not about(sizes[-1]), f"{seen} That is the length of the last prompt alone. Add to the total with +=.")
    expect(about(sum(sizes)), seen)
    return "Your handler added up the length of every prompt in a run."


@exercise(
    "03.4",
    hints=[
        "The whole catalogue reaches the model in two ways. The timeline shows them as S and R.",
        "Return shelves[title], after testing whether title in shelves.",
        "The system prompt need not list the books: the tool knows them.",
    ],
)
def exercise_4(make_agent: Any) -> str:
    shelves = {f"Volume {n}": f"Z{shelf}" for n, shelf in enumerate(draw.sample(range(1000, 10000), 400))}
    title = draw.choice(list(shelves))
    got = try_tool(make_agent, [title], dict(shelves))
    expect(len(got) < 200, f"The result has {len(got):,} characters. Return one shelf.")
    named = set(re.findall(r"Z\d+", got))
    expect(named == {shelves[title]}, f"{title} is on {shelves[title]}, and the model was told {got!r:.80}.")
    got = try_tool(make_agent, [fresh_words(1)[0].title()], dict(shelves))
    expect(
        got.startswith("Error:") and len(got) < 200,
        f"For an unknown book the model should get a short 'Error:', and was told {got!r:.80}.",
    )
    first = try_agent(make_agent, ["Hello."], dict(shelves)).model_calls[0]
    size = len(str(first.messages)) + len(str(first.tools))
    expect(size < 2000, f"The first prompt has {size:,} characters before any tool has run. What is in it?")
    return "The prompts now stay the same size, however large the library grows."
