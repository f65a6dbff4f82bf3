"""The daily run. Each step asks what is already done, so a rerun finishes what a crash left."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, datetime

from forecaster.daily import upkeep
from forecaster.daily.alerts import Trouble, alert_operator
from forecaster.daily.delays import usual_delay_days
from forecaster.daily.desk import Desk
from forecaster.daily.feed_health import awaits_readings, feed_notices
from forecaster.daily.upgrading import make_ready
from forecaster.errors import ForecasterError, UsageError
from forecaster.intake.feeds import fetch_plan
from forecaster.intake.import_summary import ImportSummary
from forecaster.intake.inbox import pull_inbox
from forecaster.mail.mailing import mail_forecast, undelivered
from forecaster.model.versions import version_in_use
from forecaster.rain.days import IST, ist_date
from forecaster.rain.issues import Issue, Kind
from forecaster.report.documents.daily import has_reports, publish_reports
from forecaster.report.documents.press import open_press
from forecaster.store.batches import newest_batch
from forecaster.store.connection import Database
from forecaster.store.issues import find_issue
from forecaster.store.ledger import Delivery, Outcome, Run, read_answers, record_run
from forecaster.store.warehouse import job_lock, open_warehouse

# Leaves time to store the last download within five minutes.
FETCH_BUDGET_SECONDS = 290
# Long enough to outwait a `fetch` that is storing a download, but not another run.
LOCK_WAIT_SECONDS = 1

# By name. Each takes the desk and today's date, and returns what needs the operator's attention.
SIDE_JOBS: dict[str, Callable[[Desk, date], Sequence[str]]] = {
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
    deliveries: list[Delivery] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    """What needs the operator's attention."""
    passing_faults: list[str] = field(default_factory=list)
    """Failures of the live sources, which matter once they are no longer being waited out."""


def run(desk: Desk, options: RunOptions) -> RunResult:
    now = desk.clock()
    issue_date = _issue_date(options, now)
    if options.when_due and now.astimezone(IST).time() < desk.config.schedule.at:
        return RunResult(is_due=False)
    result = RunResult()
    with job_lock(desk.home, wait_seconds=LOCK_WAIT_SECONDS):
        if issue_date < ist_date(now):
            _produce(desk, options, issue_date, now, result)
            return result
        try:
            _produce(desk, options, issue_date, now, result)
            if options.mail:
                _mail(desk, result)
        except Exception as error:
            reasons = [_why(error), *result.passing_faults, *result.notices]
            report_failure(desk, reasons, started_at=now, mail=options.mail)
            raise
        if result.issue:
            _do_side_jobs(desk, issue_date, result)
        _conclude(desk, options, now, result)
    return result


def report_failure(
    desk: Desk, reasons: Sequence[str], *, started_at: datetime, mail: bool = True
) -> None:
    """Tell the operator, and the ledger if the disk allows."""
    reasons = alert_operator(desk, Trouble.FAILED, reasons, now=started_at, mail=mail)
    failure = Run(ist_date(started_at), desk.clock(), Outcome.FAILED, tuple(reasons))
    with suppress(ForecasterError, OSError):
        record_run(desk.home, failure)


def _issue_date(options: RunOptions, now: datetime) -> date:
    today = ist_date(now)
    issue_date = options.issue_date or today
    if issue_date > today:
        raise UsageError(f"--date {issue_date} is in the future: today is {today} in India.")
    if issue_date < today and (options.reissue or options.when_due):
        raise UsageError("--reissue and --when-due are for today's forecast; drop them or --date.")
    if issue_date == today and options.delay_days is not None:
        raise UsageError("--delay is for a past --date: today's forecast uses all that is in.")
    return issue_date


