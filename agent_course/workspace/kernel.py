"""The one kernel the course runs on."""

import subprocess
import sys
from pathlib import Path
from typing import Any

from jupyter_client.connect import KernelConnectionInfo
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.provisioning import LocalProvisioner

GUARD = [sys.executable, "-P", str(Path(__file__).with_name("_guard.py"))]


class CourseKernels(KernelSpecManager):
    """Offers only `python3`, on this interpreter, whatever other kernels the user has installed."""

    def _kernel_dirs_default(self) -> list[str]:
        return []  # With no folder to search, Jupyter falls back on the running interpreter's ipykernel.


class GuardedProvisioner(LocalProvisioner):
    """Starts the kernel under `_guard.py`, so that nothing that it starts outlives it, or this process."""

    async def launch_kernel(self, cmd: list[str], **kwargs: Any) -> KernelConnectionInfo:
        # Windows ends every process of a console that is closed, so the guard gets a hidden one of its own.
        options = {"stdin": subprocess.PIPE, "creationflags": getattr(subprocess, "CREATE_NO_WINDOW", 0)}
        return await super().launch_kernel([*GUARD, *cmd], **kwargs | options)

    async def terminate(self, restart: bool = False) -> None:
        """Have the guard do it. Killing the guard would leave the others running."""
        process: Any = self.process
        if process:
            process.stdin.close()

    kill = terminate
