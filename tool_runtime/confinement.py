"""Have the operating system hold this process, and all that it starts, to one folder.

nono applies Landlock on Linux and Seatbelt on macOS. There is nothing like them on Windows.
"""

import errno
import os
import site
import sys
from pathlib import Path

# What Python needs in order to start, load its libraries, tell the time and draw text. Some exist on one system only.
_SYSTEM = """
    /bin /sbin /lib /lib64 /usr/bin /usr/sbin /usr/lib /usr/lib64 /usr/libexec /usr/local/lib /nix/store
    /usr/share/zoneinfo /usr/share/fonts /usr/share/locale /etc/ld.so.cache /etc/localtime /etc/mime.types
    /etc/ssl/certs /etc/ssl/cert.pem /etc/ssl/openssl.cnf /etc/pki/tls/certs /etc/pki/ca-trust /etc/os-release
    /usr/share/ca-certificates /dev/urandom /dev/random /dev/zero /sys/devices/system/cpu /proc/cpuinfo
    /System/Library /System/Cryptexes /System/Volumes/Preboot /Library/Fonts /private/var/db/dyld
    /private/var/db/timezone /private/etc/apache2/mime.types /opt/homebrew/Cellar /usr/local/Cellar
"""
_KIT = [Path(__file__).resolve().parents[1] / name for name in ("agent_course", "helpers", "tool_runtime")]

# Landlock guards what files hold. It leaves open their modes, owners and dates, and sockets that are files.
_REFUSED = "socket truncate truncate64 io_uring_setup keyctl add_key request_key"
_IGNORED = """
    chmod fchmod fchmodat fchmodat2 chown fchown lchown fchownat utime utimes futimesat utimensat
    setxattr lsetxattr fsetxattr setxattrat removexattr lremovexattr fremovexattr removexattrat
"""  # They report success and do nothing, so that shutil.copy works.
_SIGNALS = "kill tkill tgkill rt_sigqueueinfo rt_tgsigqueueinfo pidfd_send_signal"


class Unconfinable(Exception):
    """The message says why this computer cannot confine a process."""


def why_unconfinable() -> str:
    """Nothing, if `confine` should work here."""
    if sys.platform not in ("linux", "darwin"):
        return "this system has no means to confine a process"
    try:
        import nono_py

        if sys.platform == "linux":
            import pyseccomp  # noqa: F401
    except (ImportError, RuntimeError) as problem:  # pyseccomp needs the system's libseccomp.
        return f"a library is missing ({problem})"
    return "" if nono_py.is_supported() else nono_py.support_info().details


def confine(*folders: Path) -> None:
    """From now on: read Python and the kit, write only in `folders`, and use no network. Call it before any thread."""
    if reason := why_unconfinable():
        raise Unconfinable(reason)
    import nono_py as nono

    rules = nono.CapabilitySet()
    python = [sys.prefix, sys.base_prefix, *site.getsitepackages(), site.getusersitepackages()]
    python += [each for each in sys.path if each.endswith(("site-packages", "dist-packages"))]  # Of a shared base.
    helpers = getattr(sys.modules.get("helpers"), "__path__", [])  # It may be a course folder's own.
    for path in [*map(Path, [*_SYSTEM.split(), *python, *helpers]), *_KIT]:
        if path.exists():
            (rules.allow_path if path.is_dir() else rules.allow_file)(str(path), nono.AccessMode.READ)
    for folder in folders:
        rules.allow_path(str(folder), nono.AccessMode.READ_WRITE)
    rules.allow_file(os.devnull, nono.AccessMode.READ_WRITE)
    rules.block_network()
    try:
        nono.apply(rules)
        if sys.platform == "linux":
            _filter_system_calls(guards_signals=nono.detect_abi().has_scoping)
    except (RuntimeError, OSError) as problem:
        raise Unconfinable(str(problem)) from None


def _filter_system_calls(guards_signals: bool) -> None:
    """Before Linux 6.12, Landlock does not keep signals inside, so none may be sent."""
    import pyseccomp as seccomp

    calls = seccomp.SyscallFilter(seccomp.ALLOW)
    for names, code in [(_REFUSED, errno.EACCES), (_IGNORED, 0), ("" if guards_signals else _SIGNALS, errno.EPERM)]:
        for name in names.split():
            if (number := seccomp.resolve_syscall(seccomp.Arch.NATIVE, name)) >= 0:  # This processor has it.
                calls.add_rule(seccomp.ERRNO(code), number)
    calls.load()


def limit_file_size(most_bytes: int) -> None:
    """A longer write raises OSError, in this process and in those that it starts. Windows has no such limit."""
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_FSIZE, (most_bytes, most_bytes))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
