"""A JupyterHub for one class on one Linux machine. Start it in the folder that holds students.txt: see docs/hub.md."""

import os
import sys
from pathlib import Path

from agent_course.models.local.store import home
from agent_course.settings import read_settings
from tool_runtime.errors import BadText
from tool_runtime.files import read_users_text

ENGINE_PORT = 11435

c = get_config()  # noqa: F821 (JupyterHub supplies it)


def class_list(path: Path) -> set[str]:
    """The account names in the file, one to a line. A # starts a comment."""
    fix = "Write each student's account name in it, one to a line. Then start the hub again."
    try:
        lines = read_users_text(path).splitlines()
    except OSError as problem:
        sys.exit(f"Cannot read {path}: {problem.strerror}. {fix}")
    except BadText as problem:
        sys.exit(str(problem))
    names = [line.partition("#")[0].strip() for line in lines]
    for number, name in enumerate(names, start=1):
        # JupyterHub lowers the case of every name, so "Ana" would let in the account "ana" instead.
        if name != name.lower() or not name.isprintable() or set(name) & set(" ,;:/"):
            sys.exit(f"Line {number} of {path} is not one account name in lower case. {fix}")
    if not any(names):
        sys.exit(f"{path} names nobody. {fix}")
    return set(names) - {""}


# Only this machine can connect. To serve others, give --ip together with --ssl-key and --ssl-cert.
c.JupyterHub.ip = "127.0.0.1"
c.JupyterHub.hub_ip = "127.0.0.1"
c.Spawner.ip = "127.0.0.1"

# To sign in takes a system account, its password, and a line in students.txt.
c.JupyterHub.authenticator_class = "pam"
c.Authenticator.allowed_users = class_list(Path("students.txt").absolute())
c.Authenticator.allow_existing_users = False  # Or a name taken off the list would still be let in.
# A removed student stays signed in this long, and their API tokens last longer. Authenticator.blocked_users ends both.
c.JupyterHub.cookie_max_age_days = 1

# Each server runs under its student's account, on their own copy of the course.
# All share one web origin. JupyterHub.subdomain_host separates them, and needs wildcard DNS.
c.JupyterHub.spawner_class = "localprocess"
c.Spawner.cmd = [sys.executable, str(Path(__file__).resolve().with_name("student_server.py"))]
c.Spawner.http_timeout = 180  # A whole class starts at the same moment.

# Students can read every variable that they are given, so none of these holds a key of yours.
c.Spawner.env_keep = ["LANG", "LC_ALL"]
c.Spawner.environment = {"PATH": os.pathsep.join([str(Path(sys.executable).parent), "/usr/local/bin", os.defpath])}

# A student's use_model("local") goes to one engine for the whole class, and installs nothing.
# The hub runs that engine if `agent-course use local` has been run in its folder, and no other address is set.
# The address of an engine on another machine has the class's token in it, so students get that too.
settings = read_settings()
c.Spawner.environment["COURSE_ENGINE_URL"] = settings["COURSE_ENGINE_URL"] or f"http://127.0.0.1:{ENGINE_PORT}"
if settings["COURSE_CONTACT"]:  # Wikipedia allows a class twenty times as many look-ups with one.
    c.Spawner.environment["COURSE_CONTACT"] = settings["COURSE_CONTACT"]
if settings["COURSE_MODEL"].lower().startswith("local") and not settings["COURSE_ENGINE_URL"]:
    cache = home().parent
    command = [sys.executable, "-P", "-m", "agent_course", "serve", settings["COURSE_MODEL"], f"--port={ENGINE_PORT}"]
    service = {"name": "local-model", "command": command, "display": False, "cwd": str(cache)}
    service["environment"] = {"COURSE_CACHE": str(cache), "COURSE_ENV_FILE": ""}
    if cache.is_dir() and cache.stat().st_uid != os.getuid():  # Students can reach it, so it had better not be root's.
        service["user"] = cache.owner()
    c.JupyterHub.services = [service]
