"""Every score of a backtest, as values ready to print, store or draw."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from forecaster.geography.grids import Rain
from forecaster.model.versions import CLIMATOLOGY, Level
from forecaster.rain.calendar import Dates, month_of
from forecaster.rain.classes import EVENT_MM, HEAVY_MM
from forecaster.rain.days import MONSOON_MONTHS
from forecaster.rain.history import Place
from forecaster.verification import measures
from forecaster.verification.measures import Contingency, Errors, ReliabilityBin

REFERENCE_MODEL = CLIMATOLOGY
LOCAL_HEAVY = "p_local_heavy"


@dataclass(frozen=True)
class Hindcasts:
    """One model's forecasts at one lead. Arrays are (target dates, places).

    A model that needs guidance is NaN wherever it had none, and so is not scored there.
    """

    model: str
    model_version: str
    lead_days: int
    is_in_training: NDArray[np.bool_]
    """The model was trained on that day and place."""
    forecast_mm: Rain
    median_mm: Rain
    class_mm: Rain
    """The lower bound of the intensity class that the headline named."""
    chances: Mapping[str, Rain]
    """By the keys of EVENT_MM, and LOCAL_HEAVY; NaN for a model that gives none."""
    needs_guidance: bool = False

    @property
    def in_training(self) -> bool:
        """The model was trained on some of these cases, so its scores are optimistic."""
        return bool(self.is_in_training.any())

    @cached_property
    def gives_chances(self) -> bool:
        return any(np.isfinite(each).any() for each in self.chances.values())

    def at(self, places: Sequence[int]) -> "Hindcasts":
        return replace(
            self,
            is_in_training=self.is_in_training[:, places],
            forecast_mm=self.forecast_mm[:, places],
            median_mm=self.median_mm[:, places],
            class_mm=self.class_mm[:, places],
            chances={name: chance[:, places] for name, chance in self.chances.items()},
        )


@dataclass(frozen=True)
class AmountScores:
    errors: Errors
    skill: float | None
    skill_interval: tuple[float, float] | None
    median_mae_mm: float | None


@dataclass(frozen=True)
class EventScores:
    threshold_mm: float
    contingency: Contingency
    """A signal is a named class at or above the threshold: what a reader was told."""
    brier_skill: float | None
    reliability: Sequence[ReliabilityBin]
    """Empty for a model that gives no chances."""


@dataclass(frozen=True)
class LocalHeavyScores:
    """Of heavy rain in any one cell of an area, on the days that have the 0.25 degree grid."""

    n: int
    events: int
    expected_events: float
    """The sum of the chances."""
    brier_skill: float | None


@dataclass(frozen=True)
class SameDays:
    """A model's scores on just the cases for which some guidance was there."""

    errors: Errors
    skill: float | None
    brier_skills: Mapping[float, float | None]
    """By threshold."""


@dataclass(frozen=True)
class Scorecard:
    hindcasts: Hindcasts
    overall: AmountScores
    monsoon: AmountScores
    by_area: Mapping[str, AmountScores]
    events: Sequence[EventScores]
    local_heavy: LocalHeavyScores | None
    same_days: Mapping[str, SameDays]
    """By each model that needs guidance, if this one forecast all of that one's cases."""


@dataclass(frozen=True)
class Evaluation:
    level: Level
    delay_days: int
    is_state_only: bool
    """The models saw no readings from outside the state."""
    is_simulated: bool
    dates: Dates
    places: Sequence[Place]
    observed_mm: Rain
    """(dates, places)."""
    scorecards: Sequence[Scorecard]
    """By lead, then in the order in which the models were named."""
    other_sets: Mapping[str, Sequence[Scorecard]]
    """The same for each set of areas other than the 33 districts."""

    @property
    def all_scorecards(self) -> dict[str, Sequence[Scorecard]]:
        """By the level or set of areas under which they are stored."""
        suffix = ", state only" * self.is_state_only
        by_level = {str(self.level): self.scorecards, **self.other_sets}
        return {f"{level}{suffix}": cards for level, cards in by_level.items()}

    @property
    def first_date(self) -> date:
        return date.fromisoformat(str(self.dates[0]))

    @property
    def last_date(self) -> date:
        return date.fromisoformat(str(self.dates[-1]))


