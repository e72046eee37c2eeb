"""Each lesson ends with an agent to build or mend, and its check tells right behaviour from nearly right."""

import re

import pytest

from agent_course import check, setup
from agent_course.exercises._finding import find
from agent_course.workspace.course import labels_in
from tests.support.lessons import answers_in, committed, lessons, path_of, solution_of

LAST = [labels_in(path_of(lesson))[-1] for lesson in lessons()]
SLIPS = [
    ("00.4", "if has_evidence(messages)", "if len(messages) > 2", "only call failed"),
    ("00.4", "[calculator, today]", "[calculator]", "both tools"),
    ("01.4", ", handle_parsing_errors=True", "", "go back to the model"),
    ("01.4", "=5", "=6", "allowed 6"),
    (
        "02.4",
        "def make_agent(llm, customers):\n    python = python_repl()",
        "python = python_repl()\ndef make_agent(llm, customers):",
        "a sandbox for each",
    ),
    ("02.4", "{customers!r}", "[]", "Put the list"),
    ("03.4", '"You help people to find books."', "str(shelves)", "first prompt"),
    ("03.4", '"Error: there is no such book."', '""', "unknown book"),
    ("04.4", "except ValueError", "except KeyError", "raised"),
    ("04.4", "Write the date as YYYY-MM-DD.", "Write the date as DD/MM/YYYY.", "your tool refuses it"),
    ("04.4", "Write the date as YYYY-MM-DD.", "Write the date like 31.01.2030.", "your tool refuses it"),
    ("04.4", 'strftime("%A")', 'strftime("%A") + " or Monday"', "the model was told"),
    ("05.4", "=4", "=3", "before it could answer"),
    ("05.4", "=4", "=9", "steps to spare"),
    ("05.4", "float(text)", "text", "should give"),
    ("05.4", "text.split()", 'text.split(" ")', "should give"),
    ("06.4", "tools=[tool])", "tools=[])", "does not have it"),
    ("07.4", 'return rows.iloc[0]["allergy"]', "return rows.iloc[0].to_json()", "more than it needs"),
    ("07.4", "len(rows) != 1", "len(rows) == 0", "There are two"),
    ("07.4", ".str.lower() == name.strip().lower()", ".str.contains(name, case=False)", "whole names"),
    ("08.4", "mark: float", "mark: int", "float"),
    ("08.4", "ge=0", "gt=0", "'mark': 0"),
    ("08.4", ", le=10", "", "'mark': 35"),
    ("08.4", 'Literal["low", "high"]', "str", "'urgency': 'very'"),
    ("09.4", "Final Answer:", "Answer:", "not taken as the end"),
    ("10.4", ">=", ">", "exactly the mark"),
    (
        "10.4",
        "scores = school.student(student).scores",
        'scores = {"drama": 0, **school.student(student).scores}',
        "not a zero",
    ),
    ("10.4", 's["amount"]', 's["needs"]', "worth most"),
    ("10.4", "has {scores[best['subject']]}", "has 1{scores[best['subject']]}", "lacks the reason"),
    ("11.1", " if call_id not in answered", "", "tool_call_id"),
    ("11.1", "in m.tool_calls", "in m.tool_calls[-1:]", "several calls"),
    ("11.1", ' if m.type == "ai"', "", ".type first"),
    ("11.1", "not in answered]", "not in answered] or None", "You returned None"),
    ("11.2", ' else "call_llm"', " else None", "needs a return"),
    ("11.2", 'message.type == "ai"', 'message.type == "tool"', "Count only"),
    ("11.3", 'tool_call_id=call["id"]', 'tool_call_id=call["name"]', "its call's id"),
    ("11.3", ".invoke(call)", '.invoke(call["args"])', "plain text"),
    ("11.2", ">= 3", "== 3", ">="),
    ("11.2", ">= 3", "> 3", "time to stop"),
    ("11.2", "            replies = 0", "            pass", "new count"),
    ("11.2", 'message.type == "ai"', "True", "Count only"),
    ("11.2", "return END", 'return "END"', "no quotes"),
    ("11.3", "builder.compile()", "builder", "compile()"),
    ("11.3", "llm.bind_tools(tools)", "llm", "bind_tools"),
    ("11.3", 'add_edge("tool_node", "call_llm")', 'add_edge("tool_node", END)', "edge back"),
    ("11.3", "Annotated[list, add_messages]", "list", "add_messages"),
    ("11.3", "in calls]}", "in calls[-1:]]}", "every call"),
    ("11.3", "except Exception", "except KeyError", "raised an error"),
    ("11.3", "except Exception", "except ValueError", "invented a tool"),
    ("17.2", '.split(",")[0]', "", "first comma"),
    ("17.3", "[:3]", "[-3:]", "numbers 1, 2 and 3"),
    ("17.3", "top=100", "top=3", "Ask for more"),
    ("17.3", " if p.file in allowed", "", "reached the model"),
    ("18.3", "username), goal,", 'username), "goal",', "its own key"),
    ("18.3", ", runtime.context.username)", ",)", "another's goal"),
    ("18.3", ", limit=1000", "", "stops at 10"),
    ("19.3", "len(critic(draft))", "len(draft)", "answer"),
    ("19.3", "{critic(drafts[-1])}", "{critic(drafts[0])}", "last draft's faults"),
    ("20.2", "CENTS_A_DAY = 20", "CENTS_A_DAY = 200", "220 cents"),
    ("19.3", "min(drafts, key=lambda draft: len(critic(draft)))", "drafts[-1]", "fewest faults"),
    ("19.3", "< 3", "< 5", "not three"),
    ("20.2", "CENTS_A_DAY = 20", "", "CENTS_A_DAY"),
    ("12.4", ", checkpointer=InMemorySaver()", "", "checkpointer"),
    ("12.4", "> 50", ">= 50", "paid at once"),
    ("12.4", 'and not interrupt(f"Pay {amount}?")', "and interrupt(amount) is None", "After the reply False"),
    ("13.4", ">= 3", ">= 1", "Only two"),
    (
        "13.4",
        '?"\n            students, average = database.execute(query, [subject])',
        '"\n            students, average = database.execute(query + f"\'{subject}\'")',
        "read as SQL",
    ),
    ("13.4", "{average:.2f}", "1{average:.2f}", "only the average"),
    ("14.4", '{"messages": question}', '{"messages": "question"}', "never got the question"),
    ("14.4", ', exit_behavior="error"', "", "ran out of steps"),
    ("15.4", "mark >= 5", "round(mark) >= 5", "at the pass mark"),
    ("15.4", "0 <= mark", "0 < mark", "ends of the range"),
    ("16.3", "for message in results)", "for message in results[-1:])", "then sent a message"),
    ("16.3", "any(message.name == read.name for message in results)", "results", "sending should work"),
    ("16.3", " and any(message.name == read.name for message in results)", "", "sending should work"),
    (
        "16.3",
        "return ToolMessage(refusal",
        "handler(request)\n            return ToolMessage(refusal",
        "without calling handler",
    ),
    ("21.3", "in request.runtime.context.children", "in str(request.runtime.context.children)", "whole names"),
    ("21.3", '["args"].get("name")', '["args"]["name"]', "The run ended instead"),
    ("21.3", "    return ToolMessage(", "    handler(request)\n    return ToolMessage(", "The tool ran"),
    ("21.3", "in request.runtime.context.children", "in request.runtime.context.children[:1]", "each child's"),
    ("21.3", "return ToolMessage(", "return (lambda text, **_: text)(", "Return a ToolMessage"),
    ("22.3", 'return f"{name}', 'f"{name}', "told nothing"),
    ("22.3", "if name not in cards", "if True", "written again"),
    ("22.3", "{name}'s card is saved.", "{cards[name]}", "whole card came back"),
    ("22.3", "the card for {name}.", "the card for {name}, after {list(cards)}.", "two pupils"),
    ("23.3", '{"refused": refused}', '{"refused": refused, "text": result.text}', "holds an argument or a result"),
    ("23.3", 'result.text.startswith("Error:")', '"Error:" in result.text', "Only the second"),
    ("23.3", ".end()", "", "after its .end()"),
]
CAPSTONE_SLIPS = [  # Each with the milestones that it loses.
    (', "copies": n % 3', "", [1]),
    ("Works out the fine for a book that is late.", "Fines.", [2]),
    (", ModelCallLimitMiddleware(run_limit=6)", "", [5]),
    (", checkpointer=InMemorySaver()", "", [3, 4, 6, 7]),
    ('HumanInTheLoopMiddleware({"reserve": True}), ', "", [7]),
    (" if days_late >= 0 else ", " if True else ", [4]),
    ("rows[:12]]", "rows[:1] * 12]", [8]),
]


