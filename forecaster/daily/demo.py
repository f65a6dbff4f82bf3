"""Simulated readings and guidance for a demonstration, dropped in the inbox as real ones are."""

import shutil
from datetime import date

from forecaster.config import sources_off
from forecaster.errors import ForecasterError
from forecaster.home import Home
from forecaster.intake.guidance.simulator import write_simulated_guidance
from forecaster.intake.simulator import simulate, write_netcdf
from forecaster.rain.days import DAY

MARKER = "SIMULATED.txt"
SEED = 0
# A day in the thick of the simulated monsoon, with a low on its way into the state.
MONSOON_DAY = (7, 28)
# Enough for the longest window of the accuracy section, at every lead.
GUIDED_SPAN = 95 * DAY


def demo_date(today: date) -> date:
    """The latest such day that is not in the future."""
    this_year = date(today.year, *MONSOON_DAY)
    return this_year if this_year <= today else this_year.replace(year=today.year - 1)


def prepare_demo(home: Home, issue_date: date) -> None:
    """Start the demo's home afresh, with readings from last season up to the day before."""
    if (home.root / MARKER).exists():
        shutil.rmtree(home.root)
    elif home.root.exists() and any(home.root.iterdir()):
        raise ForecasterError(f"{home.root} holds other files. Run the demo from another folder.")
    home.inbox.mkdir(parents=True)
    (home.root / MARKER).write_text(
        "All rain here is simulated. `forecaster demo` replaces this folder.\n"
    )
    home.config_file.write_text(sources_off())
    write_simulated_guidance(home.inbox, issue_date - GUIDED_SPAN, issue_date, seed=SEED)
    first_date = date(issue_date.year - 1, 1, 1)
    rain_mm = simulate(first_date, issue_date - DAY, seed=SEED)
    write_netcdf(home.inbox / "simulated.nc", first_date, rain_mm)
