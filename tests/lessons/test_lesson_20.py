from tests.support.lessons import ran


def test_the_project_holds_each_file_that_the_table_explains():
    listed = ran("20").output_of('"export"').split()
    assert {"requirements.txt", ".env.example", "chat.py", "tests", "evaluate.py", "langgraph.json"} <= set(listed)


MISTAKES = [("20.1", lambda text: [line for line in text.splitlines() if "==" not in line], "blank lines")]
