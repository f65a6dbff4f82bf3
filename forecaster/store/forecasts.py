"""Forecasts: issued ones are only ever added; a hindcast gives way to a repeat of itself."""

from datetime import date

import pandas as pd

from forecaster.rain.days import LEAD_DAYS
from forecaster.rain.issues import Issue
from forecaster.store.batches import LATEST, STANDING, revise
from forecaster.store.connection import Database

# Names and types a model's output as the table does.
AS_STORED = """
    SELECT
        place::VARCHAR AS district,
        * EXCLUDE (place) REPLACE (
            issue_date::DATE AS issue_date,
            target_date::DATE AS target_date,
            newest_reading_date::DATE AS newest_reading_date,
            model::VARCHAR AS model,
            model_version::VARCHAR AS model_version,
            intensity::VARCHAR AS intensity,
            round(forecast_mm::DOUBLE, 2) AS forecast_mm,
            round(median_mm::DOUBLE, 2) AS median_mm,
            round(low_mm::DOUBLE, 2) AS low_mm,
            round(high_mm::DOUBLE, 2) AS high_mm,
            round(p_rainy::DOUBLE, 3) AS p_rainy,
            round(p_moderate::DOUBLE, 3) AS p_moderate,
            round(p_heavy::DOUBLE, 3) AS p_heavy
        ),
        model = $official_model AS is_official
    FROM made
"""


def add_issued(db: Database, made: pd.DataFrame, issue: Issue) -> None:
    db.execute(
        f"""
        INSERT INTO internal.forecasts BY NAME
        SELECT
            *, 'issued' AS kind, $revision AS revision, $batch_id AS batch_id,
            issue_date - newest_reading_date AS delay_days
        FROM ({AS_STORED})
        """,
        {name: getattr(issue, name) for name in ("revision", "batch_id", "official_model")},
    )


def put_hindcasts(
    db: Database, made: pd.DataFrame, *, batch_id: int, delay_days: int, official_model: str
) -> None:
    """Store hindcasts in place of any with the same identity."""
    db.register("made", made)
    # The other models' hindcasts of those days are kept, but only one model can be official.
    same_days = """
        kind = 'hindcast' AND delay_days = $delay_days
        AND (issue_date, lead_days) IN (SELECT (issue_date::DATE, lead_days::INTEGER) FROM made)
        AND issue_date BETWEEN $first_date AND $last_date
    """
    revise(
        db,
        "internal.forecasts",
        f"""
        SELECT *, 'hindcast' AS kind, 1 AS revision, $delay_days AS delay_days FROM ({AS_STORED})
        UNION ALL BY NAME
        SELECT * REPLACE (model = $official_model AS is_official) FROM internal.forecasts
        WHERE replaced_in IS NULL AND {same_days} AND NOT list_contains($models, model)
        """,
        scope=same_days,
        parameters={
            "delay_days": delay_days,
            "official_model": official_model,
            "models": list(made["model"].unique()),
            "first_date": made["issue_date"].min(),
            "last_date": made["issue_date"].max(),
        },
        batch_id=batch_id,
    )
    db.unregister("made")


def read_forecasts(
    db: Database, first_date: date, last_date: date, *, as_of: int = LATEST
) -> pd.DataFrame:
    """The forecasts of a span of target dates, as they stood after batch `as_of`.

    Of an issued day, only the last revision at that time.
    """
    return db.execute(
        f"""
        SELECT * EXCLUDE (batch_id, replaced_in) FROM internal.forecasts
        WHERE target_date BETWEEN $first_date AND $last_date AND {STANDING}
        QUALIFY revision = max(revision) OVER (PARTITION BY issue_date, kind)
        """,
        {"first_date": first_date, "last_date": last_date, "as_of": as_of},
    ).df()


def issued_delays(db: Database, first_date: date, last_date: date) -> list[list[int]]:
    """For each day that was issued, the age of each district's newest reading."""
    rows = db.execute(
        """
        SELECT list(delay_days) FROM internal.forecasts
        WHERE issue_date BETWEEN ? AND ? AND kind = 'issued' AND revision = 1
            AND is_official AND lead_days = 1 AND delay_days NOT NULL
        GROUP BY issue_date
        """,
        [first_date, last_date],
    ).fetchall()
    return [delays for (delays,) in rows]


def covered_issue_dates(
    db: Database, first_date: date, last_date: date, issue: Issue, *, history_days: int
) -> set[date]:
    """The days that were issued, or that this issue's model has hindcast at its usual delay.

    A hindcast stops counting once any of the readings that it drew on has changed.
    """
    rows = db.execute(
        """
        WITH days AS (
            SELECT issue_date, bool_or(kind = 'issued') AS is_issued, max(batch_id) AS made_in
            FROM internal.forecasts
            WHERE issue_date BETWEEN $first_date AND $last_date AND replaced_in IS NULL
                AND is_official
                AND (kind = 'issued' OR (model_version = $version AND delay_days = $delay_days))
            GROUP BY issue_date HAVING count(DISTINCT lead_days) = $leads
        )
        SELECT issue_date FROM days
        WHERE is_issued OR NOT EXISTS (
            FROM internal.batches
            WHERE batch_id > made_in AND first_date <= issue_date - $delay_days::INTEGER
                AND last_date >= issue_date - $history_days::INTEGER
        )
        """,
        {
            "first_date": first_date,
            "last_date": last_date,
            "version": issue.model_version,
            "delay_days": issue.usual_delay_days,
            "leads": len(LEAD_DAYS),
            "history_days": history_days,
        },
    ).fetchall()
    return {issue_date for (issue_date,) in rows}
