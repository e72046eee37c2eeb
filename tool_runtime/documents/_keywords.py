"""Text as the words that SQLite's FTS5 indexes, and any query as plain text."""

import re

from tool_runtime.folding import letters, words

_UNSPACED = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]+")  # Chinese and Japanese have no spaces between words.
_COMMON_WORDS = """
    a an the of to in on at for from by with and or if is are was be been do does did can could may will would should
    i my me we our you your it its there this that what which who when where why how much many have has get s t
    o os as um uma de da das dos em no na nos nas para por com e ou se que qual quais quem quando onde como quanto eu
    meu minha ao posso tem
"""
_COMMON = frozenset(_COMMON_WORDS.split())


def indexed(text: str) -> str:
    """Without case or accents. Chinese goes in as single characters, and as each pair of neighbours."""
    return " ".join(words(_UNSPACED.sub(lambda run: f" {' '.join([*run[0], *_pairs(run[0])])} ", text)))


def match(query: str) -> str:
    """An FTS5 query for any of the words. Each is in quotes, so none is read as an operator."""
    terms = words(_UNSPACED.sub(lambda run: f" {' '.join(_pairs(run[0]) or [run[0]])} ", query))
    terms += [letters(each) for each in re.findall(r"\b[^\W\d]+-[^\W\d]+", query)]  # "e-mail" finds "email".
    telling = [term for term in terms if term not in _COMMON] or terms
    return " OR ".join(f'"{term}"' for term in dict.fromkeys(telling))


def _pairs(run: str) -> list[str]:
    return [run[start : start + 2] for start in range(len(run) - 1)]
