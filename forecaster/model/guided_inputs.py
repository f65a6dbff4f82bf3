"""What the weather models say of each area and lead, as it was known on each issue date."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date

import numpy as np
from numpy.typing import NDArray

from forecaster.geography.atlas import Atlas, weighted_means
from forecaster.geography.grids import WINDOW, Indices, Rain
from forecaster.model.distribution import Floats
from forecaster.rain.arrival import runs_known_on
from forecaster.rain.days import DAY, LEAD_DAYS, window
from forecaster.rain.guidance import GuidanceRun

# Weather models misplace storms, so their rain is also read through Gaussians of these widths.
NEAR_DEGREES, WIDE_DEGREES = 0.5, 2.5
NO_RUN = np.datetime64("NaT", "s")


@dataclass(frozen=True)
class Guidance:
    """Arrays are (models, cases), and missing where a model has no run that covers the case."""

    models: tuple[str, ...]
    raw_mm: Rain
    """The plain mean over the area."""
    near_mm: Rain
    wide_mm: Rain
    days_ahead: Floats
    """From the run's start to the end of the rain day, so a run's age counts as lead does."""
    run_at: NDArray[np.datetime64]
    """UTC."""

    @property
    def is_present(self) -> NDArray[np.bool_]:
        return np.asarray(np.isfinite(self.raw_mm))

    def at(self, cases: Indices) -> "Guidance":
        arrays = {name: values for name, values in vars(self).items() if name != "models"}
        return replace(self, **{name: values[:, cases] for name, values in arrays.items()})


def area_guidance(
    runs: Sequence[GuidanceRun], areas: Atlas, issue_dates: Sequence[date], *, is_live: bool = False
) -> Guidance:
    """Cases run through the issue dates, within those the areas, and within those the leads."""
    models = tuple(sorted({run.model for run in runs}))
    shape = (len(models), len(issue_dates), len(areas), len(LEAD_DAYS))
    rain_mm = np.full((3, *shape), np.nan, np.float32)
    days_ahead, run_at = np.full(shape, np.nan, np.float32), np.full(shape, NO_RUN)
    shares = _plain_and_smoothed_shares(areas) if runs else []
    for at, model in enumerate(models):
        own = sorted((run for run in runs if run.model == model), key=lambda run: run.run_at)
        cells_mm, issues, leads = [], [], []
        for issue, issue_date in enumerate(issue_dates):
            known = runs_known_on(own, issue_date, is_live=is_live)
            for lead, target_date in enumerate(issue_date + days * DAY for days in LEAD_DAYS):
                if run := next((run for run in reversed(known) if _gives(run, target_date)), None):
                    cells_mm.append(run.on(target_date))
                    issues.append(issue)
                    leads.append(lead)
                    days_ahead[at, issue, :, lead] = (window(target_date)[1] - run.run_at) / DAY
                    run_at[at, issue, :, lead] = int(run.run_at.timestamp())
        if cells_mm:
            rain_mm[:, at, issues, :, leads] = _means(np.array(cells_mm), shares)
    run_at[np.isnan(rain_mm[0])] = NO_RUN
    flat = (len(models), len(issue_dates) * len(areas) * len(LEAD_DAYS))
    raw_mm, near_mm, wide_mm = rain_mm.reshape(3, *flat)
    return Guidance(
        models, raw_mm, near_mm, wide_mm, days_ahead.reshape(flat), run_at.reshape(flat)
    )


def _gives(run: GuidanceRun, rain_date: date) -> bool:
    """A run that lacks some steps has blank days, which must not hide an older run's."""
    rain_mm = run.on(rain_date)
    return rain_mm is not None and bool(np.isfinite(rain_mm).any())


def _means(cells_mm: Rain, shares: Sequence[Rain]) -> Rain:
    """(days, 3, areas). A run that covers an area counts, however little it covers around it."""
    plain, *smoothed = shares
    around = [weighted_means(cells_mm, each, min_cover=1e-6) for each in smoothed]
    return np.stack([weighted_means(cells_mm, plain), *around], axis=1)


def _plain_and_smoothed_shares(areas: Atlas) -> list[Rain]:
    """Each (window cells, areas). Smoothing an area's shares once smooths every field for it."""
    maps = areas.window_shares.T.reshape(len(areas), *WINDOW.shape)
    smoothed = (
        _gaussian(WINDOW.latitudes, degrees).T @ maps @ _gaussian(WINDOW.longitudes, degrees)
        for degrees in (NEAR_DEGREES, WIDE_DEGREES)
    )
    return [areas.window_shares, *(each.reshape(len(areas), -1).T for each in smoothed)]


def _gaussian(degrees: NDArray[np.float64], width: float) -> Floats:
    """Each row sums to 1, so that even rain stays even up to the window's edge."""
    widths_apart = np.abs(degrees[:, None] - degrees) / width
    kernel = np.where(widths_apart <= 4, np.exp(-0.5 * widths_apart**2), 0)
    return np.asarray(kernel / kernel.sum(axis=1, keepdims=True), np.float32)
