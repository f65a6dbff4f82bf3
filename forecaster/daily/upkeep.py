"""What follows the day's forecast: backups, old reports and the disk's free space."""

import shutil
from datetime import date

from forecaster.daily.desk import Desk
from forecaster.rain.days import DAY
from forecaster.report.documents.index import write_index
from forecaster.report.documents.retention import delete_reports_before
from forecaster.store.backups import keep_backups
from forecaster.store.ledger_file import renew_spare_ledger

MB = 10**6
# Some months of reports and history.
RESERVE_BYTES = 500 * MB
# A new snapshot, a new backup and a restored database are each written before an old file goes.
RESERVE_COPIES = 3


def back_up(desk: Desk, today: date) -> list[str]:
    renew_spare_ledger(desk.home)
    if count := desk.config.storage.backups:
        keep_backups(desk.home, today, count=count)
    return []


def delete_old_reports(desk: Desk, today: date) -> list[str]:
    """Once a day, so that an old day which someone has just rendered stays until tomorrow."""
    home, days = desk.home, desk.config.storage.keep_reports_days
    if days is None:
        return []
    first_kept = today - days * DAY
    done = home.state / "reports-kept-from"
    if not (done.exists() and done.read_bytes() == str(first_kept).encode()):
        if delete_reports_before(home.reports, first_kept):
            write_index(home.reports, home.templates, desk.config.report.office)
        done.write_bytes(str(first_kept).encode())
    return []


def warn_of_full_disk(desk: Desk, today: date) -> list[str]:
    """One warning for each disk, since the reports and the backups may be linked to others."""
    home = desk.home
    wanted_bytes = RESERVE_BYTES + RESERVE_COPIES * home.database.stat().st_size
    folders = (home.backups, home.reports, home.snapshot.parent, home.state, home.root)
    by_disk = {folder.stat().st_dev: folder for folder in folders if folder.exists()}
    return [
        f"The disk that holds {folder} is nearly full: {free_bytes // MB:,} MB are free, and the "
        f"desk wants {wanted_bytes // MB:,} MB in hand. Make room, or set "
        "storage.keep_reports_days; see docs/recovery.md."
        for folder in by_disk.values()
        if (free_bytes := shutil.disk_usage(folder).free) < wanted_bytes
    ]
