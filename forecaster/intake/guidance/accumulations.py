"""From a model's accumulations, over whatever hours it chose, to totals for our rain days."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise

import numpy as np

from forecaster.errors import ForecasterError
from forecaster.geography.grids import Rain
from forecaster.intake.grids.imd import IMPOSSIBLE_MM
from forecaster.rain.guidance import GuidanceRun, day_bounds, first_whole_day

MAX_DAYS_KEPT = 10
# Rain is taken to fall evenly between two steps, if they are no further apart than this.
MAX_STEP_HOURS = 24
# Each step is rounded on its own, by up to 0.5 mm, so a running total can fall a little.
ROUNDING_MM = 2
# Far above any day's mean over the window or the globe, and far below a thousand times the usual.
IMPOSSIBLE_MEAN_MM = 250

# Rain by the hour of the run, counted from some earlier hour.
RunningTotal = dict[float, Rain]


@dataclass(frozen=True, eq=False)
class Accumulation:
    """The rain that one run gives between two of its hours."""

    run_at: datetime
    start_hour: float
    end_hour: float
    rain_mm: Rain
    """(window cells,)."""
    version: str = ""
    model: str | None = None
    """If the file itself says."""
    member: int | None = None


def rain_days(model: str, steps: Sequence[Accumulation]) -> GuidanceRun | None:
    """One run's steps as rain days; None if they give no whole one."""
    run_at, totals = steps[0].run_at, _running_totals(steps)
    for total in totals:
        _check_rising(run_at, total)
    rain_mm = np.full((MAX_DAYS_KEPT, len(steps[0].rain_mm)), np.nan, np.float32)
    for day, (begins, ends) in enumerate(pairwise(day_bounds(run_at, MAX_DAYS_KEPT))):
        for total in totals:
            rain_mm[day] = np.fmax(rain_mm[day], _total_at(total, ends) - _total_at(total, begins))
    given_days = np.flatnonzero(np.isfinite(rain_mm).any(axis=1))
    if not given_days.size:
        return None
    _check_possible(run_at, rain_mm[given_days])
    rain_mm = rain_mm[: given_days[-1] + 1].clip(min=0)
    return GuidanceRun(model, run_at, first_whole_day(run_at), rain_mm, steps[-1].version)


def _running_totals(steps: Iterable[Accumulation]) -> list[RunningTotal]:
    """Join steps end to start, as GEFS restarts every six hours. A gap begins another total."""
    totals: list[RunningTotal] = []
    for (start_hour, end_hour), rain_mm in sorted(_means_of_members(steps).items()):
        total = next((each for each in totals if start_hour in each), None)
        if total is None:
            totals.append(total := {start_hour: np.zeros_like(rain_mm)})
        total.setdefault(end_hour, total[start_hour] + rain_mm)
    return totals


def _means_of_members(steps: Iterable[Accumulation]) -> dict[tuple[float, float], Rain]:
    """A span that some members lack is left out: its mean would be of another ensemble."""
    spans: dict[tuple[float, float], dict[int | None, Rain]] = defaultdict(dict)
    for step in steps:
        spans[step.start_hour, step.end_hour][step.member] = step.rain_mm
    members = max(map(len, spans.values()))
    return {
        span: np.mean(list(fields.values()), axis=0)
        for span, fields in spans.items()
        if len(fields) == members
    }


def _total_at(total: RunningTotal, hour: float) -> Rain | float:
    if hour in total:
        return total[hour]
    before = max((each for each in total if each < hour), default=-np.inf)
    after = min((each for each in total if each > hour), default=np.inf)
    if after - before > MAX_STEP_HOURS:
        return np.nan
    return total[before] + (total[after] - total[before]) * ((hour - before) / (after - before))


def _check_rising(run_at: datetime, total: RunningTotal) -> None:
    for earlier, later in pairwise(sorted(total)):
        if (total[later] < total[earlier] - ROUNDING_MM).any():
            raise ForecasterError(
                f"in the run of {run_at:%Y-%m-%d %H} UTC the total falls between hours "
                f"{earlier:g} and {later:g}, so it is not rain accumulated as its labels say."
            )


def _check_possible(run_at: datetime, rain_mm: Rain) -> None:
    most_mm = np.nanmax(rain_mm)
    if most_mm > IMPOSSIBLE_MM or np.nanmean(rain_mm, axis=1).max() > IMPOSSIBLE_MEAN_MM:
        raise ForecasterError(
            f"the run of {run_at:%Y-%m-%d %H} UTC gives up to {most_mm:,.0f} mm in a day, more "
            "than can fall so widely. Its unit must be wrong."
        )
