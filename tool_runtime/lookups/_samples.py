"""Find the offline samples that a query is about. No answer is better than the wrong article.

A sample fits when the query names it, and no word that the sample lacks stands by that name or is a name itself.
So "Where was Curie born?" finds Marie Curie, while "Curie temperature" finds nothing.
In a long message most words are chat, so there the name is enough, if it is the whole name.
A short question in unusual words can miss its sample. The ordinary question words are in data/samples/words.json.
"""

import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from tool_runtime.files import read_text
from tool_runtime.folding import plain
from tool_runtime.lookups._mode import LookupFailed
from tool_runtime.paths import DATA

VERSION = 1
LONG_QUERY_WORDS = 10
_NAME = "#"  # stands in a query where a sample's name was
_TIES = r"(?: (?:of|in|the|s|de|do|da|em|no|na|的))*"  # what may tie a word to a name: "Bank of China"
_JOINING_WORDS = {"and", "or", "vs", "versus", "e", "ou", "和", "与"}


@dataclass(frozen=True)
class Sample:
    title: str
    text: str
    aliases: Sequence[str] = ()  # other names, in any language
    needs: Sequence[str] = ()  # if given, the query must also hold one of these words
    choices: Sequence[str] = ()  # the meanings listed by a disambiguation page


@cache
def _read(name: str) -> list[Any]:
    path = DATA / "samples" / f"{name}.json"
    try:
        content = json.loads(read_text(path))
        if content["version"] != VERSION:
            raise ValueError(f"its version is not {VERSION}")
        return [Sample(**item) if isinstance(item, dict) else item for item in content[name]]
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise LookupFailed(f"data/samples/{path.name} cannot be read ({error}). Mend or restore it.") from error


def articles() -> list[Sample]:
    return _read("articles")


def results() -> list[Sample]:
    return _read("results")


@cache
def _plain(text: str) -> str:
    """Lower-case words without accents, each with a space either side. A Chinese character counts as a word."""
    return " " + " ".join(re.findall(r"[一-鿿]|[^\W_一-鿿]+", plain(text))) + " "


def _replace(phrases: Iterable[str], new: str, text: str) -> str:
    for phrase in sorted(map(_plain, phrases), key=len, reverse=True):
        while phrase.strip() and phrase in text:
            text = text.replace(phrase, f" {new} ")
    return text


def _stems(text: str) -> set[str]:
    return {re.sub(r"(?<=\w{3})(ing|ed|es|e|s)$", "", word) for word in text.split()}


def _names(sample: Sample) -> list[str]:
    """What a query may call this sample. People leave out the apostrophe of "Curie's"."""
    return [name + ending for name in (sample.title, *sample.aliases) for ending in ("", "s")]


def _explains(group: list[Sample], typed: str) -> bool:
    """Do these samples account for the words of the query that matter?"""
    marked = _replace((name for s in group for name in _names(s)), _NAME, _plain(typed))
    query = _replace([*_read("words"), *(word for s in group for word in s.needs)], "-", marked)
    text = " ".join(f"{s.title} {s.text}" for s in group)
    # A proper noun just before the name makes another name: the text on Marie Curie mentions Pierre.
    common_words = _stems(_plain(" ".join(re.findall(r"\b[a-z]\w*", text))))
    before_name = _stems(" ".join(re.findall(rf"(\w+) {_NAME}", query)))
    unknown = _stems(query) - {_NAME, "-"} - _stems(_plain(text))
    tied = re.findall(rf"(\w+?){_TIES} {_NAME}", marked) + re.findall(rf"{_NAME}{_TIES} (\w+)", marked)
    proper = _stems(_plain(" ".join(re.findall(r"(?<=[\w,] )[A-Z]\w+", typed))))
    mostly_known = len(unknown & proper) <= len(proper) // 4
    return before_name <= common_words and mostly_known and not unknown & _stems(" ".join(tied))


def _is_one_of_many(sample: Sample, query: str) -> bool:
    """ "An apple" is not Apple. The sample's own text shows whether its name is also an ordinary word."""
    counted = {
        word for word in re.findall(r" (?:an?|uma?) (\w+)", query) if _plain(word) in map(_plain, _names(sample))
    }
    return any(not re.search(rf"\b{word}", sample.text) for word in counted)


def _shared_words(sample: Sample, typed: str) -> set[str]:
    rest = _replace([*_names(sample), *_read("words")], "", _plain(typed))
    return _stems(rest) & _stems(_plain(sample.text))


def _stands_alone(sample: Sample, typed: str) -> bool:
    """Is no other name joined to it, and is it meant? A capital, another of its words or a stop after it shows that."""
    names = re.findall(r"[A-ZÀ-Þ][\w-]*(?: (?:of |de |do |da )?[A-ZÀ-Þ][\w-]*)*", typed)
    with_it = [each for each in names if any(_plain(name) in _plain(each) for name in _names(sample))]
    if with_it:
        return any(_explains([sample], each) for each in with_it)
    clauses = map(_plain, re.split(r"[,.;:!?]", typed))
    ends_a_clause = any(clause.endswith(tuple(map(_plain, _names(sample)))) for clause in clauses)
    return ends_a_clause or bool(_shared_words(sample, typed))


def named_in(typed: str, samples: list[Sample]) -> list[Sample]:
    """The samples whose names the query holds, in its order. It may still be about something else."""
    query = _plain(typed)
    named = [
        sample
        for sample in samples
        if any(_plain(name) in query for name in _names(sample))
        and not _is_one_of_many(sample, query)
        and (not sample.needs or any(_plain(word) in query for word in sample.needs))
    ]
    return sorted(named, key=lambda s: min(query.find(_plain(n)) for n in _names(s) if _plain(n) in query))


def find(typed: str, samples: list[Sample]) -> list[Sample]:
    """The one sample that the query is about, or several if it joins their names with "and"."""
    query, named = _plain(typed), named_in(typed, samples)
    fitting = [sample for sample in named if _explains([sample], typed)]
    if fitting:
        return fitting[:1]
    if _JOINING_WORDS & set(query.split()) and _explains(named, typed):
        return named
    in_passing = [each for each in named if len(query.split()) >= LONG_QUERY_WORDS and _stands_alone(each, typed)]
    return sorted(in_passing, key=lambda sample: -len(_shared_words(sample, typed)))[:1]


def article(title: str) -> Sample | None:
    """The article with exactly this title or, failing that, this alias."""
    by_title = [a for a in articles() if _plain(a.title) == _plain(title)]
    by_alias = [a for a in articles() if _plain(title) in map(_plain, a.aliases)]
    return next(iter(by_title + by_alias), None)
