import os
import subprocess
import sys

import pytest
from langchain.agents.middleware import HumanInTheLoopMiddleware
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.types import Command, interrupt

from agent_course import load_model, scripted_model, trace
from helpers.agents import build_agent
from helpers.agents.approval import approval_agent, waiting
from helpers.tools import multiply
from helpers.tools.outbox import save_email
from tests.support.strict_server import StrictServer

MAIL = {"to": "helena@example.org", "subject": "Ana", "body": "Please meet Ana."}
CALL = {"name": "save_email", "args": MAIL}
THREAD = {"configurable": {"thread_id": "letter"}}
APPROVE = {"type": "approve"}
EDIT = {"type": "edit", "edited_action": {"name": "save_email", "args": MAIL | {"subject": "Edited"}}}
RESUME_ELSEWHERE = """
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.types import Command
from agent_course import scripted_model
from helpers.agents.approval import approval_agent

with SqliteSaver.from_conn_string("memory.sqlite") as memory:
    agent = approval_agent(scripted_model("Done."), [], "outbox", memory)
    agent.invoke(Command(resume={"decisions": [{"type": "approve"}]}), {"configurable": {"thread_id": "letter"}})
"""


def paused(outbox, memory=None, reply=CALL):
    """An agent that waits on `reply`, and whose model will only say "Done." from here on."""
    memory = memory or InMemorySaver()
    approval_agent(scripted_model(reply), [], outbox, memory).invoke({"messages": "Write."}, THREAD)
    return approval_agent(scripted_model("Done."), [], outbox, memory)


def decide(agent, *decisions, at=THREAD):
    return agent.invoke(Command(resume={"decisions": list(decisions)}), at)


def subjects(outbox):
    return sorted(file.read_text(encoding="utf-8").splitlines()[1] for file in outbox.glob("*"))


@pytest.mark.parametrize(
    ("decision", "saved"), [(APPROVE, ["Subject: Ana"]), (EDIT, ["Subject: Edited"]), ({"type": "reject"}, [])]
)
def test_nothing_is_written_until_the_decision_and_then_only_what_it_allows(tmp_path, decision, saved):
    agent = paused(tmp_path)
    assert [call["args"] for call in waiting(agent, THREAD)] == [MAIL]
    assert subjects(tmp_path) == []
    decide(agent, decision)
    assert subjects(tmp_path) == saved
    assert waiting(agent, THREAD) == []


def test_two_mails_in_one_reply_get_a_decision_each(tmp_path):
    agent = paused(tmp_path, reply=[CALL, EDIT["edited_action"]])
    decide(agent, {"type": "reject"}, APPROVE)
    assert subjects(tmp_path) == ["Subject: Edited"]


def test_a_resume_repeated_or_replayed_from_any_checkpoint_writes_once(tmp_path):
    agent = paused(tmp_path)
    decide(agent, APPROVE)
    [file] = tmp_path.iterdir()
    written = file.stat().st_mtime_ns
    decide(agent, APPROVE)
    results = []
    for step in list(agent.get_state_history(THREAD)):
        results += agent.invoke(None, step.config)["messages"]
        results += decide(agent, APPROVE, at=step.config)["messages"]
    assert any("already saved" in message.text for message in results)
    assert [each.stat().st_mtime_ns for each in tmp_path.iterdir()] == [written]


def test_going_back_to_decide_differently_keeps_the_first_mail(tmp_path):
    agent = paused(tmp_path)
    pause = agent.get_state(THREAD).config
    decide(agent, APPROVE)
    agent.invoke(None, pause)
    decide(agent, EDIT)
    assert subjects(tmp_path) == ["Subject: Ana", "Subject: Edited"]


@pytest.mark.parametrize("mistake", [[], [{"type": "aprove"}]])
def test_a_mistyped_decision_writes_nothing_and_the_pause_can_be_asked_afresh(tmp_path, mistake):
    agent = paused(tmp_path)
    with pytest.raises(ValueError, match="decision"):
        decide(agent, *mistake)
    agent.invoke(None, agent.get_state(THREAD).config)
    assert subjects(tmp_path) == []
    decide(agent, APPROVE)
    assert subjects(tmp_path) == ["Subject: Ana"]


@pytest.mark.parametrize(("decision", "saved"), [(APPROVE, ["Subject: Ana"]), ({"type": "reject"}, [])])
def test_after_any_number_of_mistyped_decisions_the_next_good_one_counts(tmp_path, decision, saved):
    with SqliteSaver.from_conn_string(":memory:") as memory:
        agent = paused(tmp_path, memory)
        for mistake in [True, "approve", {"decisions": [{"type": "edit"}]}, {"decisions": [APPROVE, APPROVE]}]:
            with pytest.raises(ValueError, match="Resume again"):
                agent.invoke(Command(resume=mistake), THREAD)
            assert (len(waiting(agent, THREAD)), subjects(tmp_path)) == (1, [])
        assert decide(agent, decision)["messages"][-1].text == "Done."
    assert subjects(tmp_path) == saved


def test_a_pause_saved_by_langchains_own_middleware_is_resumed(tmp_path):
    memory, gate = InMemorySaver(), HumanInTheLoopMiddleware({"save_email": True})
    first = build_agent(scripted_model(CALL), [save_email(tmp_path)], middleware=[gate], checkpointer=memory)
    first.invoke({"messages": "Write."}, THREAD)
    decide(approval_agent(scripted_model("Done."), [], tmp_path, memory), APPROVE)
    assert subjects(tmp_path) == ["Subject: Ana"]


def test_a_new_question_drops_the_waiting_call_and_the_thread_goes_on(tmp_path):
    memory = InMemorySaver()
    paused(tmp_path, memory)
    with StrictServer() as server:
        os.environ.update(server.env)
        agent = approval_agent(load_model(), [multiply], tmp_path, memory)
        assert "42" in agent.invoke({"messages": "What is 6 times 7?"}, THREAD)["messages"][-1].text
        decide(agent, APPROVE)
    assert (server.refusals, waiting(agent, THREAD), subjects(tmp_path)) == ([], [], [])


@pytest.mark.parametrize("question", ["May I?", {"ask": "May I?"}])
def test_a_tools_own_pause_is_no_waiting_call(tmp_path, question):
    def ask() -> str:
        """Asks a person."""
        return interrupt(question)

    agent = approval_agent(scripted_model({"name": "ask"}), [ask], tmp_path, InMemorySaver())
    assert agent.invoke({"messages": "Go"}, THREAD)["__interrupt__"]
    assert waiting(agent, THREAD) == []


def test_a_pause_survives_into_another_process(tmp_path):
    with SqliteSaver.from_conn_string(str(tmp_path / "memory.sqlite")) as memory:
        paused(tmp_path / "outbox", memory)
    assert not (tmp_path / "outbox").exists()
    subprocess.run([sys.executable, "-c", RESUME_ELSEWHERE], cwd=tmp_path, check=True)
    assert subjects(tmp_path / "outbox") == ["Subject: Ana"]


def test_an_agent_with_nowhere_to_wait_is_refused(tmp_path):
    with pytest.raises(ValueError, match="checkpointer"):
        approval_agent(scripted_model(CALL), [], tmp_path, None)


def test_resuming_with_no_call_waiting_says_so():
    agent = build_agent(load_model("practice"), [multiply], checkpointer=InMemorySaver())
    agent.invoke({"messages": "Multiply 6 by 7"}, THREAD)
    run = trace(agent, Command(resume={"decisions": [{"type": "reject"}]}), THREAD)
    assert not run.answer and "Nothing is waiting" in run.reason
