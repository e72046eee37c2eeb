"""Write an e-mail as the bytes of an .eml file."""

import re
import unicodedata
from email.headerregistry import Address
from email.message import EmailMessage
from email.policy import SMTP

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
