"""Commands that set a desk up and watch it."""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from forecaster.cli.terminal import home_of
from forecaster.errors import ExitStatus, ForecasterError
from forecaster.rain.days import ist_now
from forecaster.words import counted

if TYPE_CHECKING:
    from forecaster.daily.status import Status

commands = typer.Typer()


@commands.command()
def init(context: typer.Context) -> None:
    """Write a commented forecaster.toml, and make the inbox."""
    from importlib.resources import files

    home = home_of(context)
    if home.config_file.exists():
        raise ForecasterError(f"{home.config_file} exists and was left alone. Edit it, or move it.")
    home.inbox.mkdir(parents=True, exist_ok=True)
    home.config_file.write_bytes((files("forecaster.templates") / "forecaster.toml").read_bytes())
    print(f"Wrote {home.config_file}. Set up [mail] in it, then try `forecaster run`.")


@commands.command()
def status(
    context: typer.Context,
    as_json: Annotated[bool, typer.Option("--json", help="For programs.")] = False,
) -> None:
    """Show how the desk stands. Exits 1 if the forecast is overdue, 3 if it needs attention."""
    from forecaster.config import load_config
    from forecaster.daily.status import Health, read_status

    home = home_of(context)
    found = read_status(home, load_config(home.config_file), now=ist_now())
    if as_json:
        print(json.dumps(asdict(found), indent=2, default=lambda moment: moment.isoformat()))
    else:
        for label, text in _lines(found):
            print(f"{label + ':':11}{text}")
    statuses = {Health.OVERDUE: ExitStatus.FAILED, Health.ATTENTION: ExitStatus.NEEDS_ATTENTION}
    raise typer.Exit(statuses.get(found.health, ExitStatus.DONE))


def _lines(found: "Status") -> Iterator[tuple[str, str]]:
    yield "Health", found.health
    for line in found.attention:
        yield "Attention", line
    if issue := found.issue:
        yield "Forecast", f"issued {issue.made_at:%Y-%m-%d %H:%M} IST, revision {issue.revision}"
    else:
        yield "Forecast", f"none yet for {found.today}; due by {found.due_by:%H:%M} IST"
    yield "Model", found.model + (f" (today: {issue.model_version})" if issue else "")
    if found.recipients or found.deliveries:
        yield "Mail", _mail_summary(found)
    for each in found.sources:
        newest = f"to {each.newest_date}, {counted(each.age_days or 0, 'day')} old"
        yield "Readings", f"{each.source}: {newest if each.newest_date else 'none'}"
    for model in found.guidance:
        yield "Guidance", model.sentence
    run = found.last_run
    yield "Last run", f"{run.ended_at:%Y-%m-%d %H:%M} IST, {run.outcome}" if run else "none"
    for notice in found.earlier_notices:
        yield "Earlier", notice


def _mail_summary(found: "Status") -> str:
    states = Counter(delivery.state_label for delivery in found.deliveries)
    today = ", ".join(f"{count} {state}" for state, count in states.items()) or "nothing"
    return f"{today} today; {counted(found.recipients, 'recipient')} on the list"