def source_of(notebook, label):
    return next(
        text for cell in committed(notebook).code_cells if f'check("{label}"' in (text := "".join(cell["source"]))
    )


def verdict(source):
    setup(quiet=True)
    results = []
    exec(source, {"check": lambda *answer: results.append(check(*answer))})
    return results[-1]


@pytest.mark.parametrize("label", LAST)
def test_it_has_hints_in_steps(label):
    assert len(find(label).hints) >= 2


@pytest.mark.parametrize("label", [label for label in LAST if "in place of the dots" in source_of(label[:2], label)])
def test_an_agent_to_mend_fails_as_it_is_given(label):
    given = re.sub(r"\.\.\.\)  # put (\w+) in place of the dots", r"\1)", source_of(label[:2], label))
    assert verdict(given).status == "failed"


def with_slip(label, right, slip):
    """The arguments for check, from the solution with one change made to it."""
    assert right in (solution := solution_of(label))
    return answers_in(solution.replace(right, slip), label)


@pytest.mark.parametrize(("label", "right", "slip", "hint"), SLIPS)
def test_a_solution_with_one_slip_fails_with_its_hint(label, right, slip, hint):
    setup(quiet=True)
    result = check(label, *with_slip(label, right, slip))
    assert result.status == "failed" and hint in result.message, result


