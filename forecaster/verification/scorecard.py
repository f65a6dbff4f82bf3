"""Every score of a backtest, as values ready to print, store or draw."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from datetime import date

import numpy as np

from forecaster.geography.grids import Rain
from forecaster.model.versions import Level
from forecaster.rain.calendar import Dates, month_of
from forecaster.rain.classes import EVENT_MM
from forecaster.rain.days import MONSOON_MONTHS
from forecaster.rain.history import Place
from forecaster.verification import measures
from forecaster.verification.measures import Contingency, Errors, ReliabilityBin

REFERENCE_MODEL = "climatology"


@dataclass(frozen=True)
class Hindcasts:
    """One model's forecasts at one lead. Arrays are (target dates, places)."""

    model: str
    model_version: str
    lead_days: int
    in_training: bool
    """The model learnt from some of these days, so its scores flatter it."""
    forecast_mm: Rain
    median_mm: Rain
    class_mm: Rain
    """The lower bound of the intensity class that the forecast named."""
    chances: Mapping[str, Rain]
    """By the keys of EVENT_MM; NaN for a model that gives none."""

    def at(self, places: Sequence[int]) -> "Hindcasts":
        return replace(
            self,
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
class Scorecard:
    hindcasts: Hindcasts
    overall: AmountScores
    monsoon: AmountScores
    by_area: Mapping[str, AmountScores]
    events: Sequence[EventScores]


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
    def first_date(self) -> date:
        return date.fromisoformat(str(self.dates[0]))

    @property
    def last_date(self) -> date:
        return date.fromisoformat(str(self.dates[-1]))


def score(
    hindcasts: Sequence[Hindcasts], observed_mm: Rain, dates: Dates, places: Sequence[Place]
) -> list[Scorecard]:
    """Score each set of hindcasts against the climatology of the same lead, which must be one."""
    references = {each.lead_days: each for each in hindcasts if each.model == REFERENCE_MODEL}
    is_monsoon = np.isin(month_of(dates), MONSOON_MONTHS)
    area_of = np.array([place.area.name for place in places])

    def scorecard(ours: Hindcasts) -> Scorecard:
        reference = references[ours.lead_days]
        arrays = (ours.forecast_mm, ours.median_mm, reference.forecast_mm, observed_mm)
        return Scorecard(
            ours,
            overall=_amount_scores(*arrays),
            monsoon=_amount_scores(*(each[is_monsoon] for each in arrays)),
            by_area={
                str(area): _amount_scores(*(each[:, area_of == area] for each in arrays))
                for area in np.unique(area_of)
            },
            events=[_event_scores(ours, reference, observed_mm, chance) for chance in EVENT_MM],
        )

    return [scorecard(each) for each in sorted(hindcasts, key=lambda each: each.lead_days)]


def flatten(card: Scorecard) -> Iterator[tuple[str, str, float | None]]:
    """The scope, measure and value of each number on a scorecard."""
    for scope, amounts in {
        "overall": card.overall,
        "monsoon": card.monsoon,
        **card.by_area,
    }.items():
        low, high = amounts.skill_interval or (None, None)
        yield from _rows(
            scope,
            **asdict(amounts.errors),
            skill=amounts.skill,
            skill_low=low,
            skill_high=high,
            median_mae_mm=amounts.median_mae_mm,
        )
    for event in card.events:
        scope, counts = f"{event.threshold_mm} mm", event.contingency
        yield from _rows(scope, **asdict(counts), brier_skill=event.brier_skill)
        yield from _rows(scope, pod=counts.pod, far=counts.far, csi=counts.csi, ets=counts.ets)
        for each in event.reliability:
            chances = f"{each.from_chance * 100:.0f}-{each.to_chance:.0%}"
            yield from _rows(
                f"{scope}, {chances}", n=each.n, said=each.said, happened=each.happened
            )


def _rows(scope: str, **values: float | None) -> Iterator[tuple[str, str, float | None]]:
    return ((scope, measure, value) for measure, value in values.items())


def _amount_scores(
    forecast_mm: Rain, median_mm: Rain, reference_mm: Rain, observed_mm: Rain
) -> AmountScores:
    return AmountScores(
        measures.pooled_errors(forecast_mm, observed_mm),
        measures.skill(forecast_mm, reference_mm, observed_mm),
        measures.skill_interval(forecast_mm, reference_mm, observed_mm),
        measures.pooled_errors(median_mm, observed_mm).mae_mm,
    )


def _event_scores(
    ours: Hindcasts, reference: Hindcasts, observed_mm: Rain, chance: str
) -> EventScores:
    happened = measures.reached(observed_mm, EVENT_MM[chance])
    has_chances = np.isfinite(ours.chances[chance]).all()
    return EventScores(
        EVENT_MM[chance],
        measures.contingency(ours.class_mm, observed_mm, EVENT_MM[chance]),
        measures.skill(ours.chances[chance], reference.chances[chance], happened)
        if has_chances
        else None,
        measures.reliability(ours.chances[chance], happened) if has_chances else [],
    )
