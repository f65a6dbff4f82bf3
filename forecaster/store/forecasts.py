"""Forecasts: issued ones are only ever added; a hindcast is replaced when it is made again."""

from collections.abc import Sequence
from datetime import date, datetime

import pandas as pd

from forecaster.rain.days import LEAD_DAYS
from forecaster.rain.issues import Issue
from forecaster.store.batches import LATEST, STANDING, revise
from forecaster.store.connection import Database, registered
from forecaster.store.held_runs import utc_timestamp

# A model's output as the table holds it, with NULL in the columns that the model does not give.
AS_STORED = """
    (SELECT * EXCLUDE (batch_id, replaced_in) FROM internal.forecasts LIMIT 0)
    UNION ALL BY NAME
    SELECT
        * EXCLUDE (place) REPLACE (
            issue_date::DATE AS issue_date,
            target_date::DATE AS target_date,
            newest_reading_date::DATE AS newest_reading_date
        ),
        model = $official_model AS is_official, {identity}
    FROM made
"""
# A weather model's own figure: it comes from a run, and has no distribution.
IS_RAW_GUIDANCE = "guidance_run_at IS NOT NULL AND median_mm IS NULL"
COVERED_ISSUE_DATES = """
    WITH stored AS (
        FROM internal.forecasts
        SEMI JOIN (SELECT stored_set AS area_set, area FROM internal.areas)
            USING (area_set, area)
        WHERE issue_date BETWEEN $first_date AND $last_date AND replaced_in IS NULL
    ),
    wanted AS (SELECT count(*) AS areas FROM internal.areas WHERE area_set = stored_set),
    hindcast AS (
        SELECT issue_date, max(batch_id) AS made_in FROM stored, wanted
        WHERE kind = 'hindcast' AND delay_days = $delay_days AND model_version IN $versions
            AND is_official = (model = $official_model)
        GROUP BY issue_date, areas HAVING count(*) = areas * $leads * len($versions)
    )
    SELECT issue_date FROM stored, wanted
    WHERE kind = 'issued' AND is_official AND lead_days = 1
    GROUP BY issue_date, revision, areas HAVING count(*) = areas
    UNION
    SELECT issue_date FROM hindcast
    WHERE NOT EXISTS (
        FROM internal.batches
        WHERE batch_id > made_in AND first_date <= issue_date - $delay_days::INTEGER
            AND last_date >= issue_date - $history_days::INTEGER
    ) AND NOT EXISTS (
        FROM internal.guidance_history
        WHERE greatest(batch_id, withdrawn_in) > made_in
            AND run_at - to_days((issue_date - $first_date)::INTEGER)
                BETWEEN $first_run_at AND $last_run_at
    )
"""


def add_issued(db: Database, made: pd.DataFrame, issue: Issue) -> None:
    identity = """
        'issued' AS kind, $revision AS revision,
        issue_date::DATE - newest_reading_date::DATE AS delay_days
    """
    with registered(db, made=made):
        db.execute(
            f"""
            INSERT INTO internal.forecasts BY NAME
            SELECT *, $batch_id AS batch_id FROM ({AS_STORED.format(identity=identity)})
            """,
            {
                "revision": issue.revision,
                "batch_id": issue.batch_id,
                "official_model": issue.official_model,
            },
        )


def put_hindcasts(
    db: Database, made: pd.DataFrame, *, batch_id: int, delay_days: int, official_model: str
) -> None:
    """Store hindcasts in place of any with the same identity."""
    identity = "'hindcast' AS kind, 1 AS revision, $delay_days AS delay_days"
    # The other models' hindcasts of those days are kept, but only one model can be official.
    # Raw guidance comes with every hindcast, so a row of it that is not repeated has lost its run.
    same_days = """
        kind = 'hindcast' AND delay_days = $delay_days
        AND issue_date BETWEEN $first_date AND $last_date
        AND (issue_date, lead_days) IN (SELECT (issue_date::DATE, lead_days::INTEGER) FROM days)
    """
    days = made[["issue_date", "lead_days"]].drop_duplicates()
    with registered(db, made=made, days=days):
        revise(
            db,
            "internal.forecasts",
            f"""
            {AS_STORED.format(identity=identity)}
            UNION ALL BY NAME
            SELECT * REPLACE (model = $official_model AS is_official) FROM internal.forecasts
            WHERE replaced_in IS NULL AND {same_days} AND NOT list_contains($models, model)
                AND NOT ({IS_RAW_GUIDANCE})
            """,
            scope=same_days,
            parameters={
                "delay_days": delay_days,
                "official_model": official_model,
                "models": list(made["model"].unique()),
                "first_date": days["issue_date"].min(),
                "last_date": days["issue_date"].max(),
            },
            batch_id=batch_id,
            order="issue_date, area_set, area, model, lead_days",
        )


def read_forecasts(
    db: Database, first_date: date, last_date: date, *, as_of: int = LATEST
) -> pd.DataFrame:
    """The forecasts of a span of target dates, as they stood after batch `as_of`.

    Of an issued day, only the last revision at that time. A district that is the same on both
    maps is under its `Area.original`.
    """
    return db.execute(
        f"""
        SELECT * EXCLUDE (batch_id, replaced_in) FROM internal.forecasts
        WHERE target_date BETWEEN $first_date AND $last_date AND {STANDING}
        QUALIFY revision = max(revision) OVER (PARTITION BY issue_date, kind)
        """,
        {"first_date": first_date, "last_date": last_date, "as_of": as_of},
    ).df()


def covered_issue_dates(
    db: Database,
    first_date: date,
    last_date: date,
    issue: Issue,
    *,
    versions: Sequence[str],
    history_days: int,
    run_span: tuple[datetime, datetime],
) -> set[date]:
    """The days on which every area was issued, or hindcast by all these versions at every lead.

    A hindcast counts at the issue's usual delay, and until any reading or weather-model run that
    it could draw on changes. `run_span` holds the starts of those runs for `first_date`.
    """
    rows = db.execute(
        COVERED_ISSUE_DATES,
        {
            "first_date": first_date,
            "last_date": last_date,
            "versions": list(versions),
            "official_model": issue.official_model,
            "delay_days": issue.usual_delay_days,
            "leads": len(LEAD_DAYS),
            "history_days": history_days,
            "first_run_at": utc_timestamp(run_span[0]),
            "last_run_at": utc_timestamp(run_span[1]),
        },
    ).fetchall()
    return {issue_date for (issue_date,) in rows}
