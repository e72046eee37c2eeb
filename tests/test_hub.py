"""A real JupyterHub on loopback, started from hub/jupyterhub_config.py. Add -s to see its memory use."""

import importlib.util
import json
import os
import runpy
import secrets
import shutil
import socket
import stat
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path
from statistics import mean
from urllib.parse import urlsplit

import psutil
import pytest
import requests
import websocket
from traitlets.config import Config

from tests.support.ollama import CACHE, listening
from tests.support.processes import running

CONFIG = Path(__file__).parents[1] / "hub" / "jupyterhub_config.py"
LESSON = "notebooks/00_start_here.ipynb"
STUDENTS = ["ana", "bruno", "chen", "dara", "emil"]  # Fictional.
UNLISTED = "fabio"  # Has an account and a password, but is not in the class.
HUB_KEY = "sk-made-up-for-the-hub-test"
PATH = os.pathsep.join([str(CACHE.parent / "proxy" / "bin"), os.environ["PATH"]])
WAIT_SECONDS = 240

# The shipped file, with the system's accounts replaced: each is the account running the test, with a home in the
# temporary folder and a password in a dictionary. The authenticator and the spawner are the shipped ones.
TEST_CONFIG = """
import os, pwd
import pamela

load_subconfig({config!r})

def authenticate(name, password, **options):
    if {passwords!r}.get(name) != password:
        raise pamela.PAMError()

pamela.authenticate = authenticate
pamela.check_account = lambda name, **options: None
pwd.getpwnam = lambda name: pwd.struct_passwd((name, "x", os.getuid(), os.getgid(), "", {homes!r} + name, "/bin/sh"))
os.getgrouplist = lambda name, group: os.getgroups()

c.JupyterHub.port, c.JupyterHub.hub_port = {ports[0]}, {ports[1]}
c.ConfigurableHTTPProxy.api_url = "http://127.0.0.1:{ports[2]}"
c.Spawner.environment.update({contained!r})
c.Spawner.args = ["--allow-root"]  # Containers often have no other user.
"""


def wait_until(ready, explain):
    deadline = time.monotonic() + WAIT_SECONDS
    while not ready():
        assert time.monotonic() < deadline, explain()
        time.sleep(0.5)


class Hub:
    def __init__(self, folder):
        self.folder = folder
        self.passwords = {name: secrets.token_hex(8) for name in [*STUDENTS, UNLISTED]}
        self.process = None
        for name in self.passwords:
            (folder / "homes" / name).mkdir(parents=True)

    def course(self, name):
        return self.folder / "homes" / name / "agent-course"

    def log(self):
        return (self.folder / "hub.log").read_text(encoding="utf-8", errors="replace")[-6000:]

    def start(self, students):
        with ExitStack() as held:
            ports = [held.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(3)]
        self.url = f"http://127.0.0.1:{ports[0]}"
        contained = {"TMPDIR": str(self.folder), "PYTHONDONTWRITEBYTECODE": "1", "COURSE_ENV_FILE": ""}
        config = TEST_CONFIG.format(
            config=str(CONFIG),
            passwords=self.passwords,
            homes=f"{self.folder}/homes/",
            ports=ports,
            contained=contained,
        )
        (self.folder / "jupyterhub_config.py").write_text(config, encoding="utf-8")
        (self.folder / "students.txt").write_text("\n".join(students), encoding="utf-8")
        env = {"PATH": PATH, "HOME": str(self.folder), "OPENAI_API_KEY": HUB_KEY, **contained}
        with (self.folder / "hub.log").open("wb") as log:
            command = [sys.executable, "-m", "jupyterhub"]
            self.process = psutil.Popen(command, cwd=self.folder, env=env, stdout=log, stderr=log)

        def ready():
            assert self.process.poll() is None, self.log()
            return listening(self.url) and Browser(self).get("/hub/login").ok

        wait_until(ready, self.log)

    def processes(self):
        return [self.process, *self.process.children(recursive=True)]

    def stop(self):
        """Stop the hub as a service manager would. Returns the processes that outlived it, and ends them."""
        if not self.process or self.process.poll() is not None:
            return []
        started = self.processes()
        self.process.terminate()
        deadline = time.monotonic() + WAIT_SECONDS
        while (left := [each for each in started if running(each)]) and time.monotonic() < deadline:
            time.sleep(0.25)
        for each in left:
            each.kill()
        self.process.wait()
        return left


