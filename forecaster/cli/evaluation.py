"""The backtest command, and its scorecards as text."""

from collections.abc import Sequence
from dataclasses import astuple
from datetime import date
from typing import TYPE_CHECKING, Annotated

import typer

from forecaster.cli.terminal import date_option, home_of, print_table, warn
from forecaster.model.versions import GUIDED, Level, design_of
from forecaster.rain.days import LEAD_DAYS, MAX_DELAY_DAYS, USUAL_DELAY_DAYS, ist_now

if TYPE_CHECKING:
    from forecaster.verification.scorecard import AmountScores, Evaluation, Scorecard

commands = typer.Typer()


@commands.command()
def backtest(
    context: typer.Context,
    first_date: Annotated[date, date_option("--from", "The first target date.")],
    last_date: Annotated[date, date_option("--to", "The last target date.")],
    models: Annotated[
        list[str] | None,
        typer.Option(
            "--model", metavar="NAME", help="Repeat for several; by default the daily ones."
        ),
    ] = None,
    delay: Annotated[
        int, typer.Option(min=0, max=MAX_DELAY_DAYS, help="The age in days of the newest reading.")
    ] = USUAL_DELAY_DAYS,
    level: Annotated[
        Level, typer.Option(help="Forecast districts or single gauges.")
    ] = Level.DISTRICT,
    state_only: Annotated[
        bool, typer.Option("--state-only", help="Hide all readings from outside the state.")
    ] = False,
) -> None:
    """Hindcast past days, and print, store and draw the scores."""
    from forecaster.config import load_config
    from forecaster.report.documents.evaluation import write_evaluation
    from forecaster.report.documents.index import write_index
    from forecaster.store.warehouse import open_warehouse
    from forecaster.verification.backtesting import Backtest, run_backtest
    from forecaster.verification.score_tables import of_model

    home = home_of(context)
    config = load_config(home.config_file)
    request = Backtest(first_date, last_date, models or [], delay, level, state_only)
    with open_warehouse(home) as db:
        evaluation = run_backtest(db, home, config, request, now=ist_now())
    _print_scores(evaluation)
    if GUIDED in map(design_of, models or []) and not of_model(evaluation.scorecards, GUIDED):
        warn(
            f"There is no guidance for these days, so {GUIDED} was not scored: it would equal the "
            "rain-only model. Add runs with `forecaster fetch --guidance` or `forecaster import`."
        )
    name = f"{first_date}_{last_date}_{level}_delay-{delay}{'_state-only' * state_only}"
    path = write_evaluation(evaluation, home.reports / "backtests" / name, home.templates)
    write_index(home.reports, home.templates, config.report.office)
    print(f"\nEvaluation: {path}\nScores: {path.with_name('scores.csv')}")


def _print_scores(evaluation: "Evaluation") -> None:
    cards = evaluation.scorecards
    headline = [card for card in cards if card.hindcasts.lead_days == 1]
    print(
        f"{'SIMULATED readings. ' * evaluation.is_simulated}Hindcasts by {evaluation.level} for "
        f"{evaluation.first_date} to {evaluation.last_date}, delay {evaluation.delay_days}. "
        "Errors are in mm; skill is 1 - MSE / MSE of climatology."
    )
    if any(card.hindcasts.needs_guidance for card in cards):
        print("A model that needs guidance is scored only on the days for which there was a run.")
    _print_same_days(evaluation)
    for title, scores in (
        ("All days", [card.overall for card in cards]),
        ("Monsoon", [card.monsoon for card in cards]),
    ):
        labels = [(card.hindcasts.model, card.hindcasts.lead_days) for card in cards]
        _print_amounts(title, ("model", "lead"), labels, scores)
    for area_set, others in evaluation.other_sets.items():
        own = [card for card in others if card.hindcasts.model == cards[0].hindcasts.model]
        labels = [(card.hindcasts.model, card.hindcasts.lead_days) for card in own]
        _print_amounts(f"{area_set}, all days", ("model", "lead"), labels, [c.overall for c in own])
    first = headline[0]
    _print_amounts(
        f"{first.hindcasts.model} by district, lead 1 (the others are in backtest_scores)",
        ("district",),
        [(district,) for district in first.by_area],
        list(first.by_area.values()),
    )
    _print_events(headline)
    _print_local_heavy(headline)
    if seen := [card.hindcasts.model for card in headline if card.hindcasts.in_training]:
        warn(f"{', '.join(seen)} learnt from some of these days, which flatters the scores.")
    for area_set, others in evaluation.other_sets.items():
        learners = {each.hindcasts.model for each in others if each.hindcasts.in_training}
        for model in sorted(learners.difference(seen)):
            warn(f"{model} learnt from land in {area_set} on these days, which flatters it there.")


def _print_amounts(
    title: str,
    headings: Sequence[str],
    labels: Sequence[Sequence[object]],
    scores: Sequence["AmountScores"],
) -> None:
    print(f"\n{title}")
    print_table(
        [*headings, "n", "RMSE", "MAE", "bias", "skill", "95% from", "to", "MAE of median"],
        [
            [
                *label,
                each.errors.n,
                *(each.errors.rmse_mm, each.errors.mae_mm, each.errors.bias_mm),
                each.skill,
                *(each.skill_interval or (None, None)),
                each.median_mae_mm,
            ]
            for label, each in zip(labels, scores, strict=True)
        ],
        missing="-",
        decimals=3,
    )


def _print_same_days(evaluation: "Evaluation") -> None:
    from forecaster.verification.score_tables import comparisons, days_with

    for guide, rows in comparisons(evaluation.scorecards).items():
        print(f"\nSkill on the {days_with(guide)}, the same for every model")
        cases = [each.errors.n for each in next(iter(rows.values()))]
        print_table(
            ["model", *(f"lead {lead}" for lead in LEAD_DAYS)],
            [[model, *(each.skill for each in by_lead)] for model, by_lead in rows.items()],
            missing="-",
            decimals=3,
        )
        print(f"n: {', '.join(map(str, cases))}")


def _print_local_heavy(cards: Sequence["Scorecard"]) -> None:
    rows = [
        [card.hindcasts.model, *astuple(card.local_heavy)] for card in cards if card.local_heavy
    ]
    if rows:
        print("\nHeavy rain in any one cell of a district, lead 1")
        headings = ["model", "n", "events", "sum of chances", "Brier skill"]
        print_table(headings, rows, missing="-", decimals=3)


def _print_events(cards: Sequence["Scorecard"]) -> None:
    events = [(card.hindcasts.model, event) for card in cards for event in card.events]
    print("\nEvents, lead 1")
    print_table(
        ["model", "from", "events", "POD", "FAR", "CSI", "ETS", "Brier skill"],
        [
            [
                model,
                f"{event.threshold_mm} mm",
                event.contingency.hits + event.contingency.misses,
                *(event.contingency.pod, event.contingency.far),
                *(event.contingency.csi, event.contingency.ets),
                event.brier_skill,
            ]
            for model, event in events
        ],
        missing="-",
        decimals=3,
    )
    print("\nReliability, lead 1")
    print_table(
        ["model", "from", "n", "said", "happened"],
        [
            [model, f"{event.threshold_mm} mm", each.n, each.said, each.happened]
            for model, event in events
            for each in event.reliability
            if each.n
        ],
        decimals=3,
    )
