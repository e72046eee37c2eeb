"""Whom to write to at a university. Lesson 10."""

from langchain_core.tools import BaseTool, tool

from helpers.school import Contact, NotFound, School, University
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


def describe(contact: Contact, university: str) -> str:
    department = f", of the {clip(contact.department)} department" if contact.department else ""
    address = f"{',' if department else ''} at {clip(contact.email)}" if contact.email else ""
    return f"At {university}, you can contact {clip(contact.name)}{department}{address}."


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
            return " ".join([f"The school has no contact at {name}.", *notes]), []
        lines = some(describe(contact, name) for contact in found)
        if len(lines) < len(found):
            notes.append(f"The school has {len(found) - len(lines):,} more contacts there.")
        notes += sample_note(source, "These people and addresses")
        return " ".join(lines + notes), found[: len(lines)]

    return guarded(find_contacts)
