"""The scorecards of backtests."""

from datetime import date

import pandas as pd

from forecaster.store.batches import revise
from forecaster.store.connection import Database, registered


def put_scores(
    db: Database,
    scores: pd.DataFrame,
    *,
    batch_id: int,
    level: str,
    first_date: date,
    last_date: date,
    delay_days: int,
) -> None:
    """Store model, model_version, lead_days, scope, measure and value, replacing a repeat's."""
    backtest = {
        "level": level,
        "first_date": first_date,
        "last_date": last_date,
        "delay_days": delay_days,
    }
    with registered(db, scored=scores):
        revise(
            db,
            "internal.scores",
            f"SELECT *, {', '.join(f'${name} AS {name}' for name in backtest)} FROM scored",
            scope=" AND ".join(f"{name} = ${name}" for name in backtest)
            + " AND (model, model_version) IN (SELECT (model, model_version) FROM scored)",
            parameters=backtest,
            batch_id=batch_id,
            order="first_date, model, lead_days",
        )
