"""Keeps a Python process from reaching any host but this one, whatever its settings say.

Its folder is put on PYTHONPATH, from where every Python that a test or benchmark starts loads it.
"""

import ipaddress
import socket


def is_loopback(host):
    name = host.decode() if isinstance(host, bytes) else host
    try:
        return not name or name == "localhost" or ipaddress.ip_address(name).is_loopback
    except ValueError:
        return False


def guarded(call, host_in):
    """`call`, refused as the system would refuse it unless its arguments name this machine."""

    def on_loopback_only(*arguments, **options):
        if not is_loopback(host := host_in(*arguments, **options)):
            raise socket.gaierror(socket.EAI_NONAME, f"tests may not reach {host!r}")
        return call(*arguments, **options)

    return on_loopback_only


def _looked_up(host, *_, **__):
    return host


def _connected_to(_, address):
    return address[0] if isinstance(address, tuple) else None


socket.getaddrinfo = guarded(socket.getaddrinfo, _looked_up)
socket.socket.connect = guarded(socket.socket.connect, _connected_to)
socket.socket.connect_ex = guarded(socket.socket.connect_ex, _connected_to)
