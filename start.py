#!/usr/bin/env python3
"""Install the course's packages when needed, then run a command.

python3 start.py                  open the first lesson in JupyterLab
python3 start.py run [LESSON...]  run lessons from top to bottom
python3 start.py ask "QUESTION"   ask an agent one question
python3 start.py doctor           check the set-up
python3 start.py test             run the tests; further arguments go to pytest
"""

# This file keeps to syntax that every Python can read (so types are in comments), to be able to say "too old".
import sys

if sys.version_info < (3, 11):
    sys.exit(
        "The course needs Python 3.11 or newer, and this is Python {}.{}.\n"
        "Install a newer one from https://www.python.org/downloads/, open a new terminal and run\n"
        "python3 start.py (on Windows: py start.py).".format(*sys.version_info[:2])
    )

import ast
import contextlib
import hashlib
import importlib.util
import json
import os
import re
import shutil
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

ROOT = Path(__file__).resolve().parent
WINDOWS = sys.platform == "win32"
RECORD = "agent-course-install.json"  # In the environment: what was installed, and whether that finished.
RECORD_VERSION = 1
LOCK = "agent-course-install.lock"
VENV_PARTS = ("bin", "etc", "include", "lib", "lib64", "scripts", "share", "pyvenv.cfg")
NETWORK_SECONDS = 15
NEWEST_PYTHON = (3, 14)  # The newest for which the pins have wheels. Without wheels, installing needs a C compiler.

INSTALL_FAILED = """
The packages could not be installed. If the lines above speak of a connection, the network is the cause.
Installing needs the internet and about 1 GB of free disk space. Check both, then run the same command again.
Behind a proxy, set HTTPS_PROXY first. docs/setup.md has more."""
TOO_NEW = """Python {this} is too new for the course: some of its packages are not yet built for it.
The course needs Python 3.11 to {newest}. Install {newest} from https://www.python.org/downloads/ (you can keep both),
open a new terminal and run: python{newest} start.py (on Windows: py -{newest} start.py)"""
NO_VENV = """This Python cannot make a virtual environment: its venv or ensurepip module is missing.
On Debian or Ubuntu, run: sudo apt install python{}.{}-venv
Elsewhere, install Python from https://www.python.org/downloads/. Then run the same command again."""
NOT_OURS = """The course installs into .venv, but that is {}, which holds files that are not the course's.
Nothing there was touched. Rename .venv, or remove it if it is only a link, and run the same command again."""
PROBE = """
import importlib.util, json, os, sys, sysconfig
assert sys.version_info >= (3, 11)
site, course = sysconfig.get_path("purelib"), importlib.util.find_spec("agent_course")
print(json.dumps({"prefix": sys.prefix, "base": sys._base_executable, "site": site, "course": course and course.origin,
                  "contents": sorted(set(os.listdir(site)) - {"__pycache__"})}))
"""

Facts = dict[str, Any]


def say(message):
    # type: (str) -> None
    sys.stderr.write(message + "\n")  # Standard output belongs to the command: `ask --json` is piped.


def choose_environment():
    # type: () -> Path
    """The active conda environment if it was made for the course, or else .venv."""
    active = Path(os.environ.get("CONDA_PREFIX", ""))
    if active.name and (active / "conda-meta").is_dir() and not (active / "condabin").is_dir():
        signs = (RECORD, "lib/python*/site-packages/agent_course-*", "Lib/site-packages/agent_course-*")
        if active.name == "agent-course" or any(any(active.glob(sign)) for sign in signs):
            return active
    return ROOT / ".venv"


def python_in(env):
    # type: (Path) -> str
    if not WINDOWS:
        return str(env / "bin" / "python")
    return str(env / "python.exe" if (env / "conda-meta").is_dir() else env / "Scripts" / "python.exe")


def output_of(command):
    # type: (list[str]) -> str
    """What a command prints, or nothing if it fails."""
    try:
        done = subprocess.run(command, capture_output=True, text=True, errors="replace", stdin=subprocess.DEVNULL)
    except OSError:
        return ""
    return done.stdout if done.returncode == 0 else ""


def succeeds(command, variables=None):
    # type: (list[str], dict[str, str] | None) -> bool
    return subprocess.call(command, cwd=ROOT, env=variables, stdout=sys.stderr) == 0


