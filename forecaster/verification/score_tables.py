"""Scorecards laid out as tables: a row for each number, or models side by side."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict

from forecaster.model.catalogue import BASELINES
from forecaster.model.versions import GUIDED
from forecaster.verification.scorecard import SameDays, Scorecard


def comparisons(scorecards: Sequence[Scorecard]) -> dict[str, dict[str, list[SameDays]]]:
    """By each model that needs guidance, then by model: the scores on its days at each lead.

    A model is left out unless it forecast all those cases, and so is a repeat of the same days.
    """
    found: dict[str, dict[str, list[SameDays]]] = {}
    leads = len({card.hindcasts.lead_days for card in scorecards})
    for guide in dict.fromkeys(guide for card in scorecards for guide in card.same_days):
        rows = defaultdict(list)
        for card in scorecards:
            if guide in card.same_days and card.hindcasts.model not in BASELINES:
                rows[card.hindcasts.model].append(card.same_days[guide])
        whole = {model: by_lead for model, by_lead in rows.items() if len(by_lead) == leads}
        if whole not in found.values():
            found[guide] = whole
    return found


def of_model(scorecards: Sequence[Scorecard], model: str) -> list[Scorecard]:
    return [card for card in scorecards if card.hindcasts.model == model]


def score_rows(scorecards: Sequence[Scorecard]) -> list[dict[str, object]]:
    """One for each number."""
    return [
        {
            "model": card.hindcasts.model,
            "model_version": card.hindcasts.model_version,
            "lead_days": card.hindcasts.lead_days,
            "scope": scope,
            "measure": measure,
            "value": value,
        }
        for card in scorecards
        for scope, measure, value in flatten(card)
    ]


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
    if card.local_heavy:
        yield from _rows("local heavy", **asdict(card.local_heavy))
    for model, same in card.same_days.items():
        scope = days_with(model)
        yield from _rows(scope, **asdict(same.errors), skill=same.skill)
        for threshold_mm, brier_skill in same.brier_skills.items():
            yield from _rows(f"{scope}, {threshold_mm} mm", brier_skill=brier_skill)


def days_with(model: str) -> str:
    """The name of the cases that a model which needs guidance forecast."""
    return f"days with {'guidance' if model == GUIDED else model}"


def _rows(scope: str, **values: float | None) -> Iterator[tuple[str, str, float | None]]:
    return ((scope, measure, value) for measure, value in values.items())
