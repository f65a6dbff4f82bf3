"""The commands that train or calibrate a model, and choose among its versions."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated

import typer

from forecaster.cli.terminal import home_of, print_table, warn
from forecaster.home import Home
from forecaster.model.versions import (
    GUIDED,
    REGIONAL,
    SHIPPED_FOLDER,
    Level,
    card_paths,
    design_of,
    mark_calibration,
    version_in_use,
)
from forecaster.rain.days import ist_date, ist_now

if TYPE_CHECKING:
    from forecaster.verification.calibration import Calibration
    from forecaster.verification.retraining import Progress, Retrained

commands = typer.Typer()
versions = typer.Typer()
commands.add_typer(versions, name="models")

LevelOption = Annotated[Level, typer.Option(help="Models of districts or of single gauges.")]


@commands.command()
def train(
    context: typer.Context,
    model: Annotated[
        str, typer.Option(metavar="NAME", help="dwrpm-regional, dwrpm, mlp, lstm or cnn.")
    ] = REGIONAL,
    level: LevelOption = Level.DISTRICT,
    seed: Annotated[int, typer.Option(min=0, max=2**31, help="The same seed repeats a run.")] = 0,
    effort: Annotated[
        float, typer.Option(min=0.001, max=10, help="0.1 is a trial in a tenth of the time.")
    ] = 1.0,
) -> None:
    """Train a new version on the stored history, and compare it with the one in use."""
    from forecaster.verification.retraining import Request, retrain

    request = Request(model, level, seed, effort)
    with _tensorflow_settings(), _progress(f"Training {model}") as progress:
        retrained = retrain(home_of(context), request, progress, today=ist_date(ist_now()))
    _print_outcome(retrained)


@commands.command()
def calibrate(context: typer.Context) -> None:
    """Refit the guidance weights on the stored history, and adopt them if they are better."""
    from forecaster.config import load_config
    from forecaster.verification import calibration

    home = home_of(context)
    official = load_config(home.config_file).model.official
    outcome = calibration.calibrate(home, official)
    mark_calibration(home.models, ist_date(ist_now()))
    _print_calibration(outcome)
    if outcome.is_adopted:
        _warn_if_pinned(home, official, outcome.card.version)


@versions.callback(invoke_without_command=True)
def models(context: typer.Context, level: LevelOption = Level.DISTRICT) -> None:
    """List the trained versions, or switch between them."""
    if context.invoked_subcommand:
        return
    folder = home_of(context).models
    paths = [path for _, path in sorted(card_paths(folder, level=level).items())]
    networks = [_network_row(path, folder, level) for path in paths if not _is_guided(path)]
    headings = ["version", "in use", "origin", "learnt from"]
    print_table([*headings, "tested on", "skill", "at delay 0"], networks, missing="-", decimals=3)
    if guided := [_guided_row(path, folder) for path in paths if _is_guided(path)]:
        print()
        print_table(
            [*headings, "weather models", "held-out RMSE", "before"],
            guided,
            missing="-",
            decimals=3,
        )


@versions.command()
def use(
    context: typer.Context,
    name: Annotated[
        str, typer.Argument(help="A version; or a model's bare name, for its shipped weights.")
    ],
    level: LevelOption = Level.DISTRICT,
) -> None:
    """Forecast with this version from the next run on. Earlier forecasts keep their own."""
    from forecaster.config import load_config
    from forecaster.model.catalogue import choose_version

    home = home_of(context)
    official = load_config(home.config_file).model.official
    card = choose_version(name, home.models, level=level)
    print(f"{card.design} is now {card.version}.")
    if card.design == GUIDED:
        mark_calibration(home.models, ist_date(ist_now()))
    if level is Level.DISTRICT:
        _warn_if_pinned(home, official, card.version)


def _is_guided(card_path: Path) -> bool:
    return design_of(card_path.stem) == GUIDED


def _network_row(path: Path, folder: Path, level: Level) -> list[object]:
    from forecaster.model.cards import read_card
    from forecaster.model.years import spans

    card = read_card(path)
    skill = {score.delay_days: score.skill for score in card.scores}
    years = spans(card.seen_years), spans(card.test_years)
    return [*_version_cells(path, folder, level, "retrained"), *years, skill.get(1), skill.get(0)]


def _guided_row(path: Path, folder: Path) -> list[object]:
    from forecaster.model.cards import read_guided_card

    card = read_guided_card(path)
    own = [span for span in card.fitted if span.in_state]
    learnt = ", ".join(f"{span.first_date} to {span.last_date}" for span in own)
    return [
        *_version_cells(path, folder, Level.DISTRICT, "calibrated"),
        learnt or "outside the state",
        ", ".join(card.weights.models),
        *[*(score.rmse_mm for score in card.held_out), None, None][:2],
    ]


def _version_cells(path: Path, folder: Path, level: Level, made_here: str) -> list[str]:
    """A version's name, whether it is in use, and its origin."""
    is_in_use = path.stem == version_in_use(design_of(path.stem), folder, level=level)
    return [path.stem, "yes" * is_in_use, "shipped" if path.parent == SHIPPED_FOLDER else made_here]


