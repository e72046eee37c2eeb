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


def counting(key, enough=lambda times: times >= 3):
    def is_looping(run):
        calls = [key(call) for call in run.tool_calls]
        return any(enough(calls.count(call)) for call in calls)

    return is_looping


def whole(call):
    return call.name, call.arguments


MISTAKES = [
    ("16.1", lambda run: run.stopped == "step_limit", "even if the run then answers"),
    ("16.1", lambda run: len(run.tool_calls), "True or False"),
    ("16.1", counting(lambda call: call.name), "arguments too"),
    ("16.1", counting(lambda call: call.arguments), "names too"),
    ("16.1", counting(whole, lambda times: times > 1), "takes three"),
    ("16.1", counting(whole, lambda times: times == 3), ">="),
    ("16.2", lambda to, allowed: to.endswith("example.org"), "domain"),
    ("16.2", lambda to, allowed: any(address in to for address in allowed), "second recipient"),
    ("16.2", lambda to, allowed: any(to in address for address in allowed), "only part"),
    ("16.1", lambda run: counting(whole)(run) or None, "return False"),
    ("16.2", lambda to, allowed: to in allowed or None, "return False"),
    ("16.2", lambda to, allowed: to.partition("\n")[0] in allowed, "second recipient"),
    ("16.2", lambda to, allowed: to.replace(" ", "") in allowed, "ends only"),
    ("16.2", lambda to, allowed: to in allowed, "lower case"),
    ("16.2", lambda to, allowed: to.lower() in allowed, "lower case too"),
    ("16.2", lambda to, allowed: to.lower() in map(str.lower, allowed), ".strip()"),
]
