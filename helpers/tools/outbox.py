"""Save an e-mail as an .eml file, which any mail program opens. Nothing here can send it. Lesson 12."""

import hashlib
from pathlib import Path

from langchain_core.tools import BaseTool, tool

from tool_runtime.arguments import explain_arguments
from tool_runtime.files import expanded, replacing
from tool_runtime.mail import compose


def save_email(folder: str | Path) -> BaseTool:
    """The `save_email` tool, writing into `folder`. It asks nobody: helpers/agents/approval.py adds the asking."""
    outbox = expanded(folder).absolute()

    @tool("save_email")
    def save(to: str, subject: str, body: str) -> str:
        """Save an e-mail letter in the outbox. `to` is one e-mail address, and `subject` is one line."""
        try:
            content = compose(to, subject, body)
            # Named by its fingerprint: a repeat finds its own file, and a different mail gets a different one.
            file = outbox / f"{hashlib.sha256(content).hexdigest()[:16]}.eml"
            if file.exists():
                return f"The e-mail was already saved as {file.name}, so it was not saved again. Nothing was sent."
            outbox.mkdir(parents=True, exist_ok=True)
            with replacing(file) as draft:
                draft.write_bytes(content)
        except ValueError as error:
            return f"Error: {error}. Nothing was saved."
        except OSError as error:
            return f"Error: the outbox folder cannot be written to ({error.strerror}). Ask the user to check it."
        return f"Saved as {file.name}. Nothing was sent."

    save.handle_validation_error = explain_arguments
    return save