def inspect(env):
    # type: (Path) -> Facts
    """What the environment's Python says about itself, or nothing if it is missing or broken."""
    try:
        facts = json.loads(output_of([python_in(env), "-I", "-c", PROBE]).splitlines()[-1])
        return facts if env.samefile(facts["prefix"]) else {}
    except (IndexError, ValueError, OSError):
        return {}


def pins():
    # type: () -> list[tuple[str, str]]
    return re.findall(r"^([\w.-]+)==(\S+)", (ROOT / "requirements.txt").read_text(encoding="utf-8"), re.MULTILINE)


def fingerprint():
    # type: () -> str
    files = (ROOT / "requirements.txt", ROOT / "pyproject.toml")
    return hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest()


def read_record(env):
    # type: (Path) -> Facts
    try:
        record = json.loads((env / RECORD).read_text(encoding="utf-8"))
    except FileNotFoundError:
        return {}
    except ValueError:
        return {"finished": False}
    return record if isinstance(record, dict) and record.get("version") == RECORD_VERSION else {"finished": False}


def write_record(env, record):
    # type: (Path, Facts) -> None
    (env / RECORD).write_text(json.dumps(dict(record, version=RECORD_VERSION)), encoding="utf-8")


def finished_record(facts, dev):
    # type: (Facts, bool) -> Facts
    return {"finished": True, "root": str(ROOT), "pins": fingerprint(), "dev": dev, "contents": facts["contents"]}


def matches_pins(facts):
    # type: (Facts) -> bool
    """Whether an environment built some other way, as environment.yml does, already holds this course."""
    pinned = {(name.replace("-", "_"), version) for name, version in pins()}
    names = {name for name, _ in pinned}
    installed = re.findall(r"^(\w+)-(\S+)\.dist-info$", "\n".join(facts["contents"]).lower(), re.MULTILINE)
    ours = facts["course"] and Path(facts["course"]).resolve().parent.parent == ROOT
    return bool(ours) and all(package in pinned for package in installed if package[0] in names)


def damage(record, facts):
    # type: (Facts, Facts) -> str
    """Why every package must be installed afresh, or nothing."""
    if record and not record.get("finished"):
        return "The last installation did not finish."
    if record and record["root"] != str(ROOT):
        return "The course's folder has moved."
    if record and not (facts and set(record["contents"]) <= set(facts["contents"])):
        return "Some of the installed files have changed or gone."
    return ""


def reason_to_install(record, facts, dev):
    # type: (Facts, Facts, bool) -> str
    if not record:
        return "Setting up the course. This happens once, and takes a minute or two."
    if damage(record, facts):
        return damage(record, facts) + " Repairing the installation; your notebooks are not touched."
    if record["pins"] != fingerprint():
        return "The course's list of packages has changed. Updating."
    return "Adding the packages that the tests need." if dev and not record["dev"] else ""


@contextlib.contextmanager
def only_installer(env):
    # type: (Path) -> Iterator[None]
    """Wait for any other start.py to finish installing. The system frees the lock if its holder dies."""
    with (env / LOCK).open("ab") as file:
        waiting = False
        while True:
            try:
                if sys.platform == "win32":
                    import msvcrt

                    msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
                else:
                    import fcntl

                    fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            except (BlockingIOError, PermissionError):
                if not waiting:
                    say("Another start is installing the course. Waiting for it.")
                waiting = True
                time.sleep(0.2)
            except OSError:  # Some network drives have no locks.
                break
        yield


def refuse_a_python_too_new():
    # type: () -> None
    if sys.version_info[:2] > NEWEST_PYTHON:
        sys.exit(TOO_NEW.format(this="{}.{}".format(*sys.version_info[:2]), newest="{}.{}".format(*NEWEST_PYTHON)))


def refuse_anothers_folder(env):
    # type: (Path) -> None
    """Installing changes what is in the folder, so it has to be empty, or the course's, or a plain .venv."""
    if env != ROOT / ".venv" or not env.is_dir() or not {path.name for path in env.iterdir()} - {LOCK, ".DS_Store"}:
        return
    if env.resolve() != env:  # A link. Where it leads may be another project's environment, or no environment at all.
        record = read_record(env)
        ours = record and (record.get("root") in (None, str(ROOT)) or not Path(record["root"]).exists())
    else:
        ours = (env / RECORD).exists() or (env / "pyvenv.cfg").exists()
    if not ours:
        sys.exit(NOT_OURS.format(env.resolve()))


