"""Account for every word of a question. The planner makes no call that leaves one out."""

import re

from agent_course.practice._arithmetic import NUMBER, numbers_in, with_digits
from agent_course.practice._fill import Question
from agent_course.practice._tools import Json, Tool
from agent_course.practice._words import FILLER, RELATED, closeness, english, fold, spaced, stem, stems, tokens

# Ways to ask, and to say why one asks. None may name a time, an order or a kind. They also help to choose a tool.
_HARMLESS = stems("""calculate compute work evaluate find check fetch pull put make create generate run read now
    again finally value number int integer idea think consider feel felt discouraged course list help choose pick
    people academic existing together ask full detail info information question""")


def unread(tool: Tool, question: Question, calls: list[Json]) -> list[str]:
    """The words that neither the tool's label nor these arguments account for."""
    doubtful = re.findall(r"\b[1-9]\d{0,2}[.,]\d{3}\b(?![.,]\d)", question.text)
    if doubtful and any(each.english != fold(each.text) for each in tokens(question.text)):
        return doubtful  # Outside English, 1.200 may be either of two numbers.
    if tool.wants & {"code", "expression"} or (question.pair and tool.wants == {"number"}):
        text, known, numbers = question.beside, tool.title | {"python", "cod"}, []
    else:  # A label's word that offers a choice, or rules something out, is read only if that choice was made.
        given = english(" ; ".join(str(value) for call in calls for value in call.values()))
        choices = {*stems(spaced(f"{[p.options for p in tool.parameters]} not leave exclude")), *RELATED["beyond"]}
        numeric = re.search(r"\d", tool.about) or any(p.wants == "number" for p in tool.parameters)
        text = with_digits(question.text, bool(numeric) and not numbers_in(question.text)).replace("e-mail", "mail")
        known = {*tool.words, *tool.details, *stems(" ".join(question.implied.values()))} - choices | {*stems(given)}
        numbers = [abs(n) for n in numbers_in(f"{given} {tool.about} {with_digits(given)}")]
    typed = {part: token.text for token in tokens(question.text) for part in token.english.split()}
    words = re.findall(rf"{NUMBER}|[^\W\d_]+", re.sub(r"^\W*(first|next)\b", "", text))
    left = [w for w in words if (float(w) not in numbers if w[-1].isdigit() else not closeness(stem(w), known))]
    left = [word for word in left if word not in FILLER and stem(word) not in _HARMLESS]
    # Who helps whom is a matter of grammar, which the planner does not read.
    left += [name.after for name in question.sure if name.after in ("help", "tutor") and "person" in tool.wants]
    return [typed.get(word, word) for word in left]
