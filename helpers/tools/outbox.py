"""Save an e-mail as an .eml file, which any mail program opens. Nothing here can send it."""

import hashlib
import re
import unicodedata
import uuid
from email.headerregistry import Address
from email.message import EmailMessage
from email.policy import SMTP
from pathlib import Path

from langchain_core.tools import BaseTool, tool

from helpers.tools._errors import explain_arguments

MAX_HEADER = 150  # characters in the recipient, and in the subject
MAX_BODY = 20_000
_ADDRESS = r"[\w+'-]+(?:\.[\w+'-]+)*@[\w-]+(?:\.[\w-]+)+"
_POLICY = SMTP.clone(max_line_length=998)  # Folding a long header can change its spaces and quotation marks.


def compose(to: str, subject: str, body: str) -> bytes:
    """The bytes of the .eml file, always the same for the same mail. Raises ValueError if it cannot be written."""
    to, subject, body = to.strip(), subject.strip(), body.strip()
    for field, text, limit in [("to", to, MAX_HEADER), ("subject", subject, MAX_HEADER), ("body", body, MAX_BODY)]:
        if not 0 < len(text) <= limit:
            raise ValueError(f"`{field}` has {len(text):,} characters. Give it from 1 to {limit:,}")
        # A line break would start a new header, such as Bcc. "=?" opens an encoded word, which can hide one.
        if field != "body" and ("=?" in text or any(unicodedata.category(c) in ("Cc", "Zl", "Zp") for c in text)):
            raise ValueError(f'`{field}` holds a line break, a control character or "=?". Write it as one plain line')
    match = re.fullmatch(rf"([^<>@]*)<({_ADDRESS})>|({_ADDRESS})", to, re.ASCII)
    if not match:
        raise ValueError("`to` must be one address with no accents, as in a@example.org or Name <a@example.org>")
    mail = EmailMessage(_POLICY)
    mail["To"] = Address((match[1] or "").strip().strip('"'), addr_spec=match[2] or match[3])
    mail["Subject"] = subject
    mail["X-Unsent"] = "1"  # Asks a mail program to open it as a draft.
    mail.set_content(body, cte="quoted-printable")
    return mail.as_bytes()


def save_email(folder: str | Path) -> BaseTool:
    """The `save_email` tool, writing into `folder`. It asks nobody: helpers/agents/approval.py adds the asking."""
    outbox = Path(folder).absolute()

    @tool("save_email")
    def save(to: str, subject: str, body: str) -> str:
        """Save an e-mail letter in the outbox. `to` is one e-mail address, and `subject` is one line."""
        try:
            content = compose(to, subject, body)
            # Named by its fingerprint: a repeat finds its own file, and a different mail gets a different one.
            file = outbox / f"{hashlib.sha256(content).hexdigest()[:16]}.eml"
            if file.exists():
                return f"This e-mail is already saved as {file.name}. Nothing was written or sent."
            outbox.mkdir(parents=True, exist_ok=True)
            partial = outbox / f"{uuid.uuid4().hex}.part"  # A crash must not leave half a mail under the real name.
            partial.write_bytes(content)
            partial.replace(file)
        except ValueError as error:
            return f"Error: {error}. Nothing was saved."
        except OSError as error:
            return f"Error: the outbox folder cannot be written to ({error.strerror}). Ask the user to check it."
        return f"Saved as {file.name}. Nothing was sent."

    save.handle_validation_error = explain_arguments
    return save
