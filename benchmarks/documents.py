"""Does search find the right passage, and does indexing grow in step? Run: python benchmarks/documents.py

It installs the embedding model if that is not there. The exit status is 1 if a target is missed.
"""

import json
import shutil
import sys
import tempfile
import time
from pathlib import Path

from agent_course import course_path
from helpers.documents import Documents

HANDBOOKS = course_path("data/handbooks")
COPIES, ROUNDS = 10, 5
FOUND_TARGET, GROWTH_TARGET, AGAIN_TARGET = 0.9, 10, 0.1


def shares_found() -> list[float]:
    lines = course_path("data/handbook_questions.jsonl").read_text(encoding="utf-8").splitlines()
    rows, documents, shares = [row for row in map(json.loads, lines) if row["file"]], Documents(HANDBOOKS), []
    for by in ("keywords", "meaning", "both"):
        kinds: dict[str, list[bool]] = {}
        for row in rows:
            found = any(p.file == row["file"] and row["quote"] in p.text for p in documents.search(row["question"], by))
            kinds.setdefault(row["kind"], []).append(found)
        shares.append(sum(map(sum, kinds.values())) / len(rows))
        print(
            f"{by:9}{shares[-1]:.0%}", *(f"{kind}: {sum(own)} of {len(own)}" for kind, own in kinds.items()), sep="; "
        )
    return shares


def seconds_to_start(copies: int) -> tuple[float, float]:
    """The first start on so many copies of the handbooks, and the second."""
    with tempfile.TemporaryDirectory() as folder:
        for number in range(copies):
            shutil.copytree(HANDBOOKS, Path(folder, str(number)))
        times = [time.perf_counter()]
        for _ in range(2):
            documents = Documents(folder)
            documents.search("fees", by="keywords")
            times.append(time.perf_counter())
        documents._file.unlink()
    return times[1] - times[0], times[2] - times[1]


def main() -> int:
    best = max(shares_found())
    rounds = [(seconds_to_start(COPIES)[0], *seconds_to_start(10 * COPIES)) for _ in range(ROUNDS)]
    small, large, again = map(min, zip(*rounds, strict=True))
    print(f"Indexing ten times the documents: {large:.2f} s / {small:.2f} s = {large / small:.1f}")
    print(f"A second start / the first: {again:.3f} s / {large:.2f} s = {again / large:.3f}")
    return int(best < FOUND_TARGET or large / small > GROWTH_TARGET or again / large > AGAIN_TARGET)


if __name__ == "__main__":
    sys.exit(main())
