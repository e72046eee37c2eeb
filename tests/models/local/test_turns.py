"""Those who share an engine take turns, but nobody waits for a process that has stopped running."""

import asyncio

import pytest
from filelock import FileLock

from agent_course.models.local import _prompt_cache


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(_prompt_cache, "_list", lambda: tmp_path / "prompts.json")


def test_a_turn_is_waited_for_however_long_it_takes(monkeypatch):
    monkeypatch.setattr(_prompt_cache, "SILENT_SECONDS", 2)
    order = []

    async def turn(name, seconds):
        async with _prompt_cache._alone():
            await asyncio.sleep(seconds)
            order.append(name)

    async def both():
        await asyncio.gather(turn("long", 3), turn("next", 0))

    asyncio.run(both())
    assert order == ["long", "next"]


def test_a_holder_that_has_gone_silent_is_not_waited_for(tmp_path, monkeypatch):
    monkeypatch.setattr(_prompt_cache, "SILENT_SECONDS", 0.2)

    async def turn():
        async with _prompt_cache._alone():
            return "had a turn"

    asyncio.run(turn())
    with FileLock(tmp_path / "prompts.lock"):
        assert asyncio.run(asyncio.wait_for(turn(), 10)) == "had a turn"
