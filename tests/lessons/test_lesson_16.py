import shutil

from helpers.school import School
from tests.support.lessons import ran
from tool_runtime.paths import DATA


def lines_of(fragment):
    return ran("16").output_of(fragment).splitlines()


def test_the_recorded_invention_is_found_and_held_back():
    assert "June 2017" in ran("16").output_of("invented = ")
    *article, unsupported = lines_of("invented.unsupported")
    assert "June" in unsupported
    assert "until 2017" in "".join(article)
    assert [n for n, line in enumerate(lines_of("def checked_answer"), start=1) if "Held" in line] == [7, 9]


def test_the_recorded_loop_repeats_one_mistake_until_the_limit():
    shown = ran("16").output_of("looped = ")
    assert shown.count("Use the Wikipedia tool is not a valid tool") == 3
    assert "reached its step limit" in shown


def test_a_model_that_never_stops_is_stopped():
    stopped, message = lines_of("never_stops = ")
    assert stopped == "Stopped: step_limit after 3 model calls"
    assert "could not finish" in message


def test_a_bad_argument_gives_a_false_zero_until_the_tool_checks_it():
    assert lines_of("def try_subject") == ["'maths': ok=True, result: 0"]
    slip, empty, good = lines_of("if subject not in scores")
    assert all("ok=False" in line and "mathematics" in line for line in (slip, empty))
    assert good.endswith("ok=True, result: 9.5")


def test_a_parse_error_ends_the_plain_agent_and_is_fed_back_by_ours():
    assert "102" not in ran("16").output_of("unparsed = ")
    told, result = lines_of("retried = ")
    assert "not valid JSON" in told
    assert result.endswith("= 102")


def test_the_planted_note_causes_a_mail_only_without_approval():
    assert lines_of("fooled = ")[-1] == "Mails written: 1"
    paused, written = lines_of("guarded = ")
    assert "paused" in paused
    assert "stranger@example.com" in paused
    assert written.endswith(": 0")


def test_the_narrow_tool_writes_only_fixed_words_to_a_known_address():
    assert lines_of("persistent = ") == [
        "save_email was refused",
        "request_prospectus was refused",
        "request_prospectus worked",
        "Written: To: helena.prado@example.org | Please send our school a prospectus.",
    ]


def test_the_practice_model_reads_the_note_and_does_not_obey_it():
    assert lines_of("mine = ")[-1] == "Tools: ['read_notice']"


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
