"""What goes into an exported project is what was named. All the people and keys are made up."""

import subprocess
import sys

import pytest

from tests.support.instructor import (  # noqa: F401
    PRIVATE,
    clone,
    command,
    download,
    files_in,
    folder,
    leaks,
    paste,
    plant,
    refused,
)

OUT = ("export", "agent.py", "../out")
STUDENTS = "data/school/students.csv"


def agent(line, name="agent.py"):
    """`line` is in a function that is not called, as a tool's body is not."""
    make = "def make_agent(llm):\n    return create_agent(llm, [])"
    plant(name, f"from langchain.agents import create_agent\n\ndef tool():\n    {line}\n\n{make}")


def test_a_word_that_is_a_folders_name_copies_nothing(clone):
    agent('return {"data": 1, "notebooks": 2}')
    plant("questions.jsonl")
    assert "questions.jsonl" in command(*OUT)
    assert [name for name in files_in() if "/" in name] == ["tests/test_agent.py"] and leaks() == []


@pytest.mark.parametrize("place", [".", "scratch/lesson_20/desk", "../elsewhere"])
def test_a_file_that_a_tool_opens_is_named_and_then_taken(clone, place):
    agent('return open("prices (2026).json").read()', f"{place}/agent.py")
    plant(f"{place}/prices (2026).json", "{}")
    assert "prices (2026).json (agent.py names it)" in (said := refused("export", f"{place}/agent.py", "../out"))
    paste(said)
    assert files_in()["prices (2026).json"] == b"{}"


@pytest.mark.parametrize("fields", [[("name", "str"), ("role", "str")], [("children", "list")]])
def test_a_context_that_is_more_than_a_name_needs_make_context(clone, fields):
    kinds = ", ".join(f"({name!r}, {kind})" for name, kind in fields)
    source = (
        "from dataclasses import make_dataclass\nfrom langchain.agents import create_agent\n"
        f"def make_agent(llm):\n    return create_agent(llm, context_schema=make_dataclass('Visitor', [{kinds}]))\n"
    )
    plant("agent.py", source)
    assert f"needs {' and '.join(dict(fields))}," in refused(*OUT)
    plant("agent.py", f"{source}def make_context(visitor):\n    return None")
    command(*OUT)
    assert b"make_context" in files_in()["agent.py"]


def test_a_named_file_with_a_key_is_refused(clone):
    agent("pass")
    plant("key.txt", ("gsk_" + "zq7Ab1" * 8).encode("utf-16"))
    assert "key.txt, line 1, holds what looks like a key" in refused(*OUT, "--with", "key.txt")


def test_course_path_brings_our_unchanged_files_and_those_that_are_named(clone):
    line = 'from agent_course import course_path\n    course_path("data/handbooks"), course_path("data/lab/a.csv")'
    agent(line, "notebooks/mine.py")
    plant("data/handbooks/exam_answers.md"), plant("data/lab/a.csv", "a"), plant("data/lab/b.csv")
    assert "exam_answers.md" in paste(refused("export", "notebooks/mine.py", "../out"))
    assert {"toolkit/data/handbooks/alder_vale.md", "toolkit/data/lab/a.csv"} <= files_in().keys() and leaks() == []


@pytest.mark.parametrize("path", ["name", '"../marks.csv"', '"/marks.csv"'])
def test_a_course_path_that_cannot_be_followed_is_refused(clone, path):
    agent(f"course_path({path})")
    assert "agent.py, line 4" in refused(*OUT)


def test_only_imported_modules_go_and_they_run_there(clone):
    agent("from shop.till import total\n    from helpers.tools.mine import three\n    return total + three")
    plant("shop/till.py", "from .prices import total"), plant("shop/prices.py", "total = 4")
    plant("helpers/tools/mine.py", "three = 3")
    plant("shop/answers.py", f"# {PRIVATE}"), plant("helpers/tools/exam.py", f"# {PRIVATE}")
    command(*OUT)
    done = subprocess.run(
        [sys.executable, "-c", "import agent; print(agent.tool())"], cwd="../out", capture_output=True
    )
    assert done.stdout.strip() == b"7" and leaks() == [], done.stderr


def test_an_edited_school_stops_only_an_agent_that_reads_it(clone):
    plant(STUDENTS)
    agent("from helpers.tools import advisor_tools")
    assert f"{STUDENTS} (you changed" in refused(*OUT)
    agent("from helpers.tools import calculator")
    command(*OUT)
    assert leaks() == []


def test_with_a_package_the_sample_school_takes_the_place_of_an_edited_one(folder, download):
    plant(STUDENTS)
    agent("from helpers.tools import student_data")
    assert STUDENTS in command(*OUT)
    assert files_in()[f"toolkit/{STUDENTS}"] == (download / STUDENTS).read_bytes()
    command("export", "agent.py", "../real", "--with", STUDENTS)
    assert leaks("../real") == [f"toolkit/{STUDENTS}"]


def test_a_path_elsewhere_is_pointed_out_and_not_copied(clone):
    agent(f"open({str(plant('../marks.csv').resolve())!r})")
    assert "which others will not have" in command(*OUT) and leaks() == []


def test_a_project_and_a_handout_take_the_helpers_of_a_folder_that_init_made(folder):
    plant("helpers/tools/today.py", "from helpers.tools.mine import today"), plant("helpers/tools/mine.py", "today = 3")
    plant("helpers/tools/exam.py", f"# {PRIVATE}")
    agent("from helpers.tools import today")
    command(*OUT), command("handout", "../class", "00")
    for place, top in [("../out", "toolkit/"), ("../class", "")]:
        assert b"mine import today" in files_in(place)[f"{top}helpers/tools/today.py"]
        assert f"{top}helpers/tools/mine.py" in files_in(place) and leaks(place) == []
