"""What `serve` tells the teacher to give to the class."""

import socket
from ipaddress import ip_address

import psutil

from agent_course.models.local.store import LocalError
from agent_course.text.commands import CHECKOUT, command


def hosts(listening: list[str]) -> list[str]:
    """The addresses at which a student can reach sockets that listen at these, the likeliest first."""
    found = []
    for address in sorted(map(ip_address, listening), key=lambda each: (each.is_loopback, each.version)):
        family = socket.AF_INET if address.version == 4 else socket.AF_INET6
        found += _own_addresses(family) if address.is_unspecified else [str(address)]
    if not found:
        raise LocalError(
            f"This computer has no network address for --ip {listening[0]}. Connect it to the class's network, and "
            "give --ip 0.0.0.0. To use the model on this computer alone, leave out --ip."
        )
    return [f"[{host}]" if ":" in host else host for host in found]


def _own_addresses(family: socket.AddressFamily) -> list[str]:
    """The busiest network comes first, since Docker, WSL and virtual machines add ones that no student is on."""
    states, traffic = psutil.net_if_stats(), psutil.net_io_counters(pernic=True)
    found = [
        (ip_address(each.address), traffic[name].bytes_recv if name in traffic else 0)
        for name, addresses in psutil.net_if_addrs().items()
        for each in addresses
        if each.family == family and name in states and states[name].isup
    ]
    found.sort(key=lambda each: (each[0].is_link_local, -each[1]))
    return [str(ip) for ip, _ in found if not ip.is_loopback and not (ip.version == 6 and ip.is_link_local)]


def invitation(reachable: list[str], port: int, token: str) -> str:
    host, *others = reachable
    address = f"http://{token}@{host}:{port}" if token else f"http://{host}:{port}"
    use = command(f'use local --engine "{address}"', CHECKOUT)  # No path of this computer's is of use to a student.
    lines = [
        "Ready. Ctrl-C stops it.",
        "Students run this in the course's folder:",
        f"    {use}",
        "Or they run this in a cell:",
        f'    from agent_course import use_model; use_model("local", engine="{address}")',
        "An exported agent, or any other program, needs these settings:",
        "    MODEL=openai:local",
        f"    OPENAI_BASE_URL=http://{host}:{port}/v1",
    ]
    if not token:
        return "\n".join([*lines, "Only this computer can connect. For a class on your network, add --ip 0.0.0.0."])
    lines += [
        f"    OPENAI_API_KEY={token}",
        "Give these lines only to your class. To replace the token, add --new-token.",
    ]
    if others:
        lines.append(f"If students cannot reach {host}, use another of this computer's addresses: {', '.join(others)}")
    return "\n".join(lines)
