import re

import pytest
from langchain_core.callbacks import BaseCallbackHandler

from agent_course import check
from tests.support.lessons import ran

SORTED = r"(?s)Ayai.*Chain.*Chase.*Elem.*Former.*Fusion.*Too"


@pytest.mark.parametrize("who", ["practice", "nobody"])
def test_the_old_spelling_prints_two_model_calls_and_one_tool_call(who):
    debug = "\n".join(ran("03", who).printed_by("langchain.debug = True"))
    assert re.findall(r"^\[((?:llm|tool)/start)\]", debug, re.MULTILINE) == ["llm/start", "tool/start", "llm/start"]
    assert 150 < len(debug.splitlines()) < 260, "the lesson says about 200 lines"


def test_debug_is_switched_off_again():
    lesson = ran("03")
    assert "Debug is on: False" in lesson.output_of("get_debug()")
    assert lesson.text.count("Entering LLM run") == 2


def test_the_second_prompt_is_the_first_plus_the_sorted_result():
    assert "Starts with the whole first prompt: True" in ran("03").output_of("first_prompt = ")
    shown = ran("03").output_of("removeprefix")
    assert re.search(SORTED, shown.partition("Observation:")[2])


def test_the_callback_narrates_each_step():
    steps = [line.split()[0] for line in ran("03").printed_by("[Narrator()]")]
    assert steps == ["Asking", "Running", "Asking"]


def test_todays_form_sends_a_growing_list_of_messages():
    assert "Call 2 was sent: ['user', 'assistant', 'tool']" in ran("03").output_of("modern_run = ")


def test_the_poisoned_answer_is_caught_in_code():
    assert ran("03", "nobody").printed_by("def checked")[1] == "Rejected: the answer has lost ['Fusion']"


def test_the_template_written_in_the_lesson_marks_a_call_and_its_result():
    text = "\n".join(ran("03", "nobody").printed_by("print(as_text"))
    assert '<tool_call>\n{"name": "calculator"' in text and "<tool_response>\n17*6 = 102\n" in text


def finder(searched, start=1, pick=min, default=0):
    def first_seen(run, text):
        calls = enumerate(run.model_calls, start)
        return pick((n for n, call in calls for sent in searched(call) if text in sent["content"]), default=default)

    return first_seen


def names(debug_text, heading="[tool/start]"):
    return [line.split("tool:")[-1].split("]")[0] for line in debug_text.splitlines() if line.startswith(heading)]


def meter(method, update):
    def handle(self, serialized, prompts, **kwargs):
        self.characters = update(self.characters, prompts)

    return type("Meter", (BaseCallbackHandler,), {"characters": 0, method: handle})


MISTAKES = [
    ("03.1", finder(lambda call: call.messages, start=0), "Count from 1"),
    ("03.1", finder(lambda call: call.messages, pick=max), "as soon as"),
    ("03.1", finder(lambda call: call.messages, default=None), "return 0"),
    ("03.1", finder(lambda call: call.messages[:1]), "every message"),
    ("03.1", finder(lambda call: [*call.messages, call.reply]), "not .reply"),
    ("03.2", lambda text: names(text, "[tool/"), "two headings"),
    ("03.2", lambda text: [name.split()[0] for name in names(text)], "a space"),
    ("03.2", lambda text: sorted(set(names(text))), "called twice"),
    ("03.3", meter("on_llm_start", lambda total, prompts: len(prompts[0])), "last prompt alone"),
    ("03.3", meter("on_llm_start", lambda total, prompts: total + len(prompts)), "counted the prompts"),
    ("03.3", meter("on_model_start", lambda total, prompts: total + len(prompts[0])), "on_llm_start"),
    ("03.3", meter("on_llm_start", lambda total, prompts: total + prompts[0]), "TypeError"),
]


def test_a_handler_that_measures_chat_messages_passes_too():
    assert check("03.3", meter("on_chat_model_start", lambda total, sent: total + len(sent[0][0].content)))


def test_the_recorded_model_fails_for_the_reason_that_the_lesson_gives():
    reply = ran("03").output_of("failed.model_calls[0]")
    assert "Action:" in reply and "Action Input:" not in reply
    assert "step limit" in ran("03").output_of("failed.reason")
