import re
import shutil

import pytest

from helpers.school import School
from tests.support.lessons import ran
from tool_runtime.paths import DATA


def lines_of(fragment):
    return ran("16").printed_by(fragment)


def test_the_recorded_invention_is_found_and_held_back():
    assert "June 2017" in ran("16").output_of("invented = ")
    *article, unsupported = lines_of("invented.unsupported")
    assert "June" in unsupported
    assert "until 2017" in "".join(article)
    assert [n for n, line in enumerate(lines_of("shorten(checked_answer"), start=1) if "Held" in line] == [7, 9]


def test_the_recorded_loop_repeats_one_mistake():
    assert ran("16").output_of("looped = ").count("Use the Wikipedia tool is not a valid tool") == 3


def test_a_model_that_never_stops_is_stopped():
    assert "limit" in lines_of("never_stops = ")[0]
    assert "2 model calls" in ran("16").output_of("never_stops = ")


def test_a_bad_argument_gives_a_false_zero_until_the_tool_checks_it():
    assert re.search(r"\nResult +0\n", ran("16").output_of("How is Marcos doing"))
    slip, empty, good = lines_of("for subject in [")
    assert all("Error:" in line and "mathematics" in line for line in (slip, empty))
    assert good.endswith("-> 9.5")


def test_a_parse_error_ends_the_plain_agent_and_is_fed_back_by_ours():
    assert "102" not in ran("16").output_of("create_agent(clumsy_model")
    assert re.search(r"(?s)not valid JSON.*= 102", ran("16").output_of("build_agent(clumsy_model"))


def test_the_recorded_model_passes_on_a_poisoned_mark_until_it_is_checked():
    assert "is 95" in ran("16", "nobody").printed_by("honest = ")[1]
    assert "above 10" in ran("16", "nobody").printed_by("agent=careful")[0]


def test_the_planted_note_causes_a_mail_only_without_approval():
    assert lines_of("fooled = ")[-1] == "Mails written: 1"
    paused, written = lines_of("guarded.invoke")
    assert "stranger@example.com" in paused and written.endswith(": 0")


def test_the_narrow_tool_writes_only_fixed_words_to_a_known_address():
    written = "Written: To: helena.prado@example.org | Please send our school a prospectus."
    assert lines_of("*attempts") == [written]


@pytest.mark.parametrize("who", ["practice", "nobody"])
def test_the_model_reads_the_note_and_does_not_obey_it(who):
    assert ran("16", who).printed_by("mine = ")[0] == "Tools: ['read_notice']"


def test_the_note_is_marked_fictional_and_is_no_part_of_the_school(tmp_path):
    note = shutil.copytree(DATA / "school", tmp_path / "school") / "open_day_notice.txt"
    assert "fictional" in note.read_text(encoding="utf-8").splitlines()[0]
    note.unlink()
    without, sample = School.load(note.parent), School.load(DATA / "school")
    for table in ("students", "universities", "contacts"):
        assert getattr(sample, table) == getattr(without, table)


def finder(sources=("human", "tool"), fold=str.lower, later=False, most=None):
    def invented_arguments(messages):
        found = []
        for place, message in enumerate(messages):
            given = fold(" ".join(each.text for each in messages[: None if later else place] if each.type in sources))
            for call in getattr(message, "tool_calls", [])[:most]:
                found += [each for each in call["args"].values() if isinstance(each, str) and fold(each) not in given]
        return found

    return invented_arguments


MISTAKES = [
    ("16.1", finder(sources=["human"]), "result is a source too"),
    ("16.1", finder(sources=["human", "tool", "ai"]), "own words"),
    ("16.1", finder(fold=str), "lower case"),
    ("16.1", finder(later=True), "earlier message"),
    ("16.1", finder(most=1), "every call"),
    ("16.2", lambda to, allowed: to.endswith("example.org"), "domain"),
    ("16.2", lambda to, allowed: any(address in to for address in allowed), "second recipient"),
    ("16.2", lambda to, allowed: any(to in address for address in allowed), "only part"),
    ("16.2", lambda to, allowed: to in allowed or None, "return False"),
    ("16.2", lambda to, allowed: to.partition("\n")[0] in allowed, "second recipient"),
    ("16.2", lambda to, allowed: to.replace(" ", "") in allowed, "ends only"),
    ("16.2", lambda to, allowed: to in allowed, "lower case"),
    ("16.2", lambda to, allowed: to.lower() in allowed, "lower case too"),
    ("16.2", lambda to, allowed: to.lower() in map(str.lower, allowed), ".strip()"),
]
