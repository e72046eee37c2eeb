import re

from tests.support.lessons import ran


def test_keywords_find_the_fee_and_miss_the_puppy():
    assert "[alder_vale.md, Fees] The application fee" in ran("17").printed_by("with_score")[0]
    assert "animals" not in ran("17").output_of("puppy = ")


def test_the_recorded_answer_cites_a_passage_that_holds_the_fee():
    assert re.search(r"£45.*\[alder_vale.md, Fees\]", ran("17", "nobody").printed_by("reply = ")[0])
    assert "£45" in ran("17", "nobody").output_of("in reply")


def test_without_the_embedding_model_it_says_so_and_measures_keywords_alone():
    assert "not installed" in ran("17").output_of("use_meaning = ")
    assert ran("17").output_of("hits = ").split("\n")[0].split() == ["keywords"]


MISTAKES = [
    ("17.1", lambda words, size, overlap: [words[at : at + size] for at in range(0, len(words), size)], "Move on by"),
    ("17.2", lambda answer, passages: set(re.findall(r"\[(.+?)\]", answer)), "were sent"),
]
