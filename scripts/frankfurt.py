"""Try the calibration method on ten years of ECMWF forecasts for Frankfurt airport.

python scripts/frankfurt.py frankfurt_hres_day1to5.csv

The record is Henzi, Ziegel and Gneiting's, from github.com/evwalz/easyuq. It is one gauge, so there
is nothing to smooth, and the training days' climatology stands in for the rain-only forecast.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

from forecaster.model.cards import read_guided_card
from forecaster.model.distribution import EDGES_MM, Values
from forecaster.model.guided import REFERENCE_KM2, branch
from forecaster.model.guided_fitting import FITTED_EDGES, Pairs, fit
from forecaster.model.guided_inputs import NO_RUN, Guidance
from forecaster.model.versions import GUIDED, SHIPPED_FOLDER, shipped_version
from forecaster.rain.days import LEAD_DAYS

TRAINING_DAYS = 2896
SEASON_DAYS = 122
# Its days end at 06 UTC, and its runs start at 00.
HOURS_PAST_LEAD = 6


def pairs_of(days: pd.DataFrame, usual_mm: Values, edges_mm: Values) -> Pairs:
    """Cases run through the days, and within those the leads."""
    raw_mm = days.filter(like="hres_day").to_numpy(np.float32).clip(0).reshape(1, -1)
    days_ahead = np.tile(np.array(LEAD_DAYS, np.float32) + HOURS_PAST_LEAD / 24, (1, len(days)))
    cases = raw_mm.size
    return Pairs(
        Guidance(("hres",), raw_mm, raw_mm, raw_mm, days_ahead, np.full(raw_mm.shape, NO_RUN)),
        days["date"].to_numpy("datetime64[D]").repeat(len(LEAD_DAYS)),
        days["obs"].to_numpy().repeat(len(LEAD_DAYS)),
        size_km2=np.full(cases, float(REFERENCE_KM2)),
        rain_only_mm=np.full(cases, usual_mm.mean()),
        edges_mm=np.tile(edges_mm, (cases, 1)),
        rain_only_chances=np.tile((usual_mm[:, None] >= edges_mm).mean(axis=0), (cases, 1)),
    )


def mean_crps_mm(training: pd.DataFrame, test: pd.DataFrame) -> Values:
    """By lead, of the distribution in the product's bands, fitted as `calibrate` fits it."""
    shipped = read_guided_card(SHIPPED_FOLDER / f"{shipped_version(GUIDED)}.json").weights
    usual_mm, edges_mm = training["obs"].to_numpy(), EDGES_MM[1:-1]
    weights = fit(shipped, [pairs_of(training, usual_mm, edges_mm[FITTED_EDGES])])
    pairs = pairs_of(test, usual_mm, edges_mm)
    own = branch(weights, pairs.guidance, pairs.size_km2)
    at_edges = own.mixed_chances(pairs.edges_mm, pairs.rain_only_chances)
    # Readings are in tenths of a mm, so the integral is a sum over the middles of the tenths.
    amounts_mm = np.arange(0.05, EDGES_MM[-2], 0.1)
    above = np.array([np.interp(amounts_mm, edges_mm, each) for each in at_edges])
    crps_mm = 0.1 * ((above - (pairs.observed_mm[:, None] > amounts_mm)) ** 2).sum(axis=1)
    return np.asarray(crps_mm.reshape(len(test), -1).mean(axis=0))


def scores(path: Path) -> pd.DataFrame:
    """Mean CRPS in mm on the last 721 days. That of a raw forecast is its mean absolute error."""
    record = pd.read_csv(path, parse_dates=["date"])
    training, test = record[:TRAINING_DAYS], record[TRAINING_DAYS:]
    seasons = [
        mean_crps_mm(training[end - SEASON_DAYS : end], test)
        for end in TRAINING_DAYS - SEASON_DAYS * np.arange(3)
    ]
    rows = {
        "raw": test.filter(like="hres_day").sub(test["obs"], axis=0).abs().mean().to_numpy(),
        "eight years of training": mean_crps_mm(training, test),
        "one season, worst of three": np.max(seasons, axis=0),
    }
    return pd.DataFrame(rows, index=pd.Index(LEAD_DAYS, name="day")).T


if __name__ == "__main__":
    print(scores(Path(sys.argv[1])).round(3))
