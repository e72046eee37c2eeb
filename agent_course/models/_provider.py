"""What the course needs to know about a provider. A provider's file leaves slow imports until they are used."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from agent_course.settings import ModelChoice, Settings

if TYPE_CHECKING:
    from agent_course.models._transports import Transport

NO_KEY = "not-needed"  # Clients insist on a key, even for a server that does not.
PRACTICE_LABEL = "practice model (a rule-based stand-in, not a language model)"
SHORTEN = "Start a new conversation, send less text or offer fewer tools."
TO_A_REAL_MODEL = (
    'For a free language model on this computer, run: from agent_course import use_model; use_model("local") '
    '(a 1.9 GB download). With an OPENAI_API_KEY, write "openai" there.'
)
TO_NO_MODEL = (
    'To go on without this model, run: from agent_course import use_model; use_model("recorded"), '
    "or put COURSE_MODEL=practice in .env."
)


class FarEnd(NamedTuple):
    transport: "Transport"
    model: str  # The name that requests carry.
    url: str = ""  # Empty when the transport knows the way.


@dataclass(frozen=True, kw_only=True)
class Provider:
    """`choose`, `prepare`, `adopt` and `diagnose` raise SettingsError, with the cause and the fix."""

    forms: tuple[str, ...]  # How COURSE_MODEL names it.
    choose: Callable[[str, Settings], ModelChoice]  # Labels what follows the colon, quickly and with no network.

    # load_model()
    prepare: Callable[[ModelChoice], ModelChoice] = lambda choice: choice  # Installs or finds out what is missing.
    connect: Callable[[ModelChoice], FarEnd] | None  # For a ChatOpenAI. With None, init_chat_model makes the model.
    get_ready: Callable[[ModelChoice], None] = lambda choice: None  # Begins whatever can be done in the background.
    options: dict[str, Any] = field(default_factory=dict)  # For the model's class, unless the caller gives others.

    # use_model()
    adopt: Callable[[ModelChoice], str | None] = lambda choice: None  # It may return a better value to save.
    says_hello: bool = False  # Whether it must answer before it is saved.

    # The banner
    switch: str
    live_lookups: bool = False

    # The doctor
    diagnose: Callable[[ModelChoice], str] = lambda choice: ""  # What can be told without asking the model.
    probe: dict[str, Any] | None = None  # Options for a trial request. None if it cannot answer one.

    # A failed request
    address: str = ""  # What says where it is.
    next_steps: Callable[[ModelChoice], dict[str, str]] = lambda choice: {}  # By the kinds in failures.py.
