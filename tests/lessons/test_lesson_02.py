import re

from agent_course import check
from tests.support.lessons import ran

ORDER = ["Ayai", "Chain", "Chase", "Elem", "Former", "Fusion", "Too"]


def last_names(text):
    return re.findall("|".join(ORDER), text)


def test_the_classic_agent_observes_the_sorted_customers():
    observation = ran("02").output_of("classic_agent.invoke").partition("Observation:")[2]
    assert last_names(observation.partition("Thought:")[0]) == ORDER


def test_its_code_run_again_agrees_with_the_sort_by_hand():
    assert last_names(ran("02").output_of("fresh.invoke")) == ORDER
    assert last_names(ran("02").output_of("def last_then_first")) == ORDER


def test_todays_form_sorts_them_too():
    assert last_names(ran("02").output_of('{"messages": question}'))[-7:] == ORDER


def test_the_stock_tool_reads_the_key_and_the_file_and_the_sandbox_neither():
    stock, sandbox = ran("02").output_of("standard.invoke"), ran("02").output_of("python.invoke(read_key)")
    for private in ["not-a-real-key", "<svg"]:
        assert private in stock
        assert private not in sandbox
    assert sandbox.count("Error:") >= 2


def test_the_sandbox_works_after_an_endless_loop():
    assert re.fullmatch(r"Error:.*\n102\s*", ran("02").output_of("while True"), re.DOTALL)


def in_order(customers):
    return sorted(customers, key=lambda customer: customer[::-1])


MISTAKES = [
    ("02.1", [["Jen", "Ayai"]], "quotes"),
    ("02.1", "print(sorted(custmers))", "NameError"),
    ("02.1", "result = sorted(customers)", "print them"),
    ("02.1", "print(sorted(customers, key=lambda c: len(c[1])))", "shortest first"),
    ("02.1", "print(sorted(customers, key=lambda c: -len(c[0])))", "last name"),
    ("02.1", "print(sorted(customers, key=lambda c: -len(c[1])))", "tie"),
    ("02.1", "print(sorted(customers, key=lambda c: (len(c[1]), c[1]), reverse=True))", "reverse=True"),
    ("02.2", ["Zoe Chain", "Ada Chain"], "pairs"),
    ("02.2", [["Zoe", "Too"], ["Ada", "Chain"]], "share"),
    ("02.2", [["Ada", "Chain"], ["Zoe", "Chain"]], "luck"),
    ("02.3", lambda original, answer: answer == in_order(answer), "missing"),
    ("02.3", lambda original, answer: answer == in_order(answer) and len(answer) == len(original), "changed"),
    ("02.3", lambda original, answer: sorted(answer) == sorted(original), "never sorted"),
    ("02.3", lambda original, answer: answer == sorted(original), "by last name"),
    ("02.3", lambda original, answer: answer == original.sort(), "makes a copy"),
]


def test_another_way_to_sort_and_print_passes():
    code = """
    customers.sort(key=lambda c: c[1])
    for first, last in sorted(customers, key=lambda c: -len(c[1])):
        print(first, last)
    """
    assert check("02.1", code)
