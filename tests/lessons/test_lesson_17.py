import re

from tests.support.lessons import ran


def test_keywords_find_the_fee_and_miss_the_puppy():
    assert "[alder_vale.md, Fees]\nThe application fee" in ran("17").output_of("handbooks = ")
    assert "animals" not in ran("17").output_of("puppy = ")


def test_without_the_embedding_model_it_says_so_and_measures_keywords_alone():
    assert "not installed" in ran("17").output_of("use_meaning = ")
    assert ran("17").output_of("hits = ").split("\n")[0].split() == ["keywords"]


MISTAKES = [
    ("17.1", lambda words, size, overlap: [words[at : at + size] for at in range(0, len(words), size)], "Move on by"),
    ("17.2", lambda answer, passages: set(re.findall(r"\[(.+?)\]", answer)), "were sent"),
]
