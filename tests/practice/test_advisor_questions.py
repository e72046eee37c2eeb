"""Part 2's questions, as typed and in English, from the question to the facts in the answer."""

from functools import cache

import pytest

from agent_course import load_model, trace
from helpers.agents import build_agent
from helpers.school import School, recommend
from helpers.tools import advisor_tools, general_tools
from tests.support.outside import outside

PAIR_PT = "Tenho sentido Ana desanimada com cursos de matemática. Seria uma boa parear ela com "
PAIR_EN = "I have felt that Ana is discouraged by mathematics courses. Would it be a good idea to pair her with "


@cache
def advisor(source):
    school = School.load(outside("alura") if source == "alura" else None)
    return school, build_agent(load_model("practice"), [*general_tools(), *advisor_tools(school)])


@pytest.fixture(params=["ours", "alura"])
def source(request):
    return request.param


def both(source, *questions):
    """The calls and the answer, which must not depend on the language."""
    runs = [trace(advisor(source)[1], question) for question in questions]
    assert {run.stopped for run in runs} == {"answered"}
    assert len({run.answer for run in runs}) == 1, [run.tool_calls for run in runs]
    (names,) = {tuple(call.name for call in run.tool_calls) for run in runs}
    return list(names), runs[0].answer


@pytest.mark.parametrize("name", ["Ana", "Bianca"])
def test_one_students_data(source, name):
    called, answer = both(source, f"Quais os dados de {name}?", f"What is {name}'s data?", f"dados de {name.lower()}")
    mark = 4 if name == "Ana" else {"ours": 3, "alura": 8}[source]
    assert called == ["student_data"]
    assert f"{name}'s grades are {mark} in mathematics," in answer


def test_two_students_at_once(source):
    called, answer = both(source, "Quais os dados de Ana e da Bianca?", "What is the data for Ana and Bianca?")
    assert called == ["student_data"] * 2
    assert "Ana's grades" in answer and "Bianca's grades" in answer


def test_nothing_is_invented_for_an_unknown_student(source):
    _, answer = both(source, "Quais os dados de Zuleica?", "What is Zuleica's data?")
    assert "cannot answer" in answer and "Zuleica" in answer
    assert not any(character.isdigit() for character in answer)


def test_a_profile(source):
    called, answer = both(source, "Crie um perfil acadêmico para a Ana!", "Create an academic profile for Ana!")
    assert called == ["academic_profile"]
    assert "graduates in 2029" in answer and "average grades" in answer


def test_comparing(source):
    called, answer = both(
        source, "Compare o perfil acadêmico da Ana com o da Bianca!", "Compare Ana's academic profile with Bianca's!"
    )
    assert called == ["compare_students"]
    assert "In the area of Sciences" in answer and "Ana has" in answer and "Bianca has" in answer


@pytest.mark.parametrize(("article", "partner"), [("a", "Bianca"), ("o", "Marcos")])
def test_pairing_follows_the_data(source, article, partner):
    called, answer = both(source, f"{PAIR_PT}{article} {partner}?", f"{PAIR_EN}{partner}?")
    verdict = "not a good" if (source, partner) == ("ours", "Bianca") else "a good"
    assert called == ["study_partner"]
    assert f"{partner} is {verdict} study partner for Ana in mathematics" in answer


@pytest.mark.parametrize("typed", ["USP", "uNiCAmP", "uNi CAmP", "uNicomP"])
def test_a_university_as_people_type_it(source, typed):
    called, answer = both(source, f"Quais os dados da {typed}?", f"What is the data for {typed}?")
    assert called == ["university_data"]
    assert f"{'USP' if typed == 'USP' else 'UNICAMP'} selects its students" in answer
    assert ("corrected" in answer) == (typed == "uNicomP")


@pytest.mark.parametrize(
    ("portuguese", "english", "pool"),
    [
        (
            "Dentre USP e UFRJ, qual você recomenda para a acadêmica Ana?",
            "Between USP and UFRJ, which do you recommend for the student Ana?",
            lambda name: name in ("USP", "UFRJ"),
        ),
        (
            "Dentre uni camp e USP, qual você recomenda para a Ana?",
            "Between uni camp and USP, which do you recommend for Ana?",
            lambda name: name in ("USP", "UNICAMP"),
        ),
        (
            "Quais as faculdades com melhores chances para a Ana entrar?",
            "Which universities give Ana the best chances of getting in?",
            lambda name: True,
        ),
        (
            "Dentre todas as faculdades existentes, quais Ana possui mais chance de entrar?",
            "Among all existing universities, which does Ana have the best chance of getting into?",
            lambda name: True,
        ),
        (
            "Além das faculdades favoritas da Ana existem outras faculdades. Considere elas também. "
            "Quais Ana possui mais chance de entrar?",
            "Besides Ana's favourite universities there are other universities. Consider them too. "
            "Which does Ana have the best chance of getting into?",
            None,
        ),
    ],
)
def test_recommendations_score_the_universities_asked_about(source, portuguese, english, pool):
    school = advisor(source)[0]
    pool = pool or (lambda name: name not in school.student("Ana").favourite_universities)
    fits = recommend(school, school.student("Ana"), [each for each in school.universities if pool(each.name)])
    called, answer = both(source, portuguese, english)
    assert called == ["recommend_universities"]
    assert f"is {fits[0].university.name}, with a score of {fits[0].score}/100" in answer.partition(". ")[0]
    assert f"Next comes {fits[1].university.name}," in answer and "not a probability" in answer


def test_three_tools_in_order(source):
    question = "Look up Ana's data, recommend a university for her, and find a professor to contact there."
    run = trace(advisor(source)[1], question)
    assert [call.name for call in run.tool_calls[:3]] == ["student_data", "recommend_universities", "find_contacts"]
    assert f"is {run.tool_calls[2].arguments['university']}," in run.tool_calls[1].result.partition(". ")[0]
    assert ("example.org" if source == "ours" else "no contacts table") in run.answer
