"""A stand-in for cron: it starts `forecaster run --when-due`, which decides what is owed."""

import logging
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from dataclasses import replace
from datetime import datetime

from apscheduler.schedulers.background import BackgroundScheduler
from apscheduler.triggers.combining import OrTrigger
from apscheduler.triggers.cron import CronTrigger

from forecaster.config import Schedule, load_config
from forecaster.daily.desk import Desk
from forecaster.daily.pipeline import report_failure
from forecaster.errors import ExitStatus, ForecasterError
from forecaster.home import Home
from forecaster.rain.days import IST

RETRY_MINUTES = "0,30"
RUN_LIMIT_SECONDS = 25 * 60
# Docker allows 10 s between SIGTERM and SIGKILL. A run that is cut short loses nothing.
STOP_GRACE_SECONDS = 5

log = logging.getLogger(__name__)


def trigger(schedule: Schedule) -> OrTrigger:
    """The set time, the deadline, and every half hour for retries. Triggers need their own zone."""
    moments = (schedule.at, schedule.deadline)
    return OrTrigger(
        [
            CronTrigger(minute=RETRY_MINUTES, timezone=IST),
            *(
                CronTrigger(hour=each.hour, minute=each.minute, second=each.second, timezone=IST)
                for each in moments
            ),
        ]
    )


def serve(desk: Desk) -> None:
    """Run until SIGTERM or SIGINT, starting at once in case today's run was missed."""
    stopping = threading.Event()
    for stop_signal in (signal.SIGTERM, signal.SIGINT):
        signal.signal(stop_signal, lambda *_: stopping.set())
    times = desk.config.schedule
    log.info(
        "Forecasting daily at %s IST, or by %s if readings are late.", times.at, times.deadline
    )
    scheduler = BackgroundScheduler(timezone=IST)
    scheduler.add_job(
        run_child,
        trigger(times),
        args=[desk, stopping],
        next_run_time=desk.clock(),
        misfire_grace_time=None,
    )
    scheduler.start()
    stopping.wait()
    scheduler.shutdown()
    log.info("Stopped.")


def run_child(desk: Desk, stopping: threading.Event) -> None:
    """A process of its own frees a run's memory and locks, and contains a native crash."""
    command = [
        sys.executable,
        "-P",
        "-m",
        "forecaster",
        "--home",
        str(desk.home.root),
        "run",
        "--when-due",
    ]
    started_at = desk.clock()
    try:
        load_config(desk.home.config_file)
    except (ForecasterError, OSError) as error:
        # The settings that we started with may now be the only ones that can reach the operator.
        _fail(desk, str(error), started_at)
        return
    with subprocess.Popen(command) as child:
        _watch(child, desk.home, stopping)
        has_hung = child.poll() is None
        child.kill()
    # A run that ends by itself has already told the operator of any trouble.
    if child.returncode not in set(ExitStatus) and not stopping.is_set():
        reason = (
            f"The run was stopped after {RUN_LIMIT_SECONDS // 60} minutes without progress."
            if has_hung
            else f"The run died with status {child.returncode}, perhaps for lack of memory."
        )
        _fail(desk, reason, started_at)


def _watch(child: subprocess.Popen[bytes], home: Home, stopping: threading.Event) -> None:
    """Return once the run ends or must be ended. Each message that it sends renews its time."""
    give_up_at, progress = time.monotonic() + RUN_LIMIT_SECONDS, _ledger_stamp(home)
    while child.poll() is None and time.monotonic() < give_up_at:
        if stopping.is_set():
            give_up_at = min(give_up_at, time.monotonic() + STOP_GRACE_SECONDS)
        elif (stamp := _ledger_stamp(home)) != progress:
            give_up_at, progress = time.monotonic() + RUN_LIMIT_SECONDS, stamp
        time.sleep(0.2)


def _ledger_stamp(home: Home) -> int | None:
    with suppress(OSError):
        return home.ledger.stat().st_mtime_ns
    return None


def _fail(desk: Desk, reason: str, started_at: datetime) -> None:
    log.error(reason)
    # A copy of the desk has a new mailer, without an expired token or an earlier timeout.
    report_failure(replace(desk), [reason], started_at=started_at)
