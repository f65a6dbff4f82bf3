"""When the desk revises today's forecast by itself. With nothing new it loads no array library."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import datetime

from forecaster.config import Schedule
from forecaster.daily.desk import Desk
from forecaster.geography.areas import Area
from forecaster.mail.changes import Change, changes_between
from forecaster.mail.corrections import CORRECTED_SPAN, Corrections
from forecaster.rain.days import IST, READING_TIME
from forecaster.rain.issues import Cause, Issue
from forecaster.store.connection import Database
from forecaster.store.issues import read_issued
from forecaster.store.ledger import record_review, reviewed_batch
from forecaster.store.notices import post_notice
from forecaster.store.outlooks import newest_input_batch, read_outlooks
from forecaster.store.warehouse import home_gazetteer

MAX_REVISIONS_A_DAY = 2

# Makes a revision, and lets the given function read it and abandon it before it is committed.
Reviser = Callable[[Callable[[Issue], None]], Issue]


class _NotNeededError(Exception):
    """Rolls back a draft revision."""


def is_early(instant: datetime, schedule: Schedule) -> bool:
    """Before the rain day begins and the morning's gauges are read, unless the schedule says so."""
    return instant.astimezone(IST).time() < min(READING_TIME.replace(tzinfo=None), schedule.at)


def revise_if_graver(db: Database, desk: Desk, issue: Issue, revise: Reviser) -> Issue:
    """The forecast that stands once any new readings and guidance have been considered."""
    batch_id = newest_input_batch(db)
    if batch_id < issue.batch_id or batch_id == reviewed_batch(desk.home, issue):
        return issue
    week = read_issued(db, issue.issue_date - CORRECTED_SPAN, issue.issue_date)
    earlier = [each for each in week if each.issue_date == issue.issue_date]
    areas = home_gazetteer(desk.home).on_map(desk.config.report.map)
    corrections = Corrections(db, issue.issue_date)
    # A correction is never held back, and uses up no revision that a real flood may need.
    revisions_left = MAX_REVISIONS_A_DAY - sum(
        each.cause == Cause.GRAVER and not corrections.owed(week[: week.index(each)], each, areas)
        for each in earlier
    )

    def approve(draft: Issue) -> None:
        if corrections.owed(week, draft, areas):
            return
        changes = _graver_changes(db, earlier, draft, areas)
        risks = [change for change in changes if change.is_risk]
        if risks and revisions_left <= 0:
            _post_unsent_risks(desk, issue, risks)
        # The day's last revision is not spent on light rain, because a flood may follow.
        if revisions_left <= 0 or not (changes if revisions_left > 1 else risks):
            raise _NotNeededError

    with suppress(_NotNeededError):
        return revise(approve)
    record_review(desk.home, issue, batch_id)
    return issue


def _graver_changes(
    db: Database, earlier: Sequence[Issue], draft: Issue, areas: Sequence[Area]
) -> list[Change]:
    """The changes in areas where the draft is graver than any revision that readers may hold.

    An automatic revision is not sent to an area that it makes milder, so that area's readers may
    still hold an earlier one, back to the last that was not automatic.
    """
    outlooks, changes = read_outlooks(db, draft), []
    for issue in reversed(earlier):
        found = changes_between(read_outlooks(db, issue), outlooks, areas)
        changes = [change for change in found if change.is_graver]
        areas = list(dict.fromkeys(change.area for change in changes))
        if issue.cause != Cause.GRAVER:
            break
    return changes


def _post_unsent_risks(desk: Desk, issue: Issue, risks: Sequence[Change]) -> None:
    text = (
        f"The desk has made its {MAX_REVISIONS_A_DAY} revisions of {issue.issue_date}, so nobody "
        f"has been told of this. `forecaster run --reissue` sends it. {' '.join(map(str, risks))}"
    )
    post_notice(desk.home, text, key=text)
