"""The daily job's monthly calibration. Until one is due it loads no array library."""

from datetime import date

from forecaster.daily.desk import Desk
from forecaster.model.versions import GUIDED, last_calibration_date, mark_calibration
from forecaster.store.notices import post_notice

EVERY_DAYS = 30


def calibrate_when_due(desk: Desk, today: date) -> list[str]:
    """The month counts from the desk's first run, its last try, or the operator's last choice."""
    if not desk.config.model.calibrate_monthly or desk.config.model.official != GUIDED:
        return []
    last_date = last_calibration_date(desk.home.models)
    if last_date and 0 <= (today - last_date).days < EVERY_DAYS:
        return []
    # Marked first, so that a calibration that fails is not tried again every half hour.
    mark_calibration(desk.home.models, today)
    if last_date:
        _calibrate(desk)
    return []


def _calibrate(desk: Desk) -> None:
    from forecaster.verification.calibration import TooFewPairsError, calibrate

    try:
        calibration = calibrate(desk.home, desk.config.model.official)
    except TooFewPairsError:
        return
    if calibration.is_adopted:
        new, old = calibration.card.held_out
        post_notice(
            desk.home,
            f"The guidance weights were refitted, and {new.version} forecasts from now on. On "
            f"{new.weeks} weeks left out of the fit its RMSE was {new.rmse_mm:.2f} mm, against "
            f"{old.rmse_mm:.2f}. To go back: `forecaster models use {old.version}`.",
            key=f"calibrated {new.version}",
        )
