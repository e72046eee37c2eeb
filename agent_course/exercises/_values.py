"""Make up the values that a check sends, and read those that come back."""

import re

from agent_course.exercises._authoring import draw
from agent_course.text.numbers import NUMBER, readings


def fresh_words(count: int, syllables: int = 2) -> list[str]:
    """Made-up words in lower case, such as "dalik", taken from `draw`.

    They all differ and are equally long, so none is a part of another.
    """
    if syllables < 1 or count > 50**syllables:
        raise ValueError(f"There are not {count} different words of {syllables} syllables. Ask for more syllables.")
    words: list[str] = []
    while len(words) < count:
        word = "".join(draw.choice("bdfglmnrtv") + draw.choice("aeiou") for _ in range(syllables)) + draw.choice("kz")
        if word not in words:
            words.append(word)
    return words


def numbers_in(text: object) -> list[float]:
    """The numbers in a text, in order. Each is read whole: "2,200 cents" holds 2200, and does not hold 220."""
    return [float(value) for found in re.findall(NUMBER, str(text)) for (value,) in readings(found, points=".")]