def score(
    hindcasts: Sequence[Hindcasts],
    observed_mm: Rain,
    dates: Dates,
    places: Sequence[Place],
    wettest_cell_mm: Rain | None = None,
) -> list[Scorecard]:
    """Score each set of hindcasts against the climatology of the same lead, which must be one."""
    references = {each.lead_days: each for each in hindcasts if each.model == REFERENCE_MODEL}
    is_monsoon = np.isin(month_of(dates), MONSOON_MONTHS)
    area_of = np.array([place.area.name for place in places])

    guided_mm = {
        (each.lead_days, each.model): np.where(np.isfinite(each.forecast_mm), observed_mm, np.nan)
        for each in hindcasts
        if each.needs_guidance
    }

    def scorecard(ours: Hindcasts) -> Scorecard:
        reference = references[ours.lead_days]
        own_mm = guided_mm.get((ours.lead_days, ours.model), observed_mm)
        arrays = (ours.forecast_mm, ours.median_mm, reference.forecast_mm, own_mm)
        return Scorecard(
            ours,
            overall=_amount_scores(*arrays),
            monsoon=_amount_scores(*(each[is_monsoon] for each in arrays)),
            by_area={
                str(area): _amount_scores(*(each[:, area_of == area] for each in arrays))
                for area in np.unique(area_of)
            },
            events=[_event_scores(ours, reference, own_mm, chance) for chance in EVENT_MM],
            local_heavy=_local_heavy(ours, reference, wettest_cell_mm),
            same_days={
                model: _same_days(ours, reference, their_mm)
                for (lead_days, model), their_mm in guided_mm.items()
                if lead_days == ours.lead_days
                and np.isfinite(ours.forecast_mm[np.isfinite(their_mm)]).all()
            },
        )

    return [scorecard(each) for each in sorted(hindcasts, key=lambda each: each.lead_days)]


def _amount_scores(
    forecast_mm: Rain, median_mm: Rain, reference_mm: Rain, observed_mm: Rain
) -> AmountScores:
    return AmountScores(
        measures.pooled_errors(forecast_mm, observed_mm),
        measures.skill(forecast_mm, reference_mm, observed_mm),
        measures.skill_interval(forecast_mm, reference_mm, observed_mm),
        measures.pooled_errors(median_mm, observed_mm).mae_mm,
    )


def _same_days(ours: Hindcasts, reference: Hindcasts, observed_mm: Rain) -> SameDays:
    return SameDays(
        measures.pooled_errors(ours.forecast_mm, observed_mm),
        measures.skill(ours.forecast_mm, reference.forecast_mm, observed_mm),
        {
            threshold_mm: _brier_skill(
                ours, reference, chance, measures.reached(observed_mm, threshold_mm)
            )
            for chance, threshold_mm in EVENT_MM.items()
            if ours.gives_chances
        },
    )


def _event_scores(
    ours: Hindcasts, reference: Hindcasts, observed_mm: Rain, chance: str
) -> EventScores:
    threshold_mm = EVENT_MM[chance]
    counts = measures.contingency(ours.class_mm, observed_mm, threshold_mm)
    if not ours.gives_chances:
        return EventScores(threshold_mm, counts, None, [])
    happened = measures.reached(observed_mm, threshold_mm)
    return EventScores(
        threshold_mm,
        counts,
        _brier_skill(ours, reference, chance, happened),
        measures.reliability(ours.chances[chance], happened),
    )


def _local_heavy(
    ours: Hindcasts, reference: Hindcasts, wettest_cell_mm: Rain | None
) -> LocalHeavyScores | None:
    if wettest_cell_mm is None:
        return None
    chances = ours.chances[LOCAL_HEAVY]
    is_scored = np.isfinite(chances) & np.isfinite(wettest_cell_mm)
    if not is_scored.any():
        return None
    happened = np.where(is_scored, measures.reached(wettest_cell_mm, HEAVY_MM), np.nan)
    return LocalHeavyScores(
        int(is_scored.sum()),
        int(np.nansum(happened)),
        float(chances[is_scored].sum()),
        _brier_skill(ours, reference, LOCAL_HEAVY, happened),
    )


def _brier_skill(
    ours: Hindcasts, reference: Hindcasts, chance: str, happened: measures.Values
) -> float | None:
    """None if the event never came, when it would only compare two errors of next to nothing."""
    if not np.nansum(happened):
        return None
    return measures.skill(ours.chances[chance], reference.chances[chance], happened)
