"""Downloading a model's run, step by step, by index and byte range from whichever mirror has it."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from typing import TypeVar
from urllib.parse import urlsplit

from forecaster.errors import ForecasterError
from forecaster.intake.feeds.http import Client, with_retries
from forecaster.intake.feeds.requests import (
    DeadlineError,
    FetchError,
    NotFoundError,
    Request,
    TransientFetchError,
    failure_of,
)
from forecaster.intake.guidance.accumulations import Accumulation, rain_days
from forecaster.intake.guidance.grib import read_grib
from forecaster.intake.guidance.products import Product, Step
from forecaster.rain.days import LEAD_DAYS
from forecaster.rain.guidance import GuidanceRun

Result = TypeVar("Result")

INDEX_SECONDS = 15
MESSAGE_SECONDS = 60
SIXTH_DAY_SECONDS = 20
# The longest Retry-After that is waited out, when no other mirror will serve.
MAX_WAIT_SECONDS = 60
# An index is 40 kB and a message 1 MB.
MAX_INDEX_BYTES = 5 * 10**6
MAX_MESSAGE_BYTES = 20 * 10**6
# For each model. More would share a slow line so thinly that none met its deadline.
STEPS_AT_ONCE = 3


@dataclass
class MirrorSet:
    """One model's mirrors. The one that last served is asked first."""

    client: Client
    product: Product
    roots: list[str]
    _located: dict[tuple[str, Step], Request] = field(default_factory=dict)

    async def download(self, run_at: datetime) -> GuidanceRun:
        """Raises NotFoundError if no mirror has all of it, and FetchError for any other fault.

        A sixth day is taken if it is there, so that the run can stand in for tomorrow's.
        """
        self._located.clear()
        reaches = (self.product.steps(run_at, days) for days in reversed(LEAD_DAYS))
        needed = next(filter(None, reaches))
        further = self.product.steps(run_at, len(LEAD_DAYS) + 1) or []
        steps = await self._read_all(needed)
        with suppress(FetchError, TimeoutError):
            async with asyncio.timeout(SIXTH_DAY_SECONDS):
                steps += await self._read_all([step for step in further if step not in needed])
        try:
            run = rain_days(self.product.model, steps)
        except ForecasterError as error:
            raise FetchError(str(error)) from None
        if run is None:
            raise FetchError(f"the run of {run_at:%Y-%m-%d %H} UTC is blank over the state.")
        return run

    async def _read_all(self, steps: Sequence[Step]) -> list[Accumulation]:
        """The last step is the last to appear, and no data is fetched until all are indexed."""
        await self._for_each(steps[-1:], self._locate)
        await self._for_each(steps[:-1], self._locate)
        return await self._for_each(steps, self._read)

    async def _for_each(
        self, steps: Sequence[Step], action: Callable[[str, Step], Awaitable[Result]]
    ) -> list[Result]:
        turns = asyncio.Semaphore(STEPS_AT_ONCE)

        async def in_turn(step: Step) -> Result:
            async with turns:
                return await self._from_any(step, action)

        try:
            async with asyncio.TaskGroup() as group:
                tasks = [group.create_task(in_turn(step)) for step in steps]
        except ExceptionGroup as failures:
            raise failures.exceptions[0] from None
        return [task.result() for task in tasks]

    async def _from_any(
        self, step: Step, action: Callable[[str, Step], Awaitable[Result]]
    ) -> Result:
        """Try each mirror in turn, and then again those whose faults were transient."""
        faults: dict[str, FetchError] = {}

        async def try_each_mirror() -> Result:
            for root in [root for root in self.roots if _is_worth_asking(faults.get(root))]:
                try:
                    result = await action(root, step)
                except FetchError as fault:
                    faults[root] = fault
                else:
                    self.roots.sort(key=root.__ne__)
                    return result
            raise min(faults.values(), key=_retry_order)

        return await with_retries(try_each_mirror, max_wait_seconds=MAX_WAIT_SECONDS)

    async def _locate(self, root: str, step: Step) -> Request:
        """The request for a step's message. Offsets are taken only from the same mirror."""
        if (root, step) not in self._located:
            *unsure, last = self.product.paths(step)
            for paths in unsure:
                with suppress(NotFoundError):
                    self._located[root, step] = await self._look_up(root, step, *paths)
                    break
            else:
                self._located[root, step] = await self._look_up(root, step, *last)
        return self._located[root, step]

    async def _look_up(self, root: str, step: Step, index_path: str, data_path: str) -> Request:
        request = Request(_url(root, index_path), MAX_INDEX_BYTES, INDEX_SECONDS)
        index = (await self.client.attempt(request)).body.decode(errors="replace")
        try:
            extent = self.product.find(index, step)
        except (AttributeError, LookupError, TypeError, ValueError):
            raise FetchError(f"{request} is cut short or is not an index.") from None
        if extent is None:
            raise FetchError(f"{request} lists no rain for {_hours(step)}.")
        size_bytes = MAX_MESSAGE_BYTES if extent.size_bytes is None else extent.size_bytes
        if extent.first_byte < 0 or not 0 < size_bytes <= MAX_MESSAGE_BYTES:
            raise FetchError(f"{request} gives the rain an impossible place or size.")
        return Request(
            _url(root, data_path),
            size_bytes,
            MESSAGE_SECONDS,
            has_exact_size=extent.size_bytes is not None,
            first_byte=extent.first_byte,
        )

    async def _read(self, root: str, step: Step) -> Accumulation:
        request = await self._locate(root, step)
        message = (await self.client.attempt(request)).body
        try:
            found = next(read_grib(message), None)
        except Exception as error:
            raise failure_of(request, error) from None
        if found is None:
            raise FetchError(f"{request} sent something other than accumulated rain.")
        if found.run_at != step.run_at:
            raise FetchError(f"{request} sent another run, that of {found.run_at:%Y-%m-%d %H} UTC.")
        if (found.start_hour, found.end_hour) != (step.start_hour, step.end_hour):
            raise FetchError(f"{request} sent {_hours(found)} in place of {_hours(step)}.")
        return found


def _is_worth_asking(fault: FetchError | None) -> bool:
    return not fault or (
        isinstance(fault, TransientFetchError) and type(fault) is not DeadlineError
    )


def _retry_order(fault: FetchError) -> tuple[bool, float, bool]:
    """Sorts the fault that can be retried soonest first, and "not there" only if all say so."""
    wait_seconds = fault.retry_after_seconds if isinstance(fault, TransientFetchError) else 0
    return not _is_worth_asking(fault), wait_seconds, isinstance(fault, NotFoundError)


def _url(root: str, path: str) -> str:
    """A root may end in a query, such as a token."""
    parts = urlsplit(root)
    return parts._replace(path=f"{parts.path.rstrip('/')}/{path}").geturl()


def _hours(step: Step | Accumulation) -> str:
    return f"hours {step.start_hour:g} to {step.end_hour:g}"
