"""Real kernels, forked from a process that has already imported LangChain, which is most of a lesson's time."""

import multiprocessing
import os
import runpy
import signal
import sys
import time
from contextlib import nullcontext
from types import SimpleNamespace
from unittest.mock import patch

PRELOADED = ["ipykernel.kernelapp", "ipykernel.debugger", "pandas", "langchain.agents", "langchain_classic.agents"]
PRELOADED += ["langchain_openai", "openai.resources", "langchain_community.agent_toolkits.load_tools"]
PRELOADED += ["mcp.types"]  # Not matplotlib: it chooses how to draw as it is imported.


def warm_kernels():
    """While this is entered, Jupyter starts its kernels so. Only Linux forks safely."""
    launch = "jupyter_client.provisioning.local_provisioner.launch_kernel"
    return patch(launch, _Forked) if sys.platform == "linux" else nullcontext()


class _Forked:
    """As much of Popen as Jupyter uses."""

    stdout = stderr = None

    def __init__(self, command, env, cwd, **_):
        context = multiprocessing.get_context("forkserver")
        context.set_forkserver_preload(PRELOADED)
        self._process = context.Process(target=_kernel, args=(command[command.index("-f") :], dict(env), cwd))
        self._process.start()
        self.pid, self.stdin = self._process.pid, SimpleNamespace(close=self._process.kill)  # As the guard would.
        while os.getpgid(self.pid) != self.pid:  # Jupyter signals the whole group, which must not be the tests'.
            time.sleep(0.01)

    def poll(self):
        return self._process.exitcode

    def wait(self):
        self._process.join()
        return self.poll()


def _kernel(arguments, env, cwd):
    os.setsid()
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    for stream in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
    runpy.run_path(f"{env['PYTHONPATH']}/sitecustomize.py")
    sys.argv[1:] = arguments
    runpy.run_module("ipykernel_launcher", run_name="__main__")
