import re

from tests.support.lessons import ran


def test_the_writer_reads_one_skill_and_each_card_has_its_own_pupils_marks():
    run = ran("22", "nobody")
    assert "letter" not in run.output_of('task_for("Ana")})')
    cards = "\n".join(run.printed_by("Still to do")).lower()
    assert "still to do: []" in cards
    found = re.findall(r"best subject: (\w+)\W+([\d.]*\d).*\nto work on: (\w+)\W+([\d.]*\d)", cards)
    assert found[:2] == [("history", "9", "mathematics", "4"), ("biology", "9.5", "mathematics", "3")]
    assert found[2:] == [("mathematics", "9.5", "philosophy", "4")]


def test_sixty_pupils_fit_the_lead_and_not_one_conversation():
    row = ran("22", "nobody").output_of("estimate =").strip().splitlines()[-1]
    pupils, conversation, lead, sub_agent = map(int, row.split())
    assert pupils == 60 and conversation > 8192 > lead > sub_agent


def test_a_deep_agent_hands_the_card_to_the_writer():
    shown = ran("22", "nobody").output_of("deep.invoke")
    assert (
        "card-writer" in shown and "read_skill" in shown and re.search(r"(?i)Answer +Best subject: history\W+9", shown)
    )


MISTAKES = [
    ("22.1", lambda text: [line.split(": ")[1] for line in text.splitlines()[1:3]], "any order"),
    ("22.2", lambda folder, name: None if ".." in name else folder / name, "ends up inside"),
]
