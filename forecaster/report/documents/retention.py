"""Deleting the daily reports that the office no longer keeps."""

from datetime import date
from pathlib import Path

from forecaster.report.documents import folders
from forecaster.report.documents.navigation import link_adjacent_days


def delete_reports_before(reports: Path, first_kept: date) -> bool:
    """Files that someone else put in a day's folder stay. Returns whether any day was deleted."""
    old = [each.day for each in folders.published_days(reports) if each.day < first_kept]
    for day in old:
        folder = folders.day_folder(reports, day)
        for each in (*folder.glob("revision-*/"), folder):
            if not each.is_symlink():
                folders.delete_day(each)
    if old:
        link_adjacent_days(reports, max(old), folders.dates_in(reports))
    return bool(old)
