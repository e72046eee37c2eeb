"""The one kernel the course runs on."""

from jupyter_client.kernelspec import KernelSpecManager


class CourseKernels(KernelSpecManager):
    """Offers only `python3`, on this interpreter, whatever other kernels the user has installed."""

    def _kernel_dirs_default(self) -> list[str]:
        return []  # With no folder to search, Jupyter falls back on the running interpreter's ipykernel.
