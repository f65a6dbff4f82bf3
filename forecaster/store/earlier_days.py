"""When a source sends a day again and the new version is not believed, the earlier one stands."""

from datetime import date

from forecaster.store.connection import Database, scalar

NO_DAYS = "(SELECT '' AS source, NULL::DATE AS rain_date, 0 AS last_batch WHERE false)"
# Follows a table of readings, and drops those that came after the earlier ones that still stand.
WITHOUT_LATER = """
    ANTI JOIN {} AS earlier ON earlier.source = readings.source
        AND earlier.rain_date = readings.rain_date AND readings.batch_id > last_batch
"""


def earlier_days(db: Database, first_date: date, last_date: date) -> str:
    """A table of source, rain_date and last_batch: days that stand as they were sent before.

    The search is slow, so it is skipped unless some whole day of the span is in doubt.
    """
    query = """
        SELECT 1 FROM internal.verdicts
        WHERE rain_date BETWEEN ? AND ? AND extent = 'day' AND replaced_in IS NULL LIMIT 1
    """
    if not scalar(db, query, [first_date, last_date]):
        return NO_DAYS
    return f"internal.earlier_days(DATE '{first_date}', DATE '{last_date}')"
