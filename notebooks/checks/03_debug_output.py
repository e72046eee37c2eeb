"""Checks for lesson 03, Debug output."""

from typing import Any

from langchain_classic.agents import AgentType, initialize_agent
from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.language_models import FakeListChatModel
from langchain_core.tools import Tool

from agent_course import load_model, trace
from agent_course.exercises import attempted, exercise, expect, try_agent, try_tool
from helpers.agents import build_agent
from helpers.tools import calculator


def _agent(*steps: tuple[str, str]) -> Any:
    """An agent that takes exactly these steps, each a tool's name and its input, and then answers."""
    replies = [f"I need a tool.\nAction: {name}\nAction Input: {text}" for name, text in steps]
    model = FakeListChatModel(responses=[*replies, "Final Answer: Done."])
    tools = [Tool(name, str.upper, "A tool.") for name in ("calculator", "Page finder", "unused")]
    return initialize_agent(tools, model, agent=AgentType.ZERO_SHOT_REACT_DESCRIPTION)


@exercise("03.1")
def exercise_1(first_seen: Any) -> str:
    expect(callable(first_seen), "Pass the function itself, with no brackets after its name.")
    run = trace(build_agent(load_model("practice"), [calculator]), "What is 123 * 45?")
    in_question, in_result, in_answer, nowhere = (
        first_seen(run, text) for text in ("123", "5535", run.answer, "zebra")
    )
    attempted(in_question)
    expect(type(in_question) is int, f"Return the number of a model call. You returned {in_question!r:.100}.")
    expect(in_question != 2, "The question is sent with every call. Return as soon as you find the first.")
    expect(
        in_question == 1,
        f"For text in the question I expected 1, and got {in_question}. Count from 1, and look in message['content'].",
    )
    expect(nowhere == 0, f"For text that was never sent, return 0. You returned {nowhere!r}.")
    expect(
        in_result == 2,
        f"A tool's result reached the model in call 2, and you returned {in_result!r}. "
        "Look in every message of every call before you give up.",
    )
    expect(in_answer == 0, "The model wrote the final answer, and was never sent it. Look at .messages, not .reply.")
    return "You can now tell a model that ignored a fact from one that never saw it."


@exercise("03.2")
def exercise_2(tools_used: Any) -> str:
    expect(callable(tools_used), "Pass the function itself, with no brackets after its name.")
    for steps in ([("calculator", "6*7"), ("Page finder", "Rounding"), ("calculator", "6*7")], []):
        got = tools_used(trace(_agent(*steps), "Go.").debug_text)
        attempted(got)
        wanted = [name for name, _ in steps]
        seen = f"I expected {wanted}, and you returned {str(got)[:200]}."
        expect(isinstance(got, list), f"Return a list, so that order and repeats are kept. {seen}")
        if got != wanted and wanted:
            expect(len(got) != 2 * len(wanted), "Each call makes two headings, a start and an end. Count only one.")
            expect("Page" not in got, "A tool's name can have a space in it. Read on as far as the closing ].")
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
    steps = [("calculator", "6*7"), ("Page finder", "Rounding")]
    _agent(*steps).invoke("Go.", config={"callbacks": [meter]})
    sizes = [len(call.messages[0].content) for call in trace(_agent(*steps), "Go.").model_calls]
    total = meter.characters

    def about(size: int) -> bool:
        """on_llm_start gets "Human: " before each prompt and on_chat_model_start does not. Either count will do."""
        return size <= total <= size + len("Human: ") * len(sizes)

    expect(total != 0, "The total is still 0. The method for [llm/start] must be named on_llm_start.")
    expect(total != len(sizes), "You counted the prompts. `prompts` is a list: measure the text inside it.")
    expect(not about(sizes[-1]), "That is the length of the last prompt alone. Add to the total with +=.")
    expect(about(sum(sizes)), f"The prompts came to about {sum(sizes)} characters, and your total is {total}.")
    return f"Your handler added up {len(sizes)} prompts, {total} characters in all."


@exercise(
    "03.4",
    hints=[
        "The whole catalogue reaches the model in two ways. The timeline shows them as S and R.",
        "Return shelves[title], after testing whether title in shelves.",
        "The system prompt need not list the books: the tool knows them.",
    ],
)
def exercise_4(make_agent: Any) -> str:
    shelves = {f"Volume {n}": f"Z{n + 100}" for n in range(400)}
    got = try_tool(make_agent, ["Volume 321"], shelves)
    expect("Z421" in got, f"Volume 321 is on Z421, and the model was told {got!r:.80}.")
    expect(len(got) < 200, f"The result has {len(got):,} characters. Return one shelf.")
    got = try_tool(make_agent, ["Dune"], shelves)
    expect(got.startswith("Error:") and len(got) < 200, f"For an unknown book the model was told {got!r:.80}.")
    size = len(str(try_agent(make_agent, ["Hello."], shelves).model_calls[0].messages))
    expect(size < 1000, f"The first prompt has {size:,} characters before any tool has run. What is in it?")
    return "The prompts now stay the same size, however large the library grows."