def _produce(
    desk: Desk, options: RunOptions, issue_date: date, now: datetime, result: RunResult
) -> None:
    """Readings, forecast, reports and snapshot."""
    is_live = issue_date == ist_date(now) and not options.offline
    make_ready(desk.home, now=now)
    with open_warehouse(desk.home) as db:
        if is_live:
            _fetch(desk, options, now, result)
        result.inbox = pull_inbox(db, desk.home, now=now)
        result.notices += result.inbox.problems

        issue = find_issue(db, issue_date)
        may_wait = options.when_due and now.astimezone(IST).time() < desk.config.schedule.deadline
        if (
            issue is None
            and may_wait
            and awaits_readings(db, desk.config.sources, today=issue_date)
        ):
            return
        result.notices += result.passing_faults
        result.passing_faults.clear()

        delay_days = _hindcast_delay_days(db, options, issue_date, issue, now)
        if options.reissue or (issue and _is_outdated_hindcast(db, desk, issue, delay_days)):
            issue = None
        if issue is None or not has_reports(desk.home, issue):
            # The PDF workers load while the forecast is being made.
            with open_press() as press:
                issue = issue or _forecast(db, desk, issue_date, now, delay_days, is_live=is_live)
                publish_reports(db, desk.home, desk.config, issue, press=press)
    result.issue = issue
    result.notices += issue.notices


def _hindcast_delay_days(
    db: Database, options: RunOptions, issue_date: date, issue: Issue | None, now: datetime
) -> int | None:
    """None for today, whose forecast withholds nothing."""
    if issue_date == ist_date(now):
        return None
    if options.delay_days is None:
        return usual_delay_days(db, issue_date)
    if issue and issue.kind == Kind.ISSUED:
        raise UsageError(
            f"A forecast was issued on {issue_date}, and its reports stay as they are. Drop "
            "--delay, or use `forecaster backtest` to try another."
        )
    return options.delay_days


def _forecast(
    db: Database,
    desk: Desk,
    issue_date: date,
    now: datetime,
    delay_days: int | None,
    *,
    is_live: bool,
) -> Issue:
    from forecaster.daily.issuing import issue_forecast

    notices = feed_notices(db, desk.config.sources, today=issue_date) if is_live else []
    return issue_forecast(
        db,
        desk.home,
        desk.config,
        issue_date,
        now=now,
        hindcast_delay_days=delay_days,
        notices=notices,
    )


def _fetch(desk: Desk, options: RunOptions, now: datetime, result: RunResult) -> None:
    today = ist_date(now)
    with open_warehouse(desk.home) as db:
        plan = fetch_plan.plan_daily(db, desk.config.sources, today=today)
        is_waiting = find_issue(db, today) is None
    if options.when_due:
        answers = read_answers(desk.home)
        plan = fetch_plan.without_repeats(plan, answers, today=today, is_waiting=is_waiting)
    if plan:
        from forecaster.intake.feeds.fetching import fetch

        result.passing_faults += fetch(
            desk.home,
            desk.config.sources,
            plan,
            now=now,
            progress=desk.progress,
            budget_seconds=FETCH_BUDGET_SECONDS,
        ).problems


def _is_outdated_hindcast(db: Database, desk: Desk, issue: Issue, delay_days: int | None) -> bool:
    """A hindcast is made again once the warehouse, the model or the delay has changed."""
    official = desk.config.model.official
    version = version_in_use(official, desk.home.models) or official
    is_current = (issue.batch_id, issue.model_version, issue.usual_delay_days) == (
        newest_batch(db),
        version,
        delay_days,
    )
    return issue.kind == Kind.HINDCAST and not is_current


def _mail(desk: Desk, result: RunResult) -> None:
    if desk.config.mail and result.issue:
        result.deliveries = mail_forecast(
            desk.home,
            desk.config,
            desk.config.mail,
            result.issue,
            password=desk.password,
            clock=desk.clock,
        )
        result.notices += undelivered(result.deliveries)


def _do_side_jobs(desk: Desk, today: date, result: RunResult) -> None:
    """Each is called on every run once the forecast has gone, and sees for itself if it is due."""
    for name, job in SIDE_JOBS.items():
        try:
            result.notices += job(desk, today)
        except Exception as error:
            result.notices.append(f"{name} failed, which did not stop the forecast: {_why(error)}")


def _why(error: Exception) -> str:
    return str(error) if isinstance(error, ForecasterError | OSError) else repr(error)


def _conclude(desk: Desk, options: RunOptions, started_at: datetime, result: RunResult) -> None:
    result.notices = alert_operator(
        desk, Trouble.ATTENTION, result.notices, now=started_at, mail=options.mail
    )
    outcome = Outcome.DEGRADED if result.notices else Outcome.DONE
    notices = (*result.notices, *result.passing_faults)
    outcome = outcome if result.issue else Outcome.WAITING
    record_run(desk.home, Run(ist_date(started_at), desk.clock(), outcome, notices))
