"""The daily run. Each step asks what is already done, so a rerun finishes what a crash left."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from datetime import date, datetime
from functools import partial
from typing import TYPE_CHECKING

from forecaster.daily import upkeep, weekly
from forecaster.daily.alerts import AlertKind, alert_operator, post_quality_notices
from forecaster.daily.calibrating import calibrate_when_due
from forecaster.daily.desk import Desk
from forecaster.daily.feed_health import awaits_readings, feed_notices, is_guided
from forecaster.daily.guidance_pull import pulling_guidance
from forecaster.daily.locks import BRIEF_WAIT_SECONDS, awaited_job_lock, daily_run_lock
from forecaster.daily.past_days import make_hindcast, reusable_issue
from forecaster.daily.readings_pull import pull_readings
from forecaster.daily.revising import is_early, revise_if_graver
from forecaster.daily.upgrading import make_ready
from forecaster.errors import ForecasterError, UsageError, reason_of
from forecaster.intake.import_summary import ImportSummary
from forecaster.intake.inbox import pull_inbox
from forecaster.mail.delivery import undelivered
from forecaster.mail.forecast import mail_forecast
from forecaster.mail.recipients_file import read_mailing_list
from forecaster.rain.days import IST, ist_date
from forecaster.rain.issues import Cause, Issue
from forecaster.report.documents.daily import has_reports, publish_reports
from forecaster.report.documents.pdf import open_pdf_printer
from forecaster.store.batches import newest_batch
from forecaster.store.connection import Database
from forecaster.store.issues import find_issue
from forecaster.store.ledger import Delivery, Outcome, Run, record_run
from forecaster.store.notices import untold_notices
from forecaster.store.outlooks import has_heavy_rain
from forecaster.store.warehouse import job_lock, open_warehouse

if TYPE_CHECKING:
    from forecaster.report.summaries.day import DayReport

# By name. Each takes the desk and today's date, and returns what needs the operator's attention.
SIDE_JOBS: dict[str, Callable[[Desk, date], Sequence[str]]] = {
    "The season report": weekly.report_season,
    "The monthly calibration": calibrate_when_due,
    "Deleting old reports": upkeep.delete_old_reports,
    "The backup": upkeep.back_up,
    "The check of free space": upkeep.warn_of_full_disk,
}


@dataclass(frozen=True)
class RunOptions:
    issue_date: date | None = None
    offline: bool = False
    mail: bool = True
    reissue: bool = False
    when_due: bool = False
    delay_days: int | None = None
    """Of a hindcast; by default the desk's usual one."""


@dataclass
class RunResult:
    issue: Issue | None = None
    """None while the run is not yet due, or is waiting for readings."""
    is_due: bool = True
    inbox: ImportSummary = field(default_factory=ImportSummary)
    report: "DayReport | None" = None
    """None unless this run wrote the reports."""
    deliveries: list[Delivery] = field(default_factory=list)
    messages_tried: int = 0
    notices: list[str] = field(default_factory=list)
    """What needs the operator's attention."""
    source_faults: list[str] = field(default_factory=list)
    """Failures of the live sources. They become notices once the run stops waiting for them."""


def run(desk: Desk, options: RunOptions) -> RunResult:
    now = desk.clock()
    if past_date := _past_date(options, ist_date(now)):
        return _run_past_day(desk, past_date, options.delay_days)
    if options.when_due and now.astimezone(IST).time() < desk.config.schedule.at:
        return RunResult(is_due=False)
    result = RunResult()
    with daily_run_lock(desk.home), ExitStack() as locks:
        try:
            locks.enter_context(awaited_job_lock(desk.home))
            now = desk.clock()
            make_ready(desk.home, now=now)
            with open_warehouse(desk.home) as db:
                before = newest_batch(db)
                _fetch(db, desk, options, now, result)
                _take_inbox(db, desk, now, result)
                _forecast(db, desk, options, now, result)
                post_quality_notices(db, desk.home, ist_date(now), after_batch=before)
            _mail(desk, options, result)
        except Exception as error:
            reasons = [reason_of(error), *result.source_faults, *result.notices]
            report_failure(desk, reasons, started_at=now, mail=options.mail)
            raise
        _conclude(desk, options, now, result)
    return result


def report_failure(
    desk: Desk, reasons: Sequence[str], *, started_at: datetime, mail: bool = True
) -> None:
    """Tell the operator, and the ledger if the disk allows."""
    told = alert_operator(desk, AlertKind.FAILED, reasons, now=started_at, mail=mail)
    with suppress(ForecasterError, OSError):
        record_run(desk.home, Run(ist_date(started_at), desk.clock(), Outcome.FAILED, tuple(told)))


def _past_date(options: RunOptions, today: date) -> date | None:
    """None if the run is for today."""
    issue_date = options.issue_date or today
    if issue_date > today:
        raise UsageError(f"--date {issue_date} is in the future: today is {today} in India.")
    if issue_date < today and (options.reissue or options.when_due):
        raise UsageError("--reissue and --when-due are for today's forecast; drop them or --date.")
    if issue_date == today and options.delay_days is not None:
        raise UsageError("--delay is for a past --date: today's forecast uses all that is in.")
    return issue_date if issue_date < today else None


