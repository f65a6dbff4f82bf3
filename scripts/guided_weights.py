"""Fit the shipped weights of dwrpm-guided, on places outside Rajasthan alone.

python scripts/guided_weights.py HOME

HOME holds the real runs and readings that docs/guidance.md lists under "The shipped weights".
"""

import math
import sys
from dataclasses import replace
from datetime import date
from pathlib import Path

import numpy as np

from forecaster.home import Home
from forecaster.model.cards import write_card
from forecaster.model.catalogue import Model, load_model
from forecaster.model.guided_fitting import SHARED, Pairs, fit
from forecaster.model.guided_weights import (
    FittedSpan,
    GuidedCard,
    ModelWeights,
    SharedWeights,
    Weights,
)
from forecaster.model.versions import GUIDED, REGIONAL, SHIPPED_FOLDER
from forecaster.rain.days import date_range
from forecaster.rain.sources import GRID_SOURCES
from forecaster.store.cells import window_table
from forecaster.store.connection import Database
from forecaster.store.warehouse import open_snapshot
from forecaster.verification.guided_pairs import (
    outside_cells,
    read_district_history,
    read_pairs,
    squares,
    with_places,
)

ISSUE_SPANS = ((date(2015, 4, 2), date(2015, 7, 31)), (date(2026, 6, 15), date(2026, 7, 29)))
ANY_MODEL = ModelWeights(trust=1.5, smoothing=-1, scale=0, power=1, wetness=-0.5)
START = Weights(
    shared=SharedWeights(
        trust_per_day=-0.45,
        smoothing_per_day=0.35,
        wetness_per_log_mm=1,
        wetness_per_log_km2=0.3,
        shape=-0.2,
        shape_per_log_mm=0.15,
        shape_per_log_km2=0.05,
    ),
    models={},
    unseen=ANY_MODEL,
)
# Numbers that are fixed, because the sample would mislead a fit.
FIXED = {
    # We hold AIFS only for a year that it was probably trained on, and on 4 degree boxes. Left
    # free, a fit trusts it more, hardly smooths it and raises its storms by half, none of which
    # is safe for its real 0.25 degree runs.
    "aifs": {"trust": 2.3, "smoothing": -1.5, "scale": 0.0, "power": 1.2},
    # We hold the median of GEFS, which is drier than the mean that a desk fetches. A fit would
    # raise its amounts and lower its trust.
    "gefs": {"trust": 1.5, "scale": 0.0, "power": 1.0},
    "ifs": {"power": 1.0},
}
# These stay as in START. A slower decay of trust fits no better, and leaves too little to
# climatology at day 5. The growth of smoothing is as fitted with the smoothing of AIFS free.
HELD_SHARED = ("trust_per_day", "smoothing_per_day")


def outside_pairs(db: Database, rain_only: Model, first_date: date, last_date: date) -> Pairs:
    """Of squares as large as a block, a district and a division; blocks need the finer grid."""
    issue_dates = date_range(first_date, last_date)
    history = read_district_history(db, issue_dates)
    centres = outside_cells(history.atlas)
    corners = [
        (latitude + 0.5, longitude + 0.5)
        for latitude, longitude in centres
        if {(latitude + 1, longitude), (latitude, longitude + 1), (latitude + 1, longitude + 1)}
        <= set(centres)
    ]
    districts_only = history
    for areas in (squares(centres, 1), squares(corners[::2], 2)):
        history = with_places(history, areas, areas.field_means(history.field_mm))
    blocks = squares(centres[::2], 0.25)
    window_mm = window_table().read_best(db, history.first_date, history.last_date, GRID_SOURCES)
    block_mm = blocks.window_means(window_mm)
    block_mm[districts_only.is_coarse.any(axis=1)] = np.nan
    history = with_places(history, blocks, block_mm)
    outside = slice(len(districts_only.places), None)
    arrays = {
        name: getattr(history, name)[:, outside] for name in ("rain_mm", "is_coarse", "is_local")
    }
    history = replace(history, places=history.places[outside], **arrays)
    return read_pairs(db, rain_only, history, [issue_dates])


def wet_bias(pairs: Pairs, model: str) -> float:
    raw_mm = pairs.guidance.raw_mm[pairs.guidance.models.index(model)]
    return float(np.nansum(raw_mm) / pairs.observed_mm[np.isfinite(raw_mm)].sum())


def cautious(weights: Weights) -> ModelWeights:
    """The least trusting reading of any known model, with half its weight."""
    known = weights.models.values()
    return ModelWeights(
        trust=round(min(each.trust for each in known) + math.log(0.5), 3),
        smoothing=max(each.smoothing for each in known),
        scale=min(each.scale for each in known),
        power=1,
        wetness=round(sum(each.wetness for each in known) / len(known), 3),
    )


def fitted_weights(samples: list[Pairs]) -> Weights:
    # IFS loses its measured wet bias, which least squares on one stormy month would keep.
    ifs_scale = round(-math.log(wet_bias(samples[-1], "ifs")), 3)
    given = FIXED | {"ifs": FIXED["ifs"] | {"scale": ifs_scale}}
    models = {model: ANY_MODEL.model_copy(update=numbers) for model, numbers in given.items()}
    held = {(model, name) for model, numbers in given.items() for name in numbers}
    held |= {(SHARED, name) for name in HELD_SHARED}
    fitted = fit(START.model_copy(update={"models": models}), samples, held=held)
    return fitted.model_copy(update={"unseen": cautious(fitted)})


if __name__ == "__main__":
    home = Home(Path(sys.argv[1]))
    regional = load_model(REGIONAL, home.models)
    with open_snapshot(home) as db:
        samples = [outside_pairs(db, regional, *span) for span in ISSUE_SPANS]
    card = GuidedCard(
        weights=fitted_weights(samples),
        fitted=[
            FittedSpan(
                first_date=each.target_date.min().item(),
                last_date=each.target_date.max().item(),
                in_state=False,
            )
            for each in samples
        ],
        fitted_beside=regional.version,
        cases=sum(len(each.observed_mm) for each in samples),
    )
    for path in SHIPPED_FOLDER.glob(f"{GUIDED}-*.json"):
        path.unlink()
    write_card(SHIPPED_FOLDER, card)
    print(card.version, card.weights)
