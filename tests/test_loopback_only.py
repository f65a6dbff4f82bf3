import socket
import subprocess
import sys

import pytest

from forecaster.config import Sources
from tests.loopback_only.sitecustomize import guarded
from tests.office import Office


def test_the_guard_lets_only_this_machine_through():
    reached = []
    stand_in = guarded(reached.append, lambda host: host)
    for host in ("localhost", "127.0.0.1", b"127.0.0.1", "::1"):
        stand_in(host)
    for host in ("rain.invalid", "localhost.invalid", b"rain.invalid", "192.0.2.1"):
        with pytest.raises(OSError, match="tests may not reach"):
            stand_in(host)
    assert reached == ["localhost", "127.0.0.1", b"127.0.0.1", "::1"]


def test_the_guard_is_in_place_here_and_in_a_child_process():
    script = "import socket; print(socket.getaddrinfo.__name__, socket.socket.connect.__name__)"
    child = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    here = [socket.getaddrinfo.__name__, socket.socket.connect.__name__]
    assert child == here == ["on_loopback_only"] * 2


def test_an_office_has_only_the_sources_that_a_test_names(home, imd):
    office = Office(home)
    office.configure(sources=imd.settings(table=False))
    enabled = {name: source.enabled for name, source in office.config.sources}
    assert enabled == {name: name == "imd_grid" for name in Sources.model_fields}
