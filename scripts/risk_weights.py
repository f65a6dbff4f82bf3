"""Fit the numbers in forecaster/model/headlines.py and forecaster/rain/risk.py, and print them.

    python -m scripts.risk_weights local-heavy INDIA_DISTRICTS.topojson REALTIME_GRIDS.zip ...
    python -m scripts.risk_weights headlines HOME

The first reads IMD's real-time 0.25 degree days over the districts outside Rajasthan. The second
needs a home that holds `backtest --from 2007-01-01 --to 2014-12-31 --model dwrpm-regional`.
"""

import sys
import zipfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from forecaster.geography.areas import STATE
from forecaster.geography.atlas import weighted_means
from forecaster.geography.grids import FINE, Rain
from forecaster.geography.land import Land, joined
from forecaster.geography.polygons import land_of
from forecaster.home import Home
from forecaster.model.distribution import Values, logistic
from forecaster.model.headlines import local_heavy_terms, wet_three_days_terms
from forecaster.rain.classes import HEAVY_MM, ROUNDING_MM
from forecaster.rain.days import LEAD_DAYS
from forecaster.rain.risk import WET_THREE_DAYS_MM
from forecaster.store.warehouse import open_snapshot
from scripts.area_shares import topojson_polygons

# Groups of this many neighbouring districts stand for divisions and catchments.
GROUP_SIZES = (5, 15)
MIN_MEAN_MM = 0.1


def fit_logistic(terms: Values, happened: Values) -> Values:
    """By maximum likelihood, with Newton's method."""
    weights = np.zeros(terms.shape[1])
    for _ in range(30):
        chance = logistic(terms @ weights)
        curvature = terms.T @ (terms * (chance * (1 - chance))[:, None])
        weights += np.linalg.solve(curvature, terms.T @ (happened - chance))
    return weights


def lands_outside_the_state(path: Path) -> list[Land]:
    districts = [
        land_of(polygon)
        for properties, polygon in topojson_polygons(path)
        if properties["st_nm"] != STATE and FINE.bounds[1] < polygon.bounds[1]
    ]
    centres = np.array([land.centre for land in districts])
    nearest = np.linalg.norm(centres[:, None] - centres, axis=-1).argsort(axis=1)
    groups = (near[:size] for size in GROUP_SIZES for near in nearest[::size])
    return districts + [joined([districts[at] for at in group]) for group in groups]


def read_days(archives: Sequence[Path]) -> Rain:
    """(days, flat cells)."""
    days = []
    for path in archives:
        with zipfile.ZipFile(path) as archive:
            days += [np.frombuffer(archive.read(name), "<f4") for name in archive.namelist()]
    return np.where(np.array(days) < 0, np.float32(np.nan), days)


def fit_local_heavy(districts: Path, *archives: Path) -> None:
    rain_mm, cases = read_days(archives), []
    for land in lands_outside_the_state(districts):
        mean_mm = weighted_means(rain_mm, land.cell_shares(FINE)[:, None])[:, 0]
        own_mm = rain_mm[:, land.own_cells(FINE)]
        is_heavy = (own_mm >= HEAVY_MM - ROUNDING_MM).any(axis=1)
        cases.append(np.stack([mean_mm, np.isfinite(own_mm).sum(axis=1), is_heavy]))
    mean_mm, cells, is_heavy = np.hstack(cases)
    is_used = (mean_mm >= MIN_MEAN_MM) & (mean_mm < HEAVY_MM) & (cells > 0)
    weights = fit_logistic(
        local_heavy_terms(mean_mm, np.maximum(cells, 1))[is_used], is_heavy[is_used]
    )
    print("LOCAL_HEAVY_WEIGHTS", weights.round(3))
    print(f"From {is_used.sum()} cases with {is_heavy[is_used].sum():.0f} events")


def fit_headlines(home: Path) -> None:
    with open_snapshot(Home(home)) as db:
        rows = db.execute("""
            SELECT forecast_mm, observed_mm, p_moderate FROM forecast_history
            WHERE model = 'dwrpm-regional' AND delay_days = 1 AND NOT is_climatological
                AND year(target_date) BETWEEN 2007 AND 2014
            QUALIFY count(observed_mm) OVER (PARTITION BY issue_date, district) = 5
            ORDER BY issue_date, district, lead_days
        """).df()
    forecast_mm, observed_mm, p_moderate = rows.to_numpy().T.reshape(3, -1, len(LEAD_DAYS))
    is_wet = observed_mm[:, :3].sum(axis=1) >= WET_THREE_DAYS_MM
    print(
        "WET_THREE_DAYS_WEIGHTS", fit_logistic(wet_three_days_terms(forecast_mm), is_wet).round(3)
    )
    is_heavy = observed_mm[:, 0] >= HEAVY_MM - ROUNDING_MM
    for percent in range(12, 23):
        is_named = p_moderate[:, 0].round(2) >= percent / 100
        print(
            f"Moderate rain named from {percent}%: on {is_named.mean():.2%} of days, "
            f"{is_named[is_heavy].mean():.0%} of heavy ones"
        )


if __name__ == "__main__":
    task, *paths = sys.argv[1:]
    (fit_local_heavy if task == "local-heavy" else fit_headlines)(*map(Path, paths))