class Browser(requests.Session):
    """One person's cookies. Like a browser, it has no API token."""

    def __init__(self, hub, name=""):
        super().__init__()
        self.hub, self.name, self.trust_env = hub, name, False

    def request(self, method, path, **options):
        return super().request(method, self.hub.url + path, timeout=WAIT_SECONDS, **options)

    def sign_in(self, password=None):
        self.get("/hub/login")
        password = self.hub.passwords[self.name] if password is None else password
        form = {"username": self.name, "password": password, "_xsrf": self.cookies.get("_xsrf", path="/hub/")}
        return self.post("/hub/login", data=form)

    def arrive(self):
        """Sign in, and follow the hub to wherever it leads."""
        self.page = self.sign_in()

        def arrived():
            assert self.page.ok, self.hub.log()
            if not urlsplit(self.page.url).path.startswith("/user/"):
                self.page = self.get(f"/hub/spawn-pending/{self.name}")
                return False
            return True

        wait_until(arrived, self.hub.log)
        self.xsrf = self.cookies.get("_xsrf", path=f"/user/{self.name}/")
        return self

    def api(self, method, path, body=None, owner=None):
        url = f"/user/{owner or self.name}/api/{path}"
        return self.request(method, url, json=body, headers={"X-XSRFToken": self.xsrf}, allow_redirects=False)

    def open_lesson(self):
        self.notebook = self.api("GET", f"contents/{LESSON}").json()["content"]
        kernel = {"name": self.notebook["metadata"]["kernelspec"]["name"]}
        session = self.api("POST", "sessions", {"path": LESSON, "type": "notebook", "kernel": kernel})
        assert session.ok, self.hub.log()
        self.kernel = session.json()["kernel"]["id"]

    def connect(self, owner):
        path = f"/user/{owner.name}/api/kernels/{owner.kernel}/channels?_xsrf={self.xsrf}"
        cookie = self.prepare_request(requests.Request("GET", self.hub.url + path)).headers.get("Cookie")
        address = urlsplit(self.hub.url)
        direct = socket.create_connection((address.hostname, address.port), timeout=WAIT_SECONDS)
        url = f"ws://{address.netloc}{path}"
        return closing(websocket.create_connection(url, cookie=cookie, socket=direct, redirect_limit=0))

    def run(self, *cells):
        """Each cell's output as text. An error in any cell fails the test."""
        with self.connect(self) as channel:
            return [execute(channel, cell) for cell in cells]


def execute(channel, code):
    header = {"msg_id": secrets.token_hex(8), "msg_type": "execute_request", "session": "test", "version": "5.3"}
    request = {"channel": "shell", "header": header, "parent_header": {}, "metadata": {}}
    channel.send(json.dumps({**request, "content": {"code": code, "silent": False, "allow_stdin": False}}))
    output = ""
    while True:
        message = json.loads(channel.recv())
        if message["parent_header"].get("msg_id") != header["msg_id"] or message["channel"] != "iopub":
            continue
        content = message["content"]
        assert message["msg_type"] != "error", content
        output += content.get("text", "") + content.get("data", {}).get("text/plain", "")
        if content.get("execution_state") == "idle":
            return output


@pytest.fixture(scope="module")
def hub(tmp_path_factory):
    proxy = shutil.which("configurable-http-proxy", path=PATH)
    if not (sys.platform == "linux" and importlib.util.find_spec("jupyterhub") and proxy):
        give_up = pytest.fail if os.environ.get("REQUIRE_HUB") else pytest.skip
        give_up("This needs Linux, the hub extra and configurable-http-proxy. .ci/run installs the last two.")
    hub = Hub(tmp_path_factory.mktemp("hub"))
    try:
        hub.start(STUDENTS)
        yield hub
    finally:
        hub.stop()


