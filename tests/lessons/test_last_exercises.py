"""Each lesson ends with an agent to build or mend, and its check tells right behaviour from nearly right."""

import re

import pytest

from agent_course import check, setup
from agent_course.exercises._finding import find
from agent_course.workspace.course import labels_in
from tests.support.lessons import committed, lessons, path_of

LAST = [labels_in(path_of(lesson))[-1] for lesson in lessons()]
SLIPS = [
    ("00.4", "any(call.ok for call in run.tool_calls)", "run.tool_calls", "only call failed"),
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
    ("04.4", " Write the date as YYYY-MM-DD.", "", "how to write"),
    ("05.4", "=4", "=3", "before it could answer"),
    ("05.4", "=4", "=9", "steps to spare"),
    ("05.4", "float(text)", "text", "10.2510.25"),
    ("06.4", "tools=[tool])", "tools=[])", "does not have it"),
    ("07.4", 'return rows.iloc[0]["allergy"]', "return rows.iloc[0].to_json()", "more than it needs"),
    ("07.4", "len(rows) != 1", "len(rows) == 0", "There are two"),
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
    ("17.3", "top=100", "top=3", "Ask for more"),
    ("17.3", " if p.file in allowed", "", "reached the model"),
    ("18.3", "username), goal,", 'username), "goal",', "its own key"),
    ("18.3", ", runtime.context.username)", ",)", "can see Ivo"),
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
    ("14.4", 'if run.stopped == "answered"', "if True", "ran out of steps"),
    ("15.4", "mark >= 5", "round(mark) >= 5", "at the pass mark"),
    ("15.4", "0 <= mark", "0 < mark", "ends of the range"),
    ("16.3", " and any(message.name == read.name for message in results)", "", "sending should work"),
    (
        "16.3",
        "return ToolMessage(refusal",
        "handler(request)\n            return ToolMessage(refusal",
        "without calling handler",
    ),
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


@pytest.mark.parametrize(("label", "right", "slip", "hint"), SLIPS)
def test_a_solution_with_one_slip_fails_with_its_hint(label, right, slip, hint):
    solution = source_of(f"solutions/{label[:2]}", label)
    assert right in solution
    result = verdict(solution.replace(right, slip))
    assert result.status == "failed" and hint in result.message, result


@pytest.mark.parametrize(
    ("right", "slip", "lost"),
    [
        (", ModelCallLimitMiddleware(run_limit=6)", "", [5]),
        (", checkpointer=InMemorySaver()", "", [3, 4, 6, 7]),
        ('HumanInTheLoopMiddleware({"reserve": True}), ', "", [7]),
        (" if days_late >= 0 else ", " if True else ", [4]),
        ("rows[:12]]", "rows[:1] * 12]", [8]),
    ],
)
def test_a_capstone_loses_just_the_milestones_that_it_misses(right, slip, lost):
    source, results = "\n".join("".join(cell["source"]) for cell in committed("solutions/capstone").code_cells[1:]), []
    exec(source.replace(right, slip), {"check": lambda *answer: results.append(check(*answer))})
    assert [number for number, result in enumerate(results, 1) if not result] == lost