def make_venv(env):
    # type: (Path) -> None
    if env != ROOT / ".venv":
        sys.exit("The active conda environment is broken. Remove it, then run: conda env create -f environment.yml")
    refuse_a_python_too_new()
    if not (importlib.util.find_spec("venv") and importlib.util.find_spec("ensurepip")):
        sys.exit(NO_VENV.format(*sys.version_info[:2]))
    for path in [path for path in env.iterdir() if path.name.lower() in VENV_PARTS]:
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink()
    if not succeeds([getattr(sys, "_base_executable", sys.executable), "-m", "venv", str(env)]):
        sys.exit("Could not make {}; the reason is above. Try the course in your home folder.".format(env))


def uv_variables(pip_config):
    # type: (str) -> dict[str, str]
    """The environment for uv, which does not read pip's settings. `pip_config` is what `pip config list` prints."""
    pip = {}
    for section in ("global", "install", ":env:"):  # Later ones win, as in pip.
        for name, value in re.findall("^" + section + r"\.([\w-]+)=(.*)$", pip_config, re.MULTILINE):
            pip[name] = ast.literal_eval(value)

    def places(name):
        # type: (str) -> list[str]
        """pip passes over a local folder that is not there; uv would stop."""
        from urllib.request import url2pathname

        return [
            place
            for place in pip.get(name, "").split()
            if place.startswith(("http:", "https:"))
            or Path(url2pathname(urlsplit(place).path) if place.startswith("file:") else place).exists()
        ]

    no_index = pip.get("no-index", "").lower() in ("1", "true", "yes", "on")
    settings = {
        "UV_INDEX_URL": pip.get("index-url"),
        "UV_EXTRA_INDEX_URL": " ".join(places("extra-index-url")),
        "UV_INDEX_STRATEGY": "unsafe-best-match" if places("extra-index-url") else "",  # uv's name for pip's way
        "UV_FIND_LINKS": ",".join(places("find-links")),
        "UV_OFFLINE": "1" if no_index else "",
        "UV_INSECURE_HOST": " ".join(pip.get("trusted-host", "").split()),
        "UV_SYSTEM_CERTS": "1",
        "UV_COMPILE_BYTECODE": "1",  # Or the first cell of the first lesson would wait for it.
        "UV_LINK_MODE": "copy" if "onedrive" in str(ROOT).lower() else "",  # OneDrive refuses uv's hard links.
        "SSL_CERT_FILE": pip.get("cert") or os.environ.get("REQUESTS_CA_BUNDLE"),
        "SSL_CLIENT_CERT": pip.get("client-cert"),
        "HTTP_PROXY": pip.get("proxy"),
        "HTTPS_PROXY": pip.get("proxy"),
    }
    return dict({name: value for name, value in settings.items() if value}, **os.environ)


def install_packages(env, dev, afresh):
    # type: (Path, bool, bool) -> bool
    python, version = python_in(env), dict(pins())["uv"]
    pip, uv = [python, "-m", "pip"], [python, "-m", "uv"]
    say("[1/2] Fetching the installer, uv")
    if version not in output_of(uv + ["--version"]).split():
        options = ["--quiet", "--disable-pip-version-check", "--retries=1", "--timeout={}".format(NETWORK_SECONDS)]
        if not succeeds(pip + ["install", "--force-reinstall", "--only-binary=uv", "uv==" + version] + options):
            return False
    say("[2/2] Installing the packages, then compiling them. Compiling can take a minute and prints nothing.")
    variables = uv_variables(output_of(pip + ["config", "list"]))
    # The pins include the test packages, so they are a constraint: they fix versions without asking for anything.
    command = uv + ["pip", "install", "--python", python, "--constraints", "requirements.txt"]
    command += ["--editable", ".[dev]" if dev else "."] + (["--reinstall"] if afresh else [])
    if afresh and subprocess.run(command + ["--offline"], cwd=ROOT, env=variables, capture_output=True).returncode == 0:
        return True  # Repaired from uv's cache, with no network.
    return succeeds(command, variables)


