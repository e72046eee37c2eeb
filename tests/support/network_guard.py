"""Refuse every Python socket connection and name look-up that is not loopback."""

import ipaddress
import sys

_attempts = []


def install():
    sys.addaudithook(check)


def take_attempts():
    """The hosts refused since the last call."""
    taken = _attempts[:]
    _attempts.clear()
    return taken


def check(event, args):
    if event in ("socket.connect", "socket.sendto", "socket.sendmsg") and isinstance(args[1], tuple):
        host = args[1][0]
    elif event in ("socket.getaddrinfo", "socket.gethostbyname", "socket.gethostbyaddr"):
        host = args[0]
    elif event == "socket.getnameinfo":
        host = args[0][0]
    else:
        return
    host = host.decode() if isinstance(host, bytes) else host
    if not _is_loopback(host):
        _attempts.append(host)
        raise OSError(f"Tests may reach only loopback, not {host}")


def _is_loopback(host):
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host in (None, "", "localhost")
