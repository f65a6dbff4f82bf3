"""Carrying out a plan of guidance: today's beside the readings, or the past's from the archives."""

import asyncio
import time
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from threading import Thread

from forecaster.home import Home
from forecaster.intake.feeds.fetch_plan import LOCK_WAIT_SECONDS
from forecaster.intake.feeds.http import Client
from forecaster.intake.feeds.requests import FetchError, NotFoundError, failure_of
from forecaster.intake.guidance.mirrors import MirrorSet
from forecaster.intake.guidance.plan import Wanted
from forecaster.intake.guidance.recording import record_fetched_runs
from forecaster.rain.guidance import GuidanceRun, model_title
from forecaster.store.warehouse import open_warehouse

# With the time to store it, under three minutes.
BUDGET_SECONDS = 170
# A model is left alone once this many of its runs in a row were faulty, not merely absent.
MAX_FAULTY_RUNS = 3


@dataclass
class Outcome:
    wanted: Wanted
    run: GuidanceRun | None = None
    faults: list[FetchError] = field(default_factory=list)
    """Why each newer run could not be fetched."""
    is_finished: bool = False

    @property
    def real_faults(self) -> list[FetchError]:
        """A run that is not there may only be late."""
        return [fault for fault in self.faults if not isinstance(fault, NotFoundError)]


@dataclass
class BackfillSummary:
    stored: Counter[str] = field(default_factory=Counter)
    absent: Counter[str] = field(default_factory=Counter)
    left: Counter[str] = field(default_factory=Counter)
    """Days by model: with a new run, with none in any archive, and not asked for."""
    problems: list[str] = field(default_factory=list)


class BackgroundFetch:
    """Downloads on a thread of its own from the moment that it is made. It stores nothing."""

    def __init__(self, plan: Sequence[Wanted]) -> None:
        self._outcomes = [Outcome(wanted) for wanted in plan]
        self._stop_at = time.monotonic() + BUDGET_SECONDS
        # Not even a name server that hangs may keep the run, or the process, from ending.
        self._thread = Thread(target=lambda: asyncio.run(self._download()), daemon=True)
        self._thread.start()

    def finish(self) -> list[Outcome]:
        """As they stand when all is done, or the time is up."""
        self._thread.join(self._stop_at - time.monotonic())
        return [replace(outcome) for outcome in self._outcomes]

    async def _download(self) -> None:
        client = Client()
        with suppress(TimeoutError):
            async with asyncio.timeout(self._stop_at - time.monotonic()):
                await asyncio.gather(
                    *(
                        _fetch_best_run(_mirrors(client, each.wanted), each)
                        for each in self._outcomes
                    )
                )
        await client.close()


def backfill(home: Home, plan: Iterable[Wanted], *, now: datetime) -> BackfillSummary:
    """Each run is stored as it comes, so a broken backfill resumes."""
    summary, client = BackfillSummary(), Client()
    mirrors: dict[str, MirrorSet] = {}
    faulty_runs: Counter[str] = Counter()
    with asyncio.Runner() as runner:
        for wanted in plan:
            model, outcome = wanted.product.model, Outcome(wanted)
            if faulty_runs[model] >= 2 * MAX_FAULTY_RUNS:
                summary.left[model] += 1
                continue
            runner.run(
                _fetch_best_run(mirrors.setdefault(model, _mirrors(client, wanted)), outcome)
            )
            faulty_runs[model] = 0 if outcome.run else faulty_runs[model] + len(outcome.real_faults)
            summary.problems += [f"{model_title(model)}: {f}" for f in outcome.real_faults[:1]]
            if outcome.run:
                with open_warehouse(home, wait_seconds=LOCK_WAIT_SECONDS) as db:
                    record_fetched_runs(db, [outcome.run], now=now)
                summary.stored[model] += 1
            elif not (outcome.real_faults or wanted.held_at):
                summary.absent[model] += 1
        runner.run(client.close())
    return summary


def _mirrors(client: Client, wanted: Wanted) -> MirrorSet:
    return MirrorSet(client, wanted.product, list(wanted.roots))


async def _fetch_best_run(mirrors: MirrorSet, outcome: Outcome) -> None:
    """Try the mirrors in turn, then the run before."""
    for run_at in outcome.wanted.starts:
        try:
            outcome.run = await mirrors.download(run_at)
        except Exception as error:
            outcome.faults.append(failure_of(f"the run of {run_at:%Y-%m-%d %H} UTC", error))
        if outcome.run or len(outcome.real_faults) >= MAX_FAULTY_RUNS:
            break
    outcome.is_finished = True
