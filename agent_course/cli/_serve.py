"""`agent-course serve`."""

from typing import Annotated

import typer

from agent_course.cli._errors import refuse


def serve(
    model: Annotated[str, typer.Argument(help="local, local:NAME or local:FILE.gguf.")] = "local",
    ip: Annotated[str, typer.Option(help="Where to listen: 0.0.0.0 for a class, with a token.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=1, max=65535, metavar="N")] = 11435,
    new_token: Annotated[bool, typer.Option("--new-token", help="Replace the class's token.")] = False,
) -> None:
    """Share one local model with a class."""
    from agent_course.models.local import gate
    from agent_course.models.providers import choose, prepared
    from agent_course.settings import read_settings

    choice = choose(read_settings() | {"COURSE_ENGINE_URL": ""}, model)  # This is the engine that the setting names.
    if choice.kind != "local":
        refuse("Only the local model can be shared. Give local, local:NAME or local:FILE.gguf.")
    print(f"Sharing {prepared(choice).name}.")
    gate.serve(choice, ip, port, new_token=new_token)
