"""Whom to write to at a university."""

from langchain_core.tools import BaseTool

from helpers.school import NotFound, School, University
from helpers.school.names import words
from helpers.tools.advisor._arguments import UniversityName
from helpers.tools.advisor._results import Result, advisor_tool, clip, correction, opened, sample_note, some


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
    @advisor_tool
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

    return find_contacts
