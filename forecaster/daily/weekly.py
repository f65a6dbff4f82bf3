"""The weekly season report, as a side job of the daily run."""

from calendar import THURSDAY
from datetime import date

from forecaster.daily.desk import Desk
from forecaster.mail.delivery import undelivered
from forecaster.mail.recipients_file import read_mailing_list
from forecaster.mail.season import mail_season
from forecaster.rain.days import DAY
from forecaster.report.season.folder import publish_season, published_seasons, season_files
from forecaster.store.issues import has_issued_by
from forecaster.store.warehouse import open_snapshot

WEEK = 7 * DAY


def report_season(desk: Desk, today: date) -> list[str]:
    """On Thursday, as IMD's week ends on Wednesday, or on the first run after a missed one."""
    home, due_date = desk.home, today - (today.weekday() - THURSDAY) % 7 * DAY
    this_week = [day for day in published_seasons(home.reports) if due_date <= day <= today]
    report_date = min(this_week, default=today)
    if not (files := season_files(home.reports, report_date)):
        with open_snapshot(home) as db:
            if not has_issued_by(db, due_date):
                return []
            files = publish_season(db, home, desk.config, report_date)
    if desk.mailer is None:
        return []
    readers = read_mailing_list(home, desk.config).recipients
    span = due_date, due_date + WEEK - DAY
    return undelivered(mail_season(desk.mailer, readers, files, report_date, week=span))
