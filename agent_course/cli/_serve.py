"""`agent-course serve`."""

import os
from contextlib import suppress
from typing import Annotated

import typer

from agent_course.cli._errors import refuse


def serve(
    model: Annotated[str, typer.Argument(help="local, local:NAME or local:FILE.gguf.")] = "local",
    ip: Annotated[str, typer.Option(help="Where to listen. Whoever can reach it can use the model.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=1, max=65535, metavar="N")] = 11435,
) -> None:
    """Share one local model with a class."""
    import asyncio

    from agent_course.models._providers import PROVIDERS, choose
    from agent_course.models.local import _gate
    from agent_course.settings import SettingsError

    os.environ["COURSE_ENGINE_URL"] = ""  # This is the engine that the setting points to.
    try:
        if (choice := choose(model)).kind != "local":
            refuse("Only the local model can be shared. Give local, local:NAME or local:FILE.gguf.")
        PROVIDERS["local"].prepare(choice)
        print(f"Sharing {choice.name}.")
        with suppress(KeyboardInterrupt):
            asyncio.run(_gate.serve(choice._file, ip, port))
    except SettingsError as problem:
        refuse(problem)
