import asyncio
import json
import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pytest
from langchain_core.utils.function_calling import convert_to_openai_tool

from helpers.providers import load_database, mcp_client, mcp_tools, save_database
from helpers.school import DataError, School
from helpers.tools import advisor_tools, class_tools
from tests.support.outside import outside
from tests.support.processes import running
from tool_runtime.paths import DATA

CLIENT = """
import asyncio
from helpers.providers import mcp_tools
async def main():
    async with mcp_tools():
        print("ready", flush=True)
        await asyncio.sleep(120)
asyncio.run(main())
"""


def servers(parent=None):
    found = []
    for child in psutil.Process(parent).children(recursive=True):
        with suppress(psutil.Error):
            if mcp_client.SERVER in child.cmdline():
                found.append(child)
    return found


def calls(school):
    names = [student.name for student in school.students]
    for name in [*names, "Zuleica"]:
        yield from [("student_data", {"name": name}), ("study_partner", {"student": name})]
        yield "recommend_universities", {"student": name}
    for university in school.universities:
        yield from [("university_data", {"name": university.name}), ("find_contacts", {"university": university.name})]
    yield from [("academic_profile", {"name": names[0]}), ("compare_students", {"students": names[:2]})]
    yield from [("list_universities", {}), ("list_universities", {"country": "null"}), ("student_data", {})]


@pytest.mark.parametrize("source", ["sample", "alura"])
def test_three_providers_give_the_same_labels_and_facts_and_the_server_ends(source, tmp_path):
    folder = DATA / "school" if source == "sample" else outside("alura/estudantes.csv").parent
    school = School.load(folder)
    again = load_database(save_database(school, tmp_path / "school.db"))
    assert (again.students, again.universities, again.contacts) == (
        school.students,
        school.universities,
        school.contacts,
    )
    csv, sql = ({tool.name: tool for tool in advisor_tools(s)} for s in (school, again))

    async def compare():
        async with mcp_tools(folder) as tools:
            assert list(map(convert_to_openai_tool, tools)) == list(map(convert_to_openai_tool, csv.values()))
            mcp = {tool.name: tool for tool in tools}
            for name, arguments in calls(school):
                (block,) = await mcp[name].ainvoke(arguments)
                assert block["text"] == sql[name].invoke(arguments) == csv[name].invoke(arguments)
            return servers()

    started = asyncio.run(compare())
    assert started
    assert not any(map(running, started))


def test_the_class_tools_work_over_every_provider_on_the_schools_own_scale(tmp_path, monkeypatch):
    book = "name,Pets T1,Pets T2\nIara,12,7\nOtto,2,19\n"
    (tmp_path / "students.csv").write_text(book, encoding="utf-8")
    monkeypatch.setenv("COURSE_SCALE", "20")
    monkeypatch.setenv("COURSE_PASS_MARK", "19,5")
    asked = [{"subject": "pets", "show": "failing"}, {"subject": "pets"}]
    school = School.load(tmp_path, subjects=["Pets"])
    again = load_database(save_database(school, tmp_path / "school.db"))

    async def ask():
        async with mcp_tools(tmp_path, whole_class=True, subjects=["Pets"]) as tools:
            return [(await tool.ainvoke(each))[0]["text"] for tool, each in zip(tools[8:], asked, strict=True)]

    def local(source):
        return [tool.invoke(each) for tool, each in zip(class_tools(source), asked, strict=True)]

    over_csv, over_sql = local(school), local(again)
    assert asyncio.run(ask()) == over_csv == over_sql
    assert "Otto (19)" in over_csv[0] and "Iara (-5)" in over_csv[1]
    assert "the pass mark is 19.5 out of 20" in over_csv[0]


def test_the_server_gets_no_key_and_ends_after_an_error(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "made-up-for-this-test")

    async def fail():
        with pytest.raises(ZeroDivisionError):
            async with mcp_tools():
                started = servers()
                assert "PATH" in started[0].environ()
                assert "OPENAI_API_KEY" not in started[0].environ()
                raise ZeroDivisionError
        assert not any(map(running, started))

    asyncio.run(fail())


def test_the_server_ends_when_its_client_is_killed():
    with subprocess.Popen([sys.executable, "-c", CLIENT], stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as client:
        try:
            assert client.stdout.readline().strip() == b"ready"  # and no warning or banner before it
            started = servers(client.pid)
        finally:
            client.kill()
    assert started
    deadline = time.monotonic() + 30
    while any(map(running, started)) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert not any(map(running, started))


def test_a_failed_start_says_what_to_do(tmp_path, monkeypatch):
    async def start(folder):
        async with mcp_tools(folder):
            pass

    with pytest.raises(DataError, match="no table of students"):
        asyncio.run(start(tmp_path))
    monkeypatch.setattr(mcp_client, "SERVER", "helpers.no_such_server")
    with pytest.raises(RuntimeError, match="To see why"):
        asyncio.run(start(None))


def test_standard_output_holds_only_the_protocol():
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    command = [sys.executable, "-m", mcp_client.SERVER]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8") as server:

        def send(**message):
            print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)
            return json.loads(server.stdout.readline())["result"] if "id" in message else None

        assert send(id=1, method="initialize", params=hello)["serverInfo"]["name"] == "school-advisor"
        send(method="notifications/initialized")
        result = send(id=2, method="tools/call", params={"name": "unknown"})
        assert result["isError"]
        assert "student_data" in result["content"][0]["text"]
        assert server.communicate(timeout=30)[0] == ""
    assert server.returncode == 0
