from difflib import get_close_matches

from helpers.school import School
from helpers.tools import advisor_tools
from tests.support.lessons import ran
from tool_runtime.folding import fold
from tool_runtime.paths import DATA

SCHOOL = School.load(DATA / "school")


def test_each_step_of_matching_finds_more_names():
    assert ran("09").output_of("typed in by_name").count("True") == 1
    assert ran("09").output_of("fold(typed) in by_key").count("True") == 3
    *_, corrected, unknown = ran("09").output_of("university_data.invoke").splitlines()
    assert corrected.startswith("I took 'uNicomP' to mean UNICAMP.")
    assert unknown.startswith("Error:")


def test_the_agent_looks_in_the_table_of_universities():
    assert 'university_data(name="USP")' in ran("09").output_of("Quais os dados da USP?")
    assert "FUVEST" in ran("09").output_of("Quais os dados da USP?")


def test_every_spelling_reaches_unicamp():
    results = [line.partition("-> ")[2] for line in ran("09").printed_by("Quais os dados da {typed}?")]
    assert [result.startswith("UNICAMP is") for result in results] == [True] * 3


def test_the_list_keeps_to_one_country():
    shown = ran("09").output_of("List the universities in Germany.")
    assert "Technical University of Munich" in shown
    assert "UFRJ" not in shown


def test_one_string_is_refused_until_it_is_adapted():
    assert ran("09").output_of('.invoke("Ana, mathematics")').startswith("Error:")
    assert "Marcos" in ran("09").output_of("def find_partner")
    assert "Comvest" in ran("09").output_of("text_agent.invoke")


def nearest(cutoff, key=fold):
    def correct(typed, names):
        keys = {key(name): name for name in names}
        return next((keys[found] for found in get_close_matches(key(typed), keys, cutoff=cutoff)), None)

    return correct


def adapter(order=("student", "partner", "subject"), error="Error: write student, partner, subject."):
    def pair_up(text):
        parts = [part.strip() for part in text.split(",")]
        if error and len(parts) != 3:
            return error
        real = next(each for each in advisor_tools(SCHOOL) if each.name == "study_partner")
        return real.invoke(dict(zip(order, parts, strict=True)))

    return pair_up


MISTAKES = [
    ("09.1", lambda typed, names: fold(typed), "as it is spelt"),
    ("09.1", nearest(0.8, key=str), "Fold both sides"),
    ("09.1", nearest(1), "so correct it"),
    ("09.1", nearest(0.8), "10 ahead"),
    ("09.2", lambda names, limit: names[:limit], "one string"),
    ("09.2", lambda names, limit: ", ".join(names), "no others"),
    ("09.2", lambda names, limit: ", ".join(names[:limit]), "how many"),
    ("09.2", lambda names, limit: f"{names[:limit]} and {len(names) - limit} more", "Nothing was left out"),
    ("09.3", adapter(order=("partner", "student", "subject")), "in that order"),
    ("09.3", adapter(error=None), "Count the parts"),
    ("09.3", adapter(error="Error:"), "what to write"),
]