@pytest.fixture(scope="module")
def students(hub):
    """Five students, who have signed in and run lesson 00 at the same time."""
    together = threading.Barrier(len(STUDENTS), timeout=WAIT_SECONDS)

    def attend(name):
        student = Browser(hub, name)
        try:
            student.arrive().open_lesson()
        finally:
            together.wait()
        cells = [cell["source"] for cell in student.notebook["cells"] if cell["cell_type"] == "code"]
        student.output = "\n".join(student.run(*cells))
        return student

    with ThreadPoolExecutor(len(STUDENTS)) as pool:
        return list(pool.map(attend, STUDENTS))


@pytest.mark.slow
class TestAClassOfFive:
    def test_each_lands_on_the_first_lesson_and_runs_it(self, students):
        for student in students:
            assert urlsplit(student.page.url).path == f"/user/{student.name}/lab/tree/{LESSON}"
            assert notification_defaults(student)["fetchNews"] == "false"  # The course's settings apply.
            assert "Model: a recording of SmolLM3-3B" in student.output
            assert f"1234 * 5678 = {1234 * 5678}" in student.output
            assert "Exercise 00.3: not done yet" in student.output

    def test_each_has_a_server_and_a_kernel_of_their_own(self, hub, students):
        kernels = [psutil.Process(int(student.run("import os; os.getpid()")[0])) for student in students]
        servers = [kernel.parent() for kernel in kernels]
        assert len(set(kernels)) == len(set(servers)) == len(STUDENTS)
        assert {server.ppid() for server in servers} == {hub.process.pid}
        proxy = [each for each in hub.process.children() if each not in servers]
        for name, group in {"server": servers, "kernel": kernels, "hub": [hub.process], "proxy": proxy}.items():
            sizes = [each.memory_full_info() for each in group]
            resident, unshared = mean(size.rss for size in sizes) / 1e6, mean(size.uss for size in sizes) / 1e6
            seconds = mean(sum(each.cpu_times()[:4]) for each in group)
            print(f"\n{name}: {resident:.0f} MB resident, {unshared:.0f} MB unshared, {seconds:.1f} s of CPU", end="")

    def test_their_copies_are_separate_and_closed_to_other_accounts(self, hub, students):
        for student in students:
            student.run(f"import pathlib; pathlib.Path('{student.name}.txt').write_text('mine')")
        for student in students:
            listed = student.api("GET", "contents/notebooks").json()["content"]
            assert [each["name"] for each in listed if each["name"].endswith(".txt")] == [f"{student.name}.txt"]
            course = hub.course(student.name)
            assert stat.S_IMODE(course.stat().st_mode) == 0o700
            assert stat.S_IMODE((course / "notebooks" / f"{student.name}.txt").stat().st_mode) == 0o600
        assert len({(hub.course(name) / LESSON).stat().st_ino for name in STUDENTS}) == len(STUDENTS)

    def test_the_hubs_key_is_not_passed_on_but_what_is_passed_on_can_be_read(self, hub, students):
        [variables] = students[0].run("import os; print(dict(os.environ))")
        assert hub.process.environ()["OPENAI_API_KEY"] == HUB_KEY
        assert HUB_KEY not in variables
        assert "COURSE_ENV_FILE" in variables

    def test_everything_listens_on_loopback_only(self, hub, students):
        sockets = [each for process in hub.processes() for each in process.net_connections()]
        assert {each.laddr.ip for each in sockets if each.status == psutil.CONN_LISTEN} == {"127.0.0.1"}

    def test_nobody_gets_in_without_signing_in(self, hub, students):
        visitor = Browser(hub)
        for path in ["/", "/hub/spawn/ana", "/user/ana/lab", f"/user/ana/files/{LESSON}"]:
            assert urlsplit(visitor.get(path).url).path == "/hub/login"
        for path in ["/hub/api/users", f"/user/ana/api/contents/{LESSON}", "/user/ana/api/kernels"]:
            assert visitor.get(path).status_code == 403

    def test_a_wrong_password_or_an_unlisted_account_is_refused(self, hub):
        for name, password in [("ana", "wrong"), ("ana", ""), ("ana", hub.passwords["bruno"]), (UNLISTED, None)]:
            visitor = Browser(hub, name)
            reply = visitor.sign_in(password)
            assert reply.status_code == 403 and "Invalid username or password" in reply.text
            assert urlsplit(visitor.get("/hub/home").url).path == "/hub/login"

    def test_one_student_cannot_reach_anothers_server(self, students):
        ana, bruno = students[:2]
        page = bruno.get("/user/ana/lab")
        assert page.status_code in (403, 404) and urlsplit(page.url).path.startswith("/hub/")
        assert ana.api("GET", f"contents/{LESSON}").status_code == 200
        assert bruno.api("GET", f"contents/{LESSON}", owner="ana").status_code == 403
        with pytest.raises(websocket.WebSocketBadStatusException, match="403"):
            bruno.connect(ana)

    def test_a_restart_ends_every_process_keeps_work_and_follows_the_list(self, hub, students):
        """Last, as it ends the others' servers."""
        ana = students[0]
        ana.notebook["cells"][0]["source"] = "My own notes"
        assert ana.api("PUT", f"contents/{LESSON}", {"type": "notebook", "content": ana.notebook}).ok
        assert len(hub.processes()) >= 2 + 2 * len(STUDENTS)
        assert hub.stop() == [], hub.log()

        hub.start(["ana"])
        assert Browser(hub, "bruno").sign_in().status_code == 403
        notebook = Browser(hub, "ana").arrive().api("GET", f"contents/{LESSON}").json()["content"]
        assert notebook["cells"][0]["source"] == "My own notes"


