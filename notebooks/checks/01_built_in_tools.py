"""Checks for lesson 01, Built-in tools."""

import math
import re
from typing import Any

from langchain_classic.agents import AgentExecutor
from langchain_classic.agents.mrkl.output_parser import MRKLOutputParser
from langchain_core.agents import AgentAction
from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.exceptions import OutputParserException
from langchain_core.messages import ToolMessage
from langchain_core.tools import Tool

from agent_course import load_model
from agent_course.exercises import (
    Hint,
    NotDone,
    attempted,
    draw,
    exercise,
    expect,
    fresh_words,
    numbers_in,
    try_agent,
)
from helpers.tools import calculator

_OUR_MODEL = "exercise-check"


@exercise("01.1")
def exercise_1(reply: Any) -> str:
    expect(isinstance(reply, str), "A model's reply is a string. Put yours in triple quotes.")
    expect("Observation:" not in reply, "Only the loop writes the Observation. Stop after the Action Input.")
    expect("Final Answer:" not in reply, "It is too soon for a Final Answer. Ask for a tool, then stop and wait.")
    try:
        step = MRKLOutputParser().parse(reply)
    except OutputParserException as error:
        raise Hint(f'The parser says "{error.observation}". It needs both labels, with capitals and colons.') from None
    assert isinstance(step, AgentAction)
    expect(step.tool != "wikipedia", "Wikipedia cannot do this sum. Which other tool does the prompt list?")
    expect(
        step.tool == "Calculator",
        f"The loop has no tool called {step.tool!r}. Write the name exactly as the prompt lists it: Calculator.",
    )
    # llm-math takes words as well as sums, so drop those that only frame the question.
    wanted = re.sub(r"(?i)^\s*(what is|how much is|calculate|work out)|[?.]\s*$", "", str(step.tool_input).strip())
    result = calculator.invoke({"expression": wanted})
    expect(not result.startswith("Error:"), "Give just the sum as the Action Input, with nothing after it.")
    expect(math.isclose(float(result.rpartition(" = ")[2]), 84), f"The format is right, but {result}, not 35% of 240.")
    expect(240 in numbers_in(wanted), "You did the sum yourself. Give the tool the numbers from the question.")
    return "The parser read your reply, and the next observation would be 84."


@exercise("01.2")
def exercise_2(observe: Any) -> str:
    expect(callable(observe), "Give check the function itself, with no brackets after its name.")
    used = []

    def recording(name: str, change: Any) -> Tool:
        def run(text: str) -> str:
            used.append(name)
            return change(text)

        return Tool(name=name, func=run, description="Changes a text.")

    text, third, missing = fresh_words(3)
    tools = [recording("shout", str.upper), recording("mirror", lambda text: text[::-1]), recording(third, str.title)]
    for name, wanted in [("shout", text.upper()), ("mirror", text[::-1]), (third, text.title())]:
        used.clear()
        try:
            observation = observe(AgentAction(name, text, ""), tools)
        except KeyError:
            raise Hint(
                "Look in the tools you are given, not the lesson's tools_by_name: the check has its own."
            ) from None
        if observation is ...:
            raise NotDone
        expect(observation is not None, "Your function returned nothing. Return the observation rather than print it.")
        expect(
            used == [name],
            f"The step asked for {name}, one of the tools given, and you ran {', '.join(used) or 'none'}. "
            "Look through all the tools for the one whose name is step.tool, and invoke that one, once.",
        )
        expect(
            observation == wanted,
            f"I expected {wanted!r}, and you returned {observation!r:.80}. "
            "Give the tool step.tool_input, and return its result as it is.",
        )
    used.clear()
    try:
        message = observe(AgentAction(missing, text, ""), tools)
    except (LookupError, StopIteration, ValueError):
        raise Hint("Real tools work, but a made-up name crashes your function. Return a message instead.") from None
    expect(not used, "The step named a tool that does not exist, and you ran another. Run none, and return a message.")
    expect(
        isinstance(message, str) and all(tool.name in message for tool in tools),
        f"For a tool that does not exist you returned {message!r}. Name every tool, so that the model can choose.",
    )
    return "It runs the right tool, and turns a made-up name into something that a model can recover from."


