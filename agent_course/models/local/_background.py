"""Wait for the engine in a way that Interrupt can always end."""

import asyncio
import sys
import threading
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import copy_context
from queue import Empty, SimpleQueue
from typing import Any

POLL_SECONDS = 0.1
_END = object()
_engine_in_use = threading.Lock()


async def in_turn(items: AsyncIterator[Any]) -> AsyncIterator[Any]:
    """One reply at a time. A reply is several requests, each of which goes on from the one before."""
    while not _engine_in_use.acquire(blocking=False):
        await asyncio.sleep(POLL_SECONDS)
    try:
        async for item in items:
            yield item
    finally:
        _engine_in_use.release()


def in_background(items: AsyncIterator[Any]) -> Iterator[Any]:
    """The items, fetched by another thread. On Windows, nothing interrupts a thread that is reading a socket."""
    queue: SimpleQueue = SimpleQueue()
    with _fetching(items, queue.put) as task:
        while (item := _next(queue)) is not _END:
            yield item
        task.result()


async def in_background_async(items: AsyncIterator[Any]) -> AsyncIterator[Any]:
    """The same. So a reader who pauses, or blocks its own loop, does not keep the engine from the next caller."""
    queue: asyncio.Queue = asyncio.Queue()
    reader = asyncio.get_running_loop()

    def put(item: Any) -> None:
        with suppress(RuntimeError):  # The reader's loop has closed.
            reader.call_soon_threadsafe(queue.put_nowait, item)

    with _fetching(items, put) as task:
        while (item := await queue.get()) is not _END:
            yield item
        task.result()


@contextmanager
def _fetching(items: AsyncIterator[Any], put: Callable[[Any], None]) -> Iterator[asyncio.Task]:
    async def fetch() -> None:
        async for item in items:
            put(item)

    def work() -> None:
        loop.run_until_complete(asyncio.wait([task]))
        loop.run_until_complete(loop.shutdown_asyncgens())
        loop.close()
        put(_END)

    loop = asyncio.new_event_loop()
    task = loop.create_task(fetch())
    thread = threading.Thread(target=copy_context().run, args=(work,), daemon=True)
    thread.start()
    try:
        yield task
    finally:
        if not sys.is_finalizing():  # By then the thread has been stopped, and would never answer.
            with suppress(RuntimeError):  # It has finished.
                loop.call_soon_threadsafe(task.cancel)  # This closes the connection, and so stops the engine's work.
            thread.join()


def _next(queue: SimpleQueue) -> Any:
    while not _main_thread_was_interrupted():
        try:
            return queue.get(timeout=POLL_SECONDS)
        except Empty:
            continue
    raise KeyboardInterrupt


def _main_thread_was_interrupted() -> bool:
    """Only the main thread gets the interrupt, and LangGraph then makes it wait for the thread that calls the model."""
    main = threading.main_thread()
    handling: Any = sys._current_exceptions().get(main.ident or 0)
    error = handling[1] if isinstance(handling, tuple) else handling  # A tuple before Python 3.12.
    return threading.current_thread() is not main and isinstance(error, KeyboardInterrupt)
