"""Refitting the guidance weights on a desk's own record, and adopting them if they are better."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np

from forecaster.errors import ForecasterError
from forecaster.geography.grids import Indices
from forecaster.home import Home
from forecaster.model import catalogue
from forecaster.model.cards import read_guided_card, write_card
from forecaster.model.catalogue import Model
from forecaster.model.guided_fitting import AMOUNT_ERROR_MM, Pairs, errors, fit
from forecaster.model.guided_weights import FittedSpan, GuidedCard, HeldOut
from forecaster.model.versions import GUIDED, REGIONAL, Level, design_of, shipped_version
from forecaster.rain.arrival import run_span
from forecaster.rain.classes import RAINY_MM
from forecaster.rain.days import DAY, MONSOON_MONTHS, date_range
from forecaster.store.connection import Database
from forecaster.store.freshness import reading_span
from forecaster.store.held_runs import held_runs
from forecaster.store.warehouse import open_snapshot
from forecaster.verification import guided_pairs

# Weather models are upgraded about yearly, so older runs say little about today's.
RECORD = 3 * 365 * DAY
# More weeks than this are thinned, which keeps the work to seconds. The monsoon's teach most.
MAX_WEEKS = 52
MONSOON_WEEK_WEIGHT = 4
# The calendar fixes which weeks are left out, so no version made at a desk was fitted to them.
HELD_OUT_EVERY_WEEKS = 3
MIN_HELD_OUT_WEEKS = 2
MIN_FITTED_WEEKS = 3
# Any weights are right on dry days, so those alone decide nothing.
MIN_RAINY_DAYS = 5
# The share by which the loss must fall.
MIN_GAIN = 0.01


class TooFewPairsError(ForecasterError):
    """The record cannot yet both fit weights and test them."""


@dataclass(frozen=True)
class Calibration:
    card: GuidedCard
    better_weeks: int
    """Of the held-out ones."""
    is_adopted: bool


def calibrate(home: Home, official: str) -> Calibration:
    """It reads the snapshot, so the daily job runs on meanwhile. Only better weights are saved."""
    shipped, in_use = (
        read_guided_card(catalogue.card_path(name, home.models))
        for name in (shipped_version(GUIDED) or GUIDED, GUIDED)
    )
    is_pinned = design_of(official) == REGIONAL
    rain_only = catalogue.load_model(official if is_pinned else REGIONAL, home.models)
    with open_snapshot(home) as db:
        pairs = _read_pairs(db, rain_only)
    fitted, held_out = split_by_week(pairs)
    first_date, last_date = pairs.target_date.min().item(), pairs.target_date.max().item()
    card = GuidedCard(
        weights=fit(shipped.weights, [fitted]),
        fitted=[
            *shipped.fitted,
            FittedSpan(first_date=first_date, last_date=last_date, in_state=True),
        ],
        fitted_beside=rain_only.version,
        cases=len(fitted.observed_mm),
    )
    calibration = compare(card, in_use, held_out)
    if calibration.is_adopted:
        write_card(home.models / Level.DISTRICT, calibration.card)
        catalogue.choose_version(card.version, home.models)
    return calibration


def split_by_week(pairs: Pairs) -> tuple[Pairs, Pairs]:
    """The pairs to fit, and those of every third week, to test on."""
    week = _week_numbers(pairs)
    is_held_out = week % HELD_OUT_EVERY_WEEKS == 0
    fitted_weeks, held_out_weeks = (len(set(week[each])) for each in (~is_held_out, is_held_out))
    if fitted_weeks < MIN_FITTED_WEEKS or held_out_weeks < MIN_HELD_OUT_WEEKS:
        raise _too_few(f"{fitted_weeks + held_out_weeks}")
    rainy_days = set(pairs.target_date[is_held_out & (pairs.observed_mm >= RAINY_MM)])
    if len(rainy_days) < MIN_RAINY_DAYS:
        raise TooFewPairsError(
            f"Calibration is tested on every third week, and it rained on only {len(rainy_days)} "
            f"of those days, where {MIN_RAINY_DAYS} are needed. The weights stay as they are. "
            "Try again after more rain, or add a monsoon with `forecaster fetch --guidance`."
        )
    return pairs.at(np.flatnonzero(~is_held_out)), pairs.at(np.flatnonzero(is_held_out))


def compare(new: GuidedCard, in_use: GuidedCard, held_out: Pairs) -> Calibration:
    """New weights must lower the loss, in most weeks too, without raising the amounts' error."""
    _, week = np.unique(_week_numbers(held_out), return_inverse=True)
    scores, weekly_losses = [], []
    for card in (new, in_use):
        squares = errors(card.weights, held_out) ** 2
        weekly_losses.append(np.bincount(week, squares.sum(axis=1)))
        scores.append(
            HeldOut(
                version=card.version,
                weeks=week.max() + 1,
                cases=len(week),
                rmse_mm=AMOUNT_ERROR_MM * np.sqrt(squares[:, 0].mean()),
                loss=squares.sum(axis=1).mean(),
            )
        )
    ours, theirs = scores
    better_weeks = int((weekly_losses[0] < weekly_losses[1]).sum())
    is_better = (
        ours.loss < (1 - MIN_GAIN) * theirs.loss
        and ours.rmse_mm <= theirs.rmse_mm
        and better_weeks > ours.weeks / 2
    )
    return Calibration(new.model_copy(update={"held_out": scores}), better_weeks, is_better)


def _read_pairs(db: Database, rain_only: Model) -> Pairs:
    """Of the districts and the cells around the state, which see more storms than it alone."""
    weeks = _weeks_with_guidance(db)
    if not weeks:
        raise _too_few("none")
    history = guided_pairs.read_district_history(db, [weeks[0][0], weeks[-1][-1]])
    cells = guided_pairs.squares(guided_pairs.outside_cells(history.atlas), degrees=1)
    history = guided_pairs.with_places(history, cells, cells.field_means(history.field_mm))
    return guided_pairs.read_pairs(db, rain_only, history, weeks)


def _weeks_with_guidance(db: Database) -> Sequence[list[date]]:
    """Each as its seven issue dates, oldest first."""
    span = reading_span(db)
    runs = held_runs(db, *run_span(*span)) if span else []
    issue_dates = {run.run_at.date() + DAY for run in runs if run.run_at > runs[-1].run_at - RECORD}
    mondays = sorted({day - day.weekday() * DAY for day in issue_dates})
    if len(mondays) > MAX_WEEKS:
        weights = np.where([day.month in MONSOON_MONTHS for day in mondays], MONSOON_WEEK_WEIGHT, 1)
        random = np.random.default_rng(0)
        drawn = random.choice(len(mondays), MAX_WEEKS, replace=False, p=weights / weights.sum())
        mondays = [mondays[at] for at in sorted(drawn)]
    return [date_range(monday, monday + 6 * DAY) for monday in mondays]


def _week_numbers(pairs: Pairs) -> Indices:
    """Of the target dates. Weeks begin on Mondays."""
    return (pairs.target_date - np.datetime64("1900-01-01")).astype(np.intp) // 7


def _too_few(weeks: str) -> TooFewPairsError:
    return TooFewPairsError(
        f"Calibration needs about {MIN_HELD_OUT_WEEKS * HELD_OUT_EVERY_WEEKS} weeks that have both "
        f"guidance and readings, and this home has {weeks}. The weights stay as they are. Add past "
        "runs with `forecaster fetch --guidance` or `forecaster import`."
    )
