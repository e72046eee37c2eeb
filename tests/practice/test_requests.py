"""Schemas and histories that the lessons never send, but a student's own agent may."""

import json

import pytest

from agent_course import practice

TEXT, NUMBER = {"type": "string"}, {"type": "number"}
COLOUR = {"enum": ["red", "blue"]}


def function(name, description, properties, optional=False):
    schema = {"properties": properties, "required": [] if optional else list(properties), "$defs": {"Any": True}}
    return {"type": "function", "function": {"name": name, "description": description, "parameters": schema}}


RECORD = function("record", "Get a person's data.", {"person": TEXT})


def reply(question, tool, *history, **options):
    """The arguments of the calls in the next reply, or else its text. `history` holds (name, arguments, result)."""
    messages = [{"role": "user", "content": question}]
    for n, (name, arguments, result) in enumerate(history):
        call = {"id": f"c{n}", "function": {"name": name, "arguments": json.dumps(arguments)}}
        messages += [{"role": "assistant", "tool_calls": [call]}]
        messages += [{"role": "tool", "tool_call_id": f"c{n}", "content": result}]
    message = practice.complete({"messages": messages, "tools": [tool], **options})["choices"][0]["message"]
    return [json.loads(call["function"]["arguments"]) for call in message.get("tool_calls", [])] or message["content"]


@pytest.mark.parametrize(
    ("question", "tool", "values"),
    [
        (
            "Ask the maths expert what a prime is",
            function("maths_expert", "Ask the expert.", {"question": TEXT | {"description": "A maths question."}}),
            ["Ask the maths expert what a prime is"],
        ),
        (
            "Area of a rectangle of height 4 and width 3",
            function("area", "A rectangle's area.", {"width": NUMBER, "height": NUMBER}, True),
            [3, 4],
        ),
        (
            "Install the package Flask version 3",
            function("install", "Install a Python package.", {"package": TEXT, "version": NUMBER}),
            ["Flask", 3],
        ),
        (
            "Days from 2024-01-01 to 2024-01-01",
            function("days", "Count days.", {"start_date": TEXT, "end_date": TEXT}),
            ["2024-01-01"] * 2,
        ),
        ("Mix red and red", function("mix", "Mix colours.", {"one": COLOUR, "two": COLOUR}), ["red"] * 2),
        ("Wait 5", function("wait", "Wait.", {"seconds": {"type": ["null", "integer"]}}), [5]),
        ("Greet Noor", function("greet", "Greet.", {"who": {"anyOf": [True]}}), ["Noor"]),
        ("Greet Noor", function("greet", "Greet.", {"who": {"$ref": "#/$defs/Any"}}), ["Noor"]),
    ],
)
def test_arguments_are_filled(question, tool, values):
    (arguments,) = reply(question, tool)
    assert [arguments[name] for name in tool["function"]["parameters"]["properties"]] == values


def test_a_required_call_is_not_made_for_ever():
    done = ("record", {"person": "Noor"}, "plays chess")
    assert reply("Get the data of Noor", RECORD, done, tool_choice="required").endswith("plays chess")


def test_another_models_failed_call_does_not_count_as_its_own():
    assert reply("Get the data of Noor", RECORD, ("recrod", {}, "Error: no such tool")) == [{"person": "Noor"}]


def test_only_the_call_that_is_still_missing_is_made():
    assert reply("Get the data of Noor and Íris", RECORD, ("record", {"person": "Íris"}, "rows")) == [
        {"person": "Noor"}
    ]


def test_a_call_that_a_person_edited_is_not_made_again():
    assert reply("Get the data of Noor", RECORD, ("record", {"person": "Nour"}, "plays chess")).endswith("plays chess")
