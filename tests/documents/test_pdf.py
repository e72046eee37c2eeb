import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from helpers.documents import Documents
from tests.support.documents import FILES, write_pdf

SECTIONS = [["1. Dates", "We open in May.", "2. Fees", "Pay 40 euros."], ["Cards are welcome."]]


def places(folder):
    return [(p.page, p.section, " ".join(p.text.split())) for p in Documents(folder).passages]


def test_a_word_broken_at_a_lines_end_is_found(folder):
    shutil.copy(FILES / "broken_words.pdf", folder)
    (found,) = Documents(folder).search("scholarship")
    assert "certificate. Pupils who hold a scholarship pay no fee" in found.text and "accommodation" in found.text


@pytest.mark.parametrize(
    ("lines", "text"),
    [
        (["It is for 2028-", "2029 only."], "It is for 2028-2029 only."),
        (["We read Anglo-", "Saxon here."], "We read Anglo-Saxon here."),
        (["NO ACCOMMO-", "DATION."], "NO ACCOMMODATION."),
        (["Is part-time cheap? Part-", "time is half."], "Is part-time cheap? Part-time is half."),
    ],
)
def test_a_hyphen_stays_where_it_belongs_to_the_word(folder, lines, text):
    write_pdf(folder / "a.pdf", [lines])
    assert places(folder) == [(1, "", text)]


def test_a_compound_that_was_joined_is_still_found(folder):
    write_pdf(folder / "a.pdf", [["Ask about a part-", "time place."]])
    assert len(Documents(folder).search("part-time")) == 1


def test_texs_accents_are_joined_to_the_letters_that_they_are_drawn_on(folder):
    shutil.copy(FILES / "from_tex.pdf", folder)
    (found,) = Documents(folder).search("matricula")
    assert found.source == "from_tex.pdf, page 1, 1 Inscrição"
    assert (
        found.text == "A inscrição e a matrícula são em março. ATENÇÃO: você não paga à secretária. É só isso, Müller."
    )
    (found,) = Documents(folder).search("extracurricular")
    assert "`echo`" in found.text and "holds 10^6" in found.text
    assert found.heading == "2 Fees for pupils who join after the start of the school year"


def test_with_no_outline_only_the_page_is_cited_and_a_title_stays_with_its_text(folder):
    write_pdf(folder / "a.pdf", SECTIONS)
    assert places(folder) == [(1, "", "1. Dates We open in May. 2. Fees Pay 40 euros."), (2, "", "Cards are welcome.")]


def test_a_number_above_a_heading_is_no_part_of_it(folder):
    write_pdf(folder / "a.pdf", [["Places left:", "250", "Fees", "Pay 10."]], [("Fees", 0, 1)])
    assert places(folder) == [(1, "", "Places left: 250"), (1, "Fees", "Pay 10.")]


def test_an_outline_gives_the_headings(folder):
    write_pdf(folder / "a.pdf", SECTIONS, [("Dates", 0, 1), ("2 FEES", 0, 1)])
    assert places(folder) == [
        (1, "1. Dates", "We open in May."),
        (1, "2. Fees", "Pay 40 euros."),
        (2, "2. Fees", "Cards are welcome."),
    ]


@pytest.mark.parametrize("titles", [["Dates", "Money"], ["Fees", "Dates"]])
def test_a_page_whose_headings_cannot_be_found_on_it_is_cited_alone(folder, titles):
    write_pdf(folder / "a.pdf", SECTIONS, [(title, 0, 1) for title in titles])
    assert [place[:2] for place in places(folder)] == [(1, ""), (2, titles[-1])]


def test_several_threads_read_pdfs_at_once(folder):
    for number in range(8):
        (folder / str(number)).mkdir()
        shutil.copy(FILES / "from_tex.pdf", folder / str(number))
    with ThreadPoolExecutor(8) as pool:
        first, *others = pool.map(places, folder.iterdir())
    assert len(first) > 4 and all(other == first for other in others)
