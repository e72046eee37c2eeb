"""Start one student's JupyterLab on their own copy of the course. The hub runs this under the student's account."""

import os
import subprocess
import sys
from pathlib import Path

from jupyterhub.singleuser import main as serve

from agent_course.workspace.course import FIRST_LESSON
from agent_course.workspace.lab import lab_arguments

CLOSED_KERNEL_SECONDS = 30 * 60  # Closing a notebook leaves its kernel running, and holding memory.
# The options of `agent-course lab` that hold here too. The address and the sign-in are the hub's business.
SHARED_OPTIONS = ("--LabApp.", "--MappingKernelManager.", "--ServerApp.root_dir=", "--ServerApp.kernel_spec_manager_")
SHARED_OPTIONS += ("--ServerApp.terminado_settings=", "--ServerApp.tornado_settings=")


def main() -> None:
    os.umask(0o077)  # Whatever the student saves is closed to other accounts.
    course = Path.home() / "agent-course"
    course.mkdir(exist_ok=True)
    course.chmod(0o700)
    copied = subprocess.run([sys.executable, "-P", "-m", "agent_course", "init", course], stdout=subprocess.DEVNULL)
    # A student whose disk is full must still get in, to make room.
    if copied.returncode and not (course / FIRST_LESSON).is_file():
        sys.exit(f"Could not copy the course to {course}; the reason is above.")
    os.chdir(course)
    options = [option for option in lab_arguments(course, []) if option.startswith(SHARED_OPTIONS)]
    sys.argv[1:1] = [*options, f"--MappingKernelManager.cull_idle_timeout={CLOSED_KERNEL_SECONDS}"]
    os.environ.setdefault("JUPYTERHUB_DEFAULT_URL", f"/lab/tree/{FIRST_LESSON}")
    serve()


if __name__ == "__main__":
    main()