def spell_path_in_ascii(env):
    # type: (Path) -> None
    """Older Pythons read .pth files in the system's encoding, and so lose a folder with an accent in its name."""
    for path in env.glob(("Lib" if os.name == "nt" else "lib/*") + "/site-packages/*agent_course*.pth"):
        if not path.read_bytes().isascii():
            path.write_text("import sys; sys.path.append({!a})\n".format(str(ROOT)), encoding="ascii")


def prepare(env, dev):
    # type: (Path, bool) -> None
    """Make the environment match the pins, doing nothing if it already does."""
    if not reason_to_install(read_record(env), inspect(env), dev):
        return
    refuse_anothers_folder(env)
    if not env.is_dir():
        refuse_a_python_too_new()  # Before anything is made. An existing environment has its own Python.
        with contextlib.suppress(OSError):  # A stray file or a dead link; or another start has just made the folder.
            env.unlink()
    env.mkdir(exist_ok=True)
    with only_installer(env):
        record, facts = read_record(env), inspect(env)
        if facts and not record and matches_pins(facts):
            record = finished_record(facts, False)
            write_record(env, record)
        reason = reason_to_install(record, facts, dev)
        if not reason:
            return
        say(reason)
        dev, afresh = dev or bool(record.get("dev")), bool(damage(record, facts))
        write_record(env, {"finished": False, "dev": dev})
        if not facts or not any(output_of([python_in(env), "-m", tool, "--version"]) for tool in ("uv", "pip")):
            make_venv(env)
            record = {}
        elif afresh and env == ROOT / ".venv":
            output_of([facts["base"], "-m", "venv", "--without-pip", str(env)])  # `activate` holds the folder's path.
        if not install_packages(env, dev, afresh):
            if record:
                write_record(env, record)  # A failed download leaves what was installed as good as it was.
            sys.exit(INSTALL_FAILED)
        spell_path_in_ascii(env)  # First, since Python may not even start without it.
        facts = inspect(env)
        if not facts:
            sys.exit("The Python in {} does not start. Move the course to a folder with a plain name.".format(env))
        write_record(env, finished_record(facts, dev))
        say("The course is installed.\n")


def command_for(arguments):
    # type: (list[str]) -> list[str]
    """The arguments for the environment's Python."""
    if arguments[:1] == ["test"]:
        return ["-m", "pytest", "-n", "auto"] + arguments[1:]
    if not arguments or (arguments[0].startswith("-") and arguments[0] not in ("-h", "--help")):
        arguments = ["lab"] + arguments
    return ["-P", "-m", "agent_course"] + arguments


def hand_over(env, arguments):
    # type: (Path, list[str]) -> None
    command = [python_in(env)] + command_for(arguments)
    os.environ["PATH"] = str(Path(command[0]).parent) + os.pathsep + os.environ.get("PATH", "")
    if arguments[:1] == ["test"]:
        os.chdir(ROOT)
    if not WINDOWS:
        os.execv(command[0], command)
    child = subprocess.Popen(command)
    while True:
        with contextlib.suppress(KeyboardInterrupt):  # The child gets Ctrl-C too, and needs time to stop.
            sys.exit(child.wait())


def main(arguments):
    # type: (list[str]) -> None
    if not all((ROOT / name).exists() for name in ("requirements.txt", "pyproject.toml", "agent_course")):
        sys.exit("start.py needs the rest of the course beside it. Clone or unzip the whole folder, and run it there.")
    env = choose_environment()
    try:
        if arguments in (["-h"], ["--help"]) and reason_to_install(read_record(env), inspect(env), False):
            print(__doc__)
            return
        prepare(env, arguments[:1] == ["test"])
    except KeyboardInterrupt:
        say("\nStopped. Run the same command again to finish installing.")
        sys.exit(130)
    except OSError as problem:
        sys.exit(
            "Could not set up {}: {}\nClose any running JupyterLab, and check that you can write to that folder "
            "and that the disk is not full.".format(env, problem)
        )
    hand_over(env, arguments)


if __name__ == "__main__":
    main(sys.argv[1:])