def _run_past_day(desk: Desk, issue_date: date, delay_days: int | None) -> RunResult:
    """It takes the inbox, but neither fetches nor mails."""
    result, now = RunResult(), desk.clock()
    with job_lock(desk.home, wait_seconds=BRIEF_WAIT_SECONDS):
        earlier = untold_notices(desk.home)
        make_ready(desk.home, now=now)
        with open_warehouse(desk.home) as db:
            _take_inbox(db, desk, now, result)
            if issue := reusable_issue(db, desk, issue_date, delay_days):
                _publish_if_missing(db, desk, issue, result)
            else:
                hindcast = partial(make_hindcast, db, desk, issue_date, delay_days, now=now)
                _make_and_publish(db, desk, hindcast, result)
        posted = [each.text for each in untold_notices(desk.home) if each not in earlier]
    result.notices = list(dict.fromkeys([*posted, *result.notices]))
    return result


def _fetch(db: Database, desk: Desk, options: RunOptions, now: datetime, result: RunResult) -> None:
    if not options.offline:
        faults = result.source_faults
        with pulling_guidance(db, desk, faults, now=now, once_a_day=options.when_due):
            faults += pull_readings(db, desk, now=now, is_scheduled=options.when_due)


def _take_inbox(db: Database, desk: Desk, now: datetime, result: RunResult) -> None:
    result.inbox = pull_inbox(db, desk.home, now=now, saved_options=desk.config.files)
    result.notices += result.inbox.problems


def _forecast(
    db: Database, desk: Desk, options: RunOptions, now: datetime, result: RunResult
) -> None:
    """Issue today's forecast, revise it or leave it, and see that its reports are written."""
    schedule, make = desk.config.schedule, partial(_issue_today, db, desk, options, now)
    issue = find_issue(db, ist_date(now))
    is_owed = issue is None or (is_early(issue.made_at, schedule) and not is_early(now, schedule))
    if is_owed and not _is_waiting(db, desk, options, now):
        _make_and_publish(db, desk, partial(make, Cause.ROUTINE), result)
    elif issue is None:
        return
    elif options.reissue:
        _make_and_publish(db, desk, partial(make, Cause.REQUEST), result)
    else:
        # Graver news ends the wait of a desk that has sent only an early forecast.
        revise = partial(make, Cause.ROUTINE if is_owed else Cause.GRAVER)
        _publish_if_missing(db, desk, revise_if_graver(db, desk, issue, revise), result)
    result.notices += result.source_faults
    result.source_faults.clear()


def _issue_today(
    db: Database,
    desk: Desk,
    options: RunOptions,
    now: datetime,
    cause: Cause,
    approve: Callable[[Issue], None] = lambda _: None,
) -> Issue:
    from forecaster.daily.issuing import issue_forecast

    today = ist_date(now)
    notices = [] if options.offline else feed_notices(db, desk.config, today=today)
    return issue_forecast(
        db, desk.home, desk.config, today, now=now, notices=notices, cause=cause, approve=approve
    )


def _is_waiting(db: Database, desk: Desk, options: RunOptions, now: datetime) -> bool:
    may_wait = options.when_due and now.astimezone(IST).time() < desk.config.schedule.deadline
    today = ist_date(now)
    # News of heavy rain cannot wait for yesterday's readings.
    return (
        may_wait
        and awaits_readings(db, desk.config.sources, today=today)
        and not is_guided(db, desk.config, today=today)
        and not has_heavy_rain(db, today)
    )


def _make_and_publish(
    db: Database, desk: Desk, make: Callable[[], Issue], result: RunResult
) -> None:
    """The PDF workers start first, so that they load while the forecast is made."""
    with open_pdf_printer() as printer:
        issue = result.issue = make()
        result.report = publish_reports(db, desk.home, desk.config, issue, printer=printer)
    result.notices += issue.notices


def _publish_if_missing(db: Database, desk: Desk, issue: Issue, result: RunResult) -> None:
    result.issue = issue
    if not has_reports(desk.home, issue, district_map=desk.config.report.map):
        result.report = publish_reports(db, desk.home, desk.config, issue)
    result.notices += issue.notices


def _mail(desk: Desk, options: RunOptions, result: RunResult) -> None:
    readers = read_mailing_list(desk.home, desk.config)
    result.notices += readers.problems
    if desk.mailer and result.issue and options.mail:
        result.deliveries, result.messages_tried = mail_forecast(
            desk.mailer, desk.config, readers, result.issue, result.report
        )
        result.notices += undelivered(result.deliveries)


def _conclude(desk: Desk, options: RunOptions, started_at: datetime, result: RunResult) -> None:
    """The operator is told before the side jobs as well as after, in case one of them dies."""

    def alert(faults: Sequence[str]) -> list[str]:
        return alert_operator(desk, AlertKind.ATTENTION, faults, now=started_at, mail=options.mail)

    result.notices = alert(result.notices)
    outcome = Outcome.WAITING
    if result.issue:
        faults = _do_side_jobs(desk if options.mail else desk.without_mail(), result.issue)
        if faults or any(each.text not in result.notices for each in untold_notices(desk.home)):
            result.notices = list(dict.fromkeys([*result.notices, *alert(faults)]))
        outcome = Outcome.DEGRADED if result.notices else Outcome.DONE
    notices = (*result.notices, *result.source_faults)
    record_run(desk.home, Run(ist_date(started_at), desk.clock(), outcome, notices))


def _do_side_jobs(desk: Desk, issue: Issue) -> list[str]:
    """Each is called on every run once the forecast has gone, and sees for itself if it is due."""
    faults: list[str] = []
    for name, job in SIDE_JOBS.items():
        try:
            faults += job(desk, issue.issue_date)
        except Exception as error:
            faults.append(f"{name} failed, which did not stop the forecast: {reason_of(error)}")
    return faults