def milestones_lost(*changes):
    source, results = solution_of("capstone.8"), {}
    for old, new in changes:
        assert old in source
        source = source.replace(old, new)
    source = source.replace("from agent_course import check, setup", "")
    exec(source, {"check": lambda label, *answers: results.update({label: check(label, *answers)})})
    return [number for number in range(1, 9) if not results[f"capstone.{number}"]]


@pytest.mark.parametrize(("right", "slip", "lost"), CAPSTONE_SLIPS)
def test_a_capstone_loses_just_the_milestones_that_it_misses(right, slip, lost):
    assert milestones_lost((right, slip)) == lost


RESERVING = "    reserved.append(title)\n"
ONLY_ONCE = f'    if title in reserved:\n        return "Error: it is reserved already."\n{RESERVING}'


@pytest.mark.parametrize("bad_title", ['""', '"Emma"'])
def test_a_capstone_tool_may_refuse_to_do_one_thing_twice(bad_title):
    assert milestones_lost((RESERVING, ONLY_ONCE), ('{"title": ""}', f'{{"title": {bad_title}}}')) == []


def test_a_capstone_tool_that_keeps_its_bookings_in_a_file_may_refuse_too(tmp_path):
    booking = f"pathlib.Path({str(tmp_path)!r}, title)"
    in_a_file = ONLY_ONCE.replace("title in reserved", f"{booking}.exists()") + f"    {booking}.touch()\n"
    assert milestones_lost((RESERVING, f"    import pathlib\n{in_a_file}")) == []


def test_a_capstone_check_can_be_repeated_and_leaves_the_students_lists_as_they_were():
    make_agent, good_calls = with_slip("capstone.3", RESERVING, f"{ONLY_ONCE}    rows[0]['copies'] -= 1\n")
    notebook = make_agent.__globals__
    notebook["reserved"].append("Kim")
    assert all(check(f"capstone.{number}", make_agent, good_calls) for number in (3, 3, 5, 7))
    assert (notebook["reserved"], notebook["rows"][0]["copies"]) == (["Kim"], 0)
