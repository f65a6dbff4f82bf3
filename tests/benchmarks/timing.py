"""The cost of a whole process."""

import subprocess
import sys
from dataclasses import dataclass

from tests import loopback_only  # noqa: F401

# A child's peak memory is never below its parent's, so a small process starts the command.
LAUNCHER = """
import resource, subprocess, sys, time
started_at = time.perf_counter()
status = subprocess.run(sys.argv[1:], stdout=sys.stderr).returncode
seconds = time.perf_counter() - started_at
print(seconds, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)
sys.exit(status)
"""


@dataclass(frozen=True, order=True)
class Cost:
    seconds: float
    megabytes: float
    """The peak of the largest process."""

    def __str__(self):
        return f"{self.seconds:.2f} s, {self.megabytes:.0f} MB"


def cost_of(command):
    result = subprocess.run(
        [sys.executable, "-c", LAUNCHER, *map(str, command)], capture_output=True, text=True
    )
    assert result.returncode in (0, 3), result.stderr
    return Cost(*map(float, result.stdout.split()))
