"""Checks for lesson 17, Documents."""

from collections.abc import Iterable, Sequence
from typing import Any

from agent_course.exercises import (
    attempted,
    draw,
    exercise,
    expect,
    fresh_words,
    try_tool,
)
from helpers.documents import Passage


@exercise("17.1")
def exercise_1(split: Any) -> str:
    size, overlap = draw.randint(4, 6), draw.randint(1, 3)
    step = size - overlap
    words = fresh_words(size + 2 * step)  # Exactly three passages.
    three = [words[start : start + size] for start in (0, step, 2 * step)]
    cases: list[tuple[Sequence[str], int, int, Sequence[Sequence[str]], str]] = [
        ("abcdef", 3, 0, ["abc", "def"], "With no overlap, each passage starts where the last one ended."),
        ("abcdefgh", 4, 2, ["abcd", "cdef", "efgh"], "Move on by size - overlap, and stop once the last word is in."),
        ("abcdef", 4, 1, ["abcd", "def"], "The last passage may be short."),
        ("ab", 4, 3, ["ab"], "A short text is one passage."),
        (words, size, overlap, three, "Use the words, the size and the overlap that you are given."),
    ]
    for text, size, overlap, passages, hint in cases:
        attempted(got := split(list(text), size, overlap))
        expect(isinstance(got, Iterable), f"Return a list of lists of words. You returned {got!r:.80}.")
        got = [list(passage) if isinstance(passage, tuple) else passage for passage in got]
        wanted = [list(passage) for passage in passages]
        expect(got == wanted, f"split({list(text)}, {size}, {overlap}) should be {wanted}, not {got!s:.300}. {hint}")
    return "Your passages overlap, and lose no word."


@exercise("17.2")
def exercise_2(false_citations: Any) -> str:
    a, b, c = fresh_words(3)
    fees, dates, unsent = f"{a}.pdf", f"{b}.md", f"{c}.md"
    sent = [Passage(fees, 2, "", f"See also {unsent}."), Passage(dates, None, "Dates", "May.")]
    comma = "The file's name ends at the first comma."
    for answer, wanted, hint in [
        (f"It is 40 [{fees}], in May [{dates}].", set(), "Both of those files were sent."),
        (f"It is 40 [{fees}] or 9 [{unsent}].", {unsent}, "Compare with each passage's .file, not its text."),
        (f"See [{fees[2:]}] and [{fees[2:]}].", {fees[2:]}, "A name has to match whole."),
        (f"It is 40 [{fees}, page 2], in May [{dates}, Dates].", set(), f"Both of those files were sent. {comma}"),
        (f"In June [{unsent}, Dates] or [{dates}x].", {unsent, f"{dates}x"}, f"Neither file was sent. {comma}"),
    ]:
        attempted(got := false_citations(answer, list(sent)))
        expect(isinstance(got, set | frozenset | list | tuple), f"Return a set of names. You returned {got!r:.80}.")
        files = {str(citation).partition(",")[0] for citation in got}  # The whole citation will do as well.
        expect(
            files == wanted,
            f"The passages came from {fees} and {dates}. For {answer!r} I expected {sorted(wanted) or 'none'}, "
            f"and got {sorted(got) or 'none'}. {hint}",
        )
    return "A citation now counts only if that file was really sent."


@exercise(
    "17.3",
    hints=[
        "Write a tool inside make_agent that searches, filters, and joins the texts.",
        "Keep a passage if passage.file in allowed.",
        "Filter the long list first, and only then take [:3].",
    ],
)
def exercise_3(make_agent: Any) -> str:
    topic, other_topic, *words = fresh_words(10)
    staff, *allowed = (f"{word}.md" for word in words[:3])
    secret = [Passage(staff, None, "", f"Secret {n}.") for n in range(draw.randint(5, 9))]
    public = [Passage(allowed[n % 2], None, "", f"Notice on {word}.") for n, word in enumerate(words[3:])]

    class Shelf:
        """Its best passages are all for staff, whatever the query."""

        def search(self, query: str, by: str = "keywords", top: int = 3) -> list[Passage]:
            return (secret + public if query == topic else secret)[:top]

    got = try_tool(make_agent, [topic], Shelf(), list(allowed))
    expect("Secret" not in got, "A passage from a staff file reached the model. Keep only the allowed files.")
    found = [place for place, passage in enumerate(public, start=1) if passage.text in got]
    expect(found, f"The model was told {got!r:.80}. The top three were all secret. Ask for more, and then filter.")
    expect(found == [1, 2, 3], f"Of the allowed passages, the model should get numbers 1, 2 and 3, and got {found}.")
    expect(all(file in got for file in allowed), "Give each passage's file, so that the model can cite it.")
    got = try_tool(make_agent, [other_topic], Shelf(), list(allowed))
    expect(
        got.startswith("Error:") and "Secret" not in got,
        f"With no allowed passage the model should get an 'Error:', and was told {got!r:.80}.",
    )
    return "Each reader's agent sees only that reader's documents."
