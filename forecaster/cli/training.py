"""The commands that train a model and choose among its versions."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated

import typer

from forecaster.cli.terminal import home_of, print_table, warn
from forecaster.model.versions import Level
from forecaster.rain.days import ist_date, ist_now

if TYPE_CHECKING:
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
    ] = "dwrpm-regional",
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


@versions.callback(invoke_without_command=True)
def models(context: typer.Context, level: LevelOption = Level.DISTRICT) -> None:
    """List the trained versions, or switch between them."""
    if context.invoked_subcommand:
        return
    from forecaster.model.cards import read_card
    from forecaster.model.versions import SHIPPED_FOLDER, card_paths, version_in_use
    from forecaster.model.years import spans

    folder, rows = home_of(context).models, []
    for version, path in sorted(card_paths(folder, level=level).items()):
        card = read_card(path)
        is_in_use = version == version_in_use(card.design, folder, level=level)
        origin = "shipped" if path.parent == SHIPPED_FOLDER else "retrained"
        years = spans(card.seen_years), spans(card.test_years)
        skill = {score.delay_days: score.skill for score in card.scores}
        rows.append([version, "yes" * is_in_use, origin, *years, skill.get(1), skill.get(0)])
    headings = ["version", "in use", "origin", "learnt from", "tested on", "skill", "at delay 0"]
    print_table(headings, rows, missing="-", decimals=3)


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
    from forecaster.model.catalogue import NETWORKS, choose_version

    home = home_of(context)
    official = load_config(home.config_file).model.official
    card = choose_version(name, home.models, level=level)
    print(f"{card.design} is now {card.version}.")
    is_pinned = official not in NETWORKS and official.rpartition("-")[0] == card.design
    if level is Level.DISTRICT and is_pinned and official != card.version:
        warn(
            f"{home.config_file} holds the daily run to {official}. "
            f'Set official = "{card.design}" under [model] for this choice to take effect.'
        )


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
