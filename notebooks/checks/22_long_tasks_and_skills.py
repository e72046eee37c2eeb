"""Checks for lesson 22, Long tasks and skills."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from langchain.agents import create_agent
from langchain.agents.middleware import wrap_model_call
from langchain_core.messages import AIMessage

from agent_course import scripted_model
from agent_course.exercises import attempted, exercise, expect, fresh_words, try_agent


@exercise("22.1")
def exercise_1(read_header: Any) -> str:
    name, topic, other = fresh_words(3)
    usual, quoted = f"Rules for {topic}.", f"Use it for: {topic}"
    for header, body, description, hint in [
        (f"name: {name}\ndescription: {usual}", "Be brief.", usual, ""),
        (f"description: {usual}\nname: {name}", "Be brief.", usual, "The lines may come in any order."),
        (f'name: {name}\ndescription: "{quoted}"', "Be brief.", quoted, "yaml.safe_load reads quotation marks."),
        (f"name: {name}\ndescription: {usual}", f"One.\n---\nname: {other}", usual, "Read only the header."),
    ]:
        text = f"---\n{header}\n---\n\n{body}\n"
        attempted(got := read_header(text))
        expect(
            isinstance(got, tuple | list) and tuple(got) == (name, description),
            f"For {text!r}, return {(name, description)}, not {got!r:.100}. {hint}",
        )
    return "You can build a menu of skills without reading their instructions."


@exercise("22.2")
def exercise_2(inside: Any) -> str:
    desk, name, part = fresh_words(3)
    with TemporaryDirectory() as top:
        folder = Path(top).resolve() / desk
        folder.mkdir()
        for typed, wanted, hint in [
            (f"{name}.md", folder / f"{name}.md", "It is in the folder, and need not exist yet."),
            (f"{part}/../{name}.md", folder / f"{name}.md", "That ends up inside. Return the resolved path."),
            (f"{part}/{name}.md", folder / part / f"{name}.md", "A folder within the folder is inside too."),
            (f"../{name}.md", None, "That is above the folder."),
            (f"../{desk}_old/{name}.md", None, "That folder's name only begins in the same way."),
            (str(folder.parent / name), None, "A full path replaces the folder."),
            (".", None, "That is the folder itself."),
        ]:
            if (got := inside(folder, typed)) is not None:
                attempted(got)
            right = "the file's full Path, not a text" if wanted else "None"
            expect(got == wanted, f"For the name {typed!r}, return {right}. {hint}")
    return "No name leads out of the folder."


@exercise(
    "22.3",
    hints=[
        "Delete the list. Give the writer one message, which names the pupil.",
        "Return a short sentence that says the card is saved.",
        "Call the writer only if name is not in cards.",
    ],
)
def exercise_3(make_agent: Any) -> str:
    done, first, second, old, *texts = (word.title() for word in fresh_words(6))
    prompts: list[str] = []

    @wrap_model_call
    def write(request: Any, handler: Any) -> AIMessage:
        prompts.append(" ".join(message.text for message in request.messages))
        return AIMessage(texts[second in prompts[-1]])

    cards = {done: old}
    script = [*({"name": "write_card", "args": {"name": name}} for name in (first, done, second)), "Done."]
    run = try_agent(make_agent, script, create_agent(scripted_model(""), middleware=[write]), cards)
    expect(not run.error, f"The lead should finish. The run ended instead: {run.reason:.200}")
    expect(
        not any(first in each and second in each for each in prompts),
        "One sub-agent was told of two pupils. Start each with a new conversation.",
    )
    expect(cards.get(done) == old and not any(done in each for each in prompts), "A finished card was written again.")
    expect(
        [cards.get(first), cards.get(second)] == texts,
        "Each new card should be in cards, under its pupil's name. Tell the writer who the pupil is.",
    )
    told = str(run.model_calls[-1].messages)
    expect(not any(text in told for text in [old, *texts]), "A whole card came back to the lead. Return one line.")
    expect(
        all(message.text not in ("", "null") for message in run.output["messages"] if message.type == "tool"),
        "The lead was told nothing. Return one line, whether or not the card was new.",
    )
    return "Each sub-agent sees one pupil, the lead sees no card, and finished work is kept."
