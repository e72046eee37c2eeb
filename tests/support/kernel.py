"""A real kernel, to run cells in any order and to interrupt them."""

import time
from contextlib import contextmanager

from jupyter_client.manager import KernelManager

from agent_course.workspace.kernel import CourseKernels


@contextmanager
def kernel():
    """Yields `run(code, interrupt_after=None)`, which returns the lines of the cell's error, and of what follows it.

    With `interrupt_after`, Interrupt is pressed a second after the cell has printed that text.
    """
    manager = KernelManager(kernel_name="python3", kernel_spec_manager=CourseKernels())
    manager.start_kernel()
    client = manager.blocking_client()
    client.start_channels()

    def run(code, interrupt_after=None):
        lines = []

        def on_output(message):
            nonlocal interrupt_after
            if lines and message["msg_type"] == "display_data":
                lines.append(message["content"]["data"].get("text/plain", ""))
            lines.extend(message["content"].get("traceback", []))
            if interrupt_after and interrupt_after in message["content"].get("text", ""):
                interrupt_after = None
                time.sleep(1)
                manager.interrupt_kernel()

        client.execute_interactive(code, output_hook=on_output, timeout=180, stop_on_error=False)
        return "\n".join(lines).splitlines()

    try:
        client.wait_for_ready(120)
        yield run
    finally:
        client.stop_channels()
        manager.shutdown_kernel()
