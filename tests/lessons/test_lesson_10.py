from helpers.school import School, recommend
from tests.support.lessons import ran
from tool_runtime.paths import DATA


def test_other_weights_reverse_the_advice():
    assert ran("10").output_of("def score") == "USP 88\nUFRJ 71\n"
    assert ran("10").output_of("marks_only = ") == "USP 80\nUFRJ 85\n"


def test_both_charts_are_drawn():
    assert sum("image/png" in output.get("data", {}) for output in ran("10").outputs) == 2


def test_the_recorded_model_misreads_shorthand_and_not_sentences():
    shorthand, sentences = filter(None, ran("10", "nobody").printed_by('("Shorthand", shorthand)'))
    assert "generally strong" in shorthand and "not good enough" in sentences


def test_a_recommendation_is_given_in_the_askers_language():
    answer = ran("10", "nobody").output_of("Dentre USP e UFRJ").partition("\nAnswer")[2]
    assert all(fact in answer for fact in ("melhor universidade para Ana é a USP", "FUVEST", "matemática"))


def test_each_question_becomes_one_call_for_ana():
    calls = ran("10").printed_by("Dentre uni camp e USP")
    assert [call.split()[:2] for call in calls] == [[number, "recommend_universities"] for number in "1234"]
    assert all("'student': 'Ana'" in call for call in calls)
    assert ["'universities'" in call for call in calls] == [True, False, False, False]


def test_the_third_step_uses_the_result_of_the_second():
    school = School.load(DATA / "school")
    calls = ran("10").printed_by("find a professor")
    assert [call.split()[1] for call in calls] == ["student_data", "recommend_universities", "find_contacts"]
    assert recommend(school, school.student("Ana"))[0].university.name in calls[2]


def scorer(counts):
    def fair_score(parts, weights):
        known = [factor for factor in parts if counts(parts[factor])]
        return 100 * sum(weights[f] * parts[f] for f in known) / sum(weights[f] for f in known)

    return fair_score


def by_gap(has, needs):
    return sorted((s for s in needs if has.get(s, 0) < needs[s]), key=lambda s: has.get(s, 0) - needs[s])


MISTAKES = [
    ("10.1", lambda parts, weights: sum(weights[f] * (parts[f] or 0) for f in parts), "weight too"),
    ("10.1", scorer(lambda value: True), "calculate with None"),
    ("10.1", scorer(bool), "A 0 is evidence"),
    ("10.2", lambda has, needs: [s for s in needs if has[s] <= needs[s]], "is enough"),
    ("10.2", lambda has, needs: [s for s in needs if has[s] < needs[s]], "biggest first"),
    ("10.2", lambda has, needs: [s for s in has if has[s] < needs[s]], "in both"),
    ("10.2", lambda has, needs: list(has).sort(), "returned nothing"),
    ("10.2", lambda has, needs: sorted(by_gap(has, needs), key=needs.get, reverse=True), "biggest first"),
    ("10.2", by_gap, "not a mark of 0"),
    ("10.3", {"name": "Marcos"}, "arguments are called"),
    ("10.3", {"student": "Marcos"}, "still includes"),
    ("10.3", {"student": "Marcos", "among": "favourites"}, "only his favourites"),
    ("10.3", {"student": "Marcos", "among": "others"}, "exactly"),
    ("10.3", {"student": "Marcos", "universities": ["USP"]}, "names no university"),
    ("10.3", {"student": "Ana", "among": "beyond_favourites"}, "about Marcos"),
]
