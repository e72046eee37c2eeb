"""`agent-course use`."""

from typing import Annotated

import typer

from agent_course.cli._errors import refuse


def use(
    model: Annotated[str, typer.Argument(help="local, openai, groq:NAME, recorded, or any COURSE_MODEL value.")],
    new_key: Annotated[bool, typer.Option("--new-key", help="Ask for a key, even if there is one.")] = False,
    url: Annotated[str | None, typer.Option("--url", metavar="URL", help="The address of the model's server.")] = None,
    engine: Annotated[str | None, typer.Option(metavar="URL", help="The address of a class's shared engine.")] = None,
) -> None:
    """Choose who answers: install what it needs, and write .env."""
    from openai import OpenAIError

    from agent_course.workspace.switching import use_model

    try:
        use_model(model, new_key=new_key, url=url, engine=engine)
    except OpenAIError as problem:
        refuse(problem)
