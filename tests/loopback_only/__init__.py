"""Importing this keeps the process, and every Python that it starts, from the live services."""

import os
from pathlib import Path

from tests.loopback_only import sitecustomize  # noqa: F401

_folders = [str(Path(__file__).parent), *os.environ.get("PYTHONPATH", "").split(os.pathsep)]
os.environ["PYTHONPATH"] = os.pathsep.join(dict.fromkeys(filter(None, _folders)))
# A proxy on this machine would carry a request past the guard.
for _name in [name for name in os.environ if name.lower().endswith("_proxy")]:
    del os.environ[_name]
