"""Whom to write to at a university. Lesson 10."""

from langchain_core.tools import BaseTool, tool

from helpers.school import NotFound, School, University
from helpers.tools.advisor._shared import UniversityName, correction, opened, sample_note
from tool_runtime.folding import words
from tool_runtime.results import Result, clip, guarded, some


def means(school: School, spelling: str, university: University) -> bool:
    """Does the contacts table's spelling mean this university? Only one that shares a word is worth a search."""
    if school.is_exact(spelling, university):
        return True
    shared = set(words(spelling)).intersection(words(" ".join((university.name, *university.aliases))))
    try:
        return (
            any(len(w) > 2 and not w.startswith("univ") for w in shared) and school.university(spelling) is university
        )
    except NotFound:
        return False


def make(school: School | None) -> BaseTool:
    @tool(response_format="content_and_artifact")
    def find_contacts(university: UniversityName) -> Result:
        """Find a professor to contact at a university, with department and e-mail address."""
        source = opened(school)
        if not source.contacts:
            raise ValueError("This school has no contacts table, so no professor can be suggested. Tell the user so.")
        place = source.university(university)
        name, notes = clip(place.name, 80), correction(source, university, place)
        spellings = {s for s in {contact.university for contact in source.contacts} if means(source, s, place)}
        found = [contact for contact in source.contacts if contact.university in spellings]
        if not found:
            return "\n".join([f"The contacts table lists nobody at {name}.", *notes]), []
        lines = some("- " + ", ".join(clip(part) for part in (c.name, c.department, c.email) if part) for c in found)
        if len(lines) < len(found):
            notes.append(f"Left out: {len(found) - len(lines):,} more.")
        notes += sample_note(source, "these people and addresses are made up")
        return "\n".join([f"Contacts at {name}:", *lines, *notes]), found[: len(lines)]

    return guarded(find_contacts)
