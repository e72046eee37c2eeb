from datetime import date

import pytest

from agent_course.evaluation._facts import missing


@pytest.mark.parametrize(
    ("fact", "right", "wrong"),
    [
        ("102", ["**102**.", "17*6=102", "102.0", "是102。"], ["1024", "1.102", "102.5", "-102", "1,102", "0.102"]),
        ("56088", ["56,088", "56.088", "56\u202f088", "56{,}088", "56,088.00"], ["560,88", "156,088"]),
        ("13.2912", ["13,2912", "13.291200000000002"], ["13.29", "132912"]),
        ("1.102", ["1.102", "1,102"], ["1102"]),
        ("-5", ["it is -5", "\u22125"], ["5", "10-5"]),
        ("18446744073709551616", ["18,446,744,073,709,551,616"], ["18446744073709551617"]),
        ("0.00001", ["1e-05", "1 × 10^-5", "1×10⁻⁵"], ["1e-04", "1e5"]),
        ("B+", ["She got a B+."], ["She got a B-.", "She got a B."]),
        ("A", ["Marks:\n- A in maths", "A is her mark."], ["A fine C."]),
        ("B", ["B suits her."], ["b"]),
        ("3 PM", ["at 3pm"], ["at 3 am"]),
        ("a good idea", ["It is a good idea.", "Why not? A good idea."], ["It is not a good idea."]),
        ("not found", ["She was not found."], ["She was found."]),
        ("57", ['It is "57".'], ['It is not "57".']),
        ("28", ["[17,28,42]"], ["17.28"]),
        ("2", ["It is 2."], ["1. USP\n2. UFRJ"]),
        ("São Paulo", ["SAO  PAULO"], ["São Paulos", "Paulo"]),
        ("Ana", ["Ana's"], ["banana"]),
        ("Wu Cheng'en", ["Wu Cheng’en", "作者是Wu Cheng'en"], ["Wu Cheng"]),
        ("吴承恩", ["作者是吴承恩。"], ["吴恩"]),
        (
            "1942-11-20",
            ["20 November 1942", "Nov. 20th, 1942", "20/11/1942", "20 de novembro de 1942", "1942年11月20日"],
            ["21 November 1942", "1942"],
        ),
        ("{today}", [f"{date.today()}", f"{date.today():%B %d, %Y}"], ["2001-01-01", "today"]),
    ],
)
def test_a_fact_matches_its_spellings_and_no_others(fact, right, wrong):
    assert [answer for answer in right + wrong if not missing([(fact,)], answer)] == right


def test_an_echo_of_the_question_states_nothing():
    question, facts = "Which is the highest of [71, 95, 79]?", [("95",)]
    assert missing(facts, question, question) == facts
    assert missing(facts, "Among 71, 95, 79 it is 79.", question) == facts
    assert missing(facts, "The highest of [71, 95, 79] is 95.", question) == []


@pytest.mark.parametrize(
    ("answer", "right"),
    [
        ("17, 28, 42, 65, 93", True),
        ("[42, 17, 28, 65, 93] sorted is [17, 28, 42, 65, 93]", True),
        ("93, 65, 42, 28, 17", False),
        ("[42, 17, 28, 65, 93] sorted is [42, 65, 93, 17, 28]", False),
    ],
)
def test_ordered_facts_cannot_borrow_from_the_unsorted_list(answer, right):
    facts = [("17",), ("28",), ("42",), ("65",), ("93",)]
    assert (not missing(facts, answer, "Sort [42, 17, 28, 65, 93]", ordered=True)) is right
