"""Checks for lesson 17, Documents."""

from typing import Any

from agent_course.exercises import attempted, exercise, expect, try_tool
from helpers.documents import Passage


@exercise("17.1")
def exercise_1(split: Any) -> str:
    for text, size, overlap, wanted, hint in [
        ("abcdef", 3, 0, "abc def", "With no overlap, each passage starts where the last one ended."),
        ("abcdefgh", 4, 2, "abcd cdef efgh", "Move on by size - overlap, and stop once the last word is in."),
        ("abcdef", 4, 1, "abcd def", "The last passage may be short."),
        ("ab", 4, 3, "ab", "A short text is one passage."),
    ]:
        attempted(got := split(list(text), size, overlap))
        shown = " ".join("".join(passage) for passage in got)
        expect(shown == wanted, f"{text}, size {size}, overlap {overlap}: I expected {wanted}, not {shown}. {hint}")
    return "Your passages overlap, and lose no word."


@exercise("17.2")
def exercise_2(false_citations: Any) -> str:
    sent = [Passage("fees.pdf", 2, "", "See also halls.md."), Passage("dates.md", None, "", "May.")]
    for answer, wanted, hint in [
        ("It is 40 [fees.pdf], in May [dates.md].", set(), "Both of those files were sent."),
        ("It is 40 [fees.pdf] or 9 [halls.md].", {"halls.md"}, "Compare with each passage's .file, not its text."),
        ("See [es.pdf] and [es.pdf].", {"es.pdf"}, "A name has to match whole."),
    ]:
        attempted(got := false_citations(answer, sent))
        expect(set(got) == wanted, f"For {answer!r} I expected {wanted or 'none'}, and got {got!r}. {hint}")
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
    class Shelf:
        """Its five best passages for "trip" are all for staff."""

        def search(self, query: str, by: str = "keywords", top: int = 3) -> list[Passage]:
            secret = [Passage("staff.md", None, "", f"Secret {n}.") for n in range(5)]
            public = [Passage("parents.md", None, "", f"Notice {n}.") for n in range(5) if query == "trip"]
            return (secret + public)[:top]

    got = try_tool(make_agent, ["trip"], Shelf(), ["parents.md"])
    expect("Secret" not in got, "A passage from staff.md reached the model. Keep only the allowed files.")
    expect("Notice 0" in got, "The top three were all secret, so nothing was left. Ask for more, and then filter.")
    expect(got.count("Notice") == 3, f"The model got {got.count('Notice')} passages, and should get three.")
    expect("parents.md" in got, "Give each passage's file, so that the model can cite it.")
    got = try_tool(make_agent, ["salaries"], Shelf(), ["parents.md"])
    expect(got.startswith("Error:") and "Secret" not in got, f"With no allowed passage it was told {got!r:.80}.")
    return "Each reader's agent sees only that reader's documents."