def notification_defaults(student):
    path = f"/user/{student.name}/lab/api/settings/@jupyterlab/apputils-extension:notification"
    properties = student.get(path, headers={"X-XSRFToken": student.xsrf}).json()["schema"]["properties"]
    return {name: value.get("default") for name, value in properties.items()}


def load_config(folder, monkeypatch, class_list):
    monkeypatch.chdir(folder)
    if class_list is not None:
        (folder / "students.txt").write_bytes(class_list)
    return runpy.run_path(str(CONFIG), {"get_config": Config})["c"]


def test_the_class_list_may_come_from_notepad_and_hold_comments(tmp_path, monkeypatch):
    config = load_config(tmp_path, monkeypatch, b"\xef\xbb\xbfana\r\n\r\n# Group B\r\n b.silva-2 # joined late\r\n")
    assert config.Authenticator.allowed_users == {"ana", "b.silva-2"}


@pytest.mark.parametrize(
    ("class_list", "cause"),
    [
        (None, "Cannot read"),
        ("ana\nAna".encode("utf-16"), "Line 2"),
        (b"# nobody yet\n", "names nobody"),
        (b"ana\nbruno,chen", "Line 2"),
        (b"ana silva", "Line 1"),
        (b"Ana", "lower case"),
    ],
)
def test_a_faulty_class_list_stops_the_hub_with_the_cause(tmp_path, monkeypatch, class_list, cause):
    with pytest.raises(SystemExit, match=f"{cause}.*one to a line"):
        load_config(tmp_path, monkeypatch, class_list)


def test_students_share_one_engine_which_the_hub_runs_once_it_has_a_local_model(tmp_path, monkeypatch):
    without = load_config(tmp_path, monkeypatch, b"ana")
    assert "services" not in without.JupyterHub
    os.environ["COURSE_MODEL"] = "local:ours.gguf"
    config = load_config(tmp_path, monkeypatch, b"ana")
    [service] = config.JupyterHub.services
    assert service["command"][-3:] == ["serve", "local:ours.gguf", "--port=11435"]
    for each in (without, config):
        assert each.Spawner.environment["COURSE_ENGINE_URL"] == "http://127.0.0.1:11435"

    os.environ["COURSE_ENGINE_URL"] = with_token = f"http://sk-class-{'0a' * 12}@127.0.0.1:99"
    elsewhere = load_config(tmp_path, monkeypatch, b"ana")
    assert "services" not in elsewhere.JupyterHub
    assert elsewhere.Spawner.environment["COURSE_ENGINE_URL"] == with_token