class _OnlyOurModel(BaseCallbackHandler):
    """Stops an agent before it calls any model but the check's own, which might cost the student money."""

    raise_error = True

    def on_chat_model_start(self, *args: Any, tags: list[str] | None = None, **kwargs: Any) -> None:
        expect(_OUR_MODEL in (tags or []), "Build a new agent from the llm that make_agent is given.")


@exercise("01.3")
def exercise_3(make_agent: Any) -> str:
    expect(callable(make_agent), "Give check the function itself, with no brackets after its name.")
    llm = load_model("practice")
    llm.tags = [_OUR_MODEL]
    try:
        agent = make_agent(llm)
    except (AttributeError, TypeError, ValueError) as error:
        hint = "Check the order of the arguments: it is now create_agent(llm, tools), with no agent type."
        raise Hint(f"Your function should return an agent, and stopped with {type(error).__name__}. {hint}") from None
    attempted(agent)
    expect(not isinstance(agent, AgentExecutor), "That is still the classic agent. Today's form is create_agent.")
    expect(hasattr(agent, "get_graph"), "Return the agent itself: the thing that create_agent gives you.")
    node = getattr(agent, "nodes", {}).get("tools")
    tools = getattr(getattr(node, "bound", None), "tools_by_name", {})
    expect(
        "Calculator" not in tools, "That is still llm-math, which can make 2^10 into 8. Use the course's calculator."
    )
    expect("wikipedia" in tools, "Your agent cannot look things up. Give it wikipedia too.")
    for base, power in [(2, 10), (draw.randint(11, 99), draw.randint(3, 4))]:
        config = {"callbacks": [_OnlyOurModel()], "recursion_limit": 25, "configurable": {"thread_id": str(base)}}
        state = agent.invoke({"messages": [f"What is {base}^{power}?"]}, config)
        results = [message.text for message in state["messages"] if isinstance(message, ToolMessage)]
        expect(
            any(base**power in numbers_in(result) for result in results),
            f"{base}^{power} is {base**power}, and your agent's tools returned {results or 'nothing'!s:.100}. "
            "Give it the course's calculator.",
        )
    return "It is in today's form, it can look things up, and its tool made 2^10 into 1024."


@exercise(
    "01.4",
    hints=[
        "Each complaint has its own fix. One is a tool, and two are arguments of initialize_agent.",
        "The tool is calculator, from helpers.tools.",
        "The arguments are handle_parsing_errors and max_iterations.",
    ],
)
def exercise_4(make_agent: Any) -> str:
    prompt = str(try_agent(make_agent, ["Final Answer: Hello."]).model_calls[0].messages[0].content)
    name = "Calculator" if re.search(r"(?m)^Calculator\b", prompt) else "calculator"  # As the prompt lists it.

    def step(sum_: str) -> str:
        return f"Action: {name}\nAction Input: {sum_}"

    base, power = draw.randint(11, 99), draw.randint(3, 4)
    run = try_agent(make_agent, [step(f"{base}^{power}"), "Final Answer: Done."])
    got = run.tool_calls[0].result if run.tool_calls and run.tool_calls[0].ok else "no result"
    expect(
        base**power in numbers_in(got),
        f"{base}^{power} is {base**power}, and your tool did not give that. Use calculator from helpers.tools.",
    )
    run = try_agent(make_agent, [f"Thought: hmm.\nAction: {name}", step("2+2"), "Final Answer: 4"])
    expect(run.answer == "4", "A reply with no Action Input ended the run. The error should go back to the model.")
    run = try_agent(make_agent, [step(f"{n}+1") for n in range(20)])
    rounds = sum(call.asked_by is not None for call in run.tool_calls)  # A tool may itself call another.
    expect(rounds == 5, f"A model that never answers was allowed {rounds} rounds, and should get five.")
    return "It reads powers rightly, survives a bad reply, and knows when to stop."