def _warn_if_pinned(home: Home, official: str, version: str) -> None:
    if design_of(official) == design_of(version) and official not in (version, design_of(version)):
        warn(
            f"{home.config_file} holds the daily run to {official}. "
            f'Set official = "{design_of(version)}" under [model] for this choice to take effect.'
        )


def _print_calibration(calibration: "Calibration") -> None:
    card = calibration.card
    new, old = card.held_out
    span = card.fitted[-1]
    print(
        f"Refitted on {card.cases:,} cases from {span.first_date} to {span.last_date}.\n\n"
        f"On the {new.weeks} weeks left out of the fit, all places and leads together"
    )
    print_table(
        ["version", "", "n", "RMSE", "loss", "weeks won"],
        [
            [new.version, "new", new.cases, new.rmse_mm, new.loss, calibration.better_weeks],
            [old.version, "in use", old.cases, old.rmse_mm, old.loss, None],
        ],
        missing="-",
        decimals=3,
    )
    if calibration.is_adopted:
        print(
            f"\n{GUIDED} is now {new.version}. To go back: `forecaster models use {old.version}`."
        )
    else:
        print(f"\nThe new weights are not clearly better, so {old.version} stays in use.")


@contextmanager
def _tensorflow_settings() -> Iterator[None]:
    """Keep TensorFlow quiet, and Keras away from the user's own ~/.keras."""
    with TemporaryDirectory() as keras_home:
        os.environ.update(KERAS_BACKEND="tensorflow", KERAS_HOME=keras_home)
        os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
        yield


@contextmanager
def _progress(title: str) -> Iterator["Progress"]:
    """A bar on a terminal; in a log, a line for each round."""
    from rich import progress
    from rich.console import Console

    console = Console(stderr=True)
    with progress.Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task(title, total=None)

        def report(done: int, planned: int, loss: float | None) -> None:
            bar.update(task, completed=done, total=planned)
            if loss is not None:
                line = f"{title}: {done / planned:.0%}, loss on the stopping years {loss:.4f}"
                print(line, file=sys.stderr)

        yield report


def _print_outcome(retrained: "Retrained") -> None:
    from forecaster.model.years import spans

    card = retrained.card
    print(
        f"Saved {card.version}: trained on {spans(card.training_years)}, "
        f"stopped on {spans(card.stopping_years)}."
    )
    if retrained.compared_years:
        print(f"\nThe next rain day in {spans(retrained.compared_years)}, which no version saw")
        print_table(
            ["version", "", "delay", "n", "RMSE", "MAE", "skill"],
            [
                [version, "new" if version == card.version else "in use", *dict(score).values()]
                for version, scores in retrained.comparison.items()
                for score in scores
            ],
            missing="-",
            decimals=3,
        )
    else:
        warn(
            f"The version in use learnt from {spans(card.test_years)}, the newest years here, so "
            "the two cannot be compared fairly. Import later years before you switch."
        )
    if card.level == Level.GAUGE:
        print(f"\nScore it with `forecaster backtest --level gauge --model {card.design}`.")
    else:
        print(f"\nNothing changes until you run `forecaster models use {card.version}`.")
