"""What the quality stage made of the readings that just came, in a few lines."""

from datetime import date

from forecaster.quality.notices import quality_notices
from forecaster.rain.gauges import Quality
from forecaster.store.connection import Database
from forecaster.store.gauges import flagged_gauges
from forecaster.store.verdicts import years_with_dry_cells
from forecaster.words import counted

MAX_NOTICES = 5
MAX_CASES_NAMED = 3

_FAULTS = {
    Quality.STUCK: "the same amount again and again, or dry among wet neighbours",
    Quality.MISPLACED: "coordinates outside the stated district",
    Quality.INCOMPLETE: "telemetry for only some of the day's hours",
}


def describe_doubts(db: Database, after_batch: int) -> list[str]:
    """The doubts that later batches raised, the newest days first."""
    notices = quality_notices(db, date.min, after_batch=after_batch)[::-1]
    lines = [notice.text for notice in notices[:MAX_NOTICES]]
    if older := notices[MAX_NOTICES:]:
        lines.append(
            f"{counted(len(older), 'more doubt')}, from {older[-1].rain_date} to "
            f"{older[0].rain_date}; the view doubted_readings has them all"
        )
    if years := years_with_dry_cells(db, after_batch):
        lines.append(
            f"falsely dry cells set aside in {', '.join(map(str, years))}; the view "
            "quality_findings has the details"
        )
    return lines + [
        f"{counted(count, 'reading')} flagged {quality} ({_FAULTS[quality]}) and kept out of "
        f"district figures, first {', '.join(cases[:MAX_CASES_NAMED])}"
        for quality, count, cases in flagged_gauges(db, after_batch)
        if quality in _FAULTS
    ]
