"""Carrying on from a copy of the history, and saying what that may have cost."""

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from uuid import uuid4

from forecaster.errors import ForecasterError
from forecaster.home import Home
from forecaster.intake.inbox import IMPORTED
from forecaster.rain.issues import Kind
from forecaster.report.documents.folders import Manifest, published_days
from forecaster.store.connection import DamagedError
from forecaster.store.copies import aside_path, history_copies, move_database
from forecaster.store.ledger import forget_answers
from forecaster.store.notices import post_notice
from forecaster.store.restoring import Restored, restoring
from forecaster.words import listed


def replace_damaged(home: Home, reason: str, *, now: datetime) -> str:
    """Set the live database aside for the newest good copy, or for none if there is no such copy.

    Returns the account of it that the operator will be mailed. The caller holds the job's lock.
    """
    kept, reports = aside_path(home, home.database), published_days(home.reports)
    account = [f"The live database was damaged ({reason})."]
    if home.database.exists():
        account.append(f"It is kept as {kept}; have the disk checked.")
    forget_answers(home)
    passed_over: list[Path] = []
    for source in history_copies(home):
        try:
            with restoring(
                home, source, displaced_to=kept, used_batch=_last_batch(reports), now=now
            ) as restored:
                account.append(f"The history was restored from {source}.")
                return _post(home, [*account, _losses(home, restored, reports)], passed_over)
        except DamagedError:
            passed_over.append(source)
    account.append(
        "There is no good copy, so THE HISTORY STARTS AFRESH. If you keep a copy elsewhere, "
        "run `forecaster restore FILE`; if not, import your readings again."
    )
    told = _post(home, account, passed_over)
    move_database(home.database, kept)
    return told


def restore_backup(home: Home, backup: Path, *, now: datetime) -> str:
    """Carry on from a copy that the operator names. The caller holds the job's lock."""
    kept = home.state / f"before-restore-{now:%Y%m%d-%H%M%S}.duckdb"
    if kept.exists():
        kept = kept.with_stem(f"{kept.stem}-{uuid4().hex[:4]}")
    reports = published_days(home.reports)
    try:
        with restoring(
            home, backup, displaced_to=kept, used_batch=_last_batch(reports), now=now
        ) as restored:
            forget_answers(home)
    except DamagedError as error:
        raise ForecasterError(
            f"{backup} is not a whole copy of history.duckdb, so nothing was changed. Try another "
            f"backup. ({error.reason})"
        ) from None
    displaced = f" The displaced database is {kept}." if kept.exists() else ""
    return f"Restored {backup}.{displaced} {_losses(home, restored, reports)}"


def _last_batch(reports: Sequence[Manifest]) -> int:
    return max((each.batch_id for each in reports), default=0)


def _post(home: Home, account: Sequence[str], damaged_copies: Sequence[Path]) -> str:
    """Post the notice, then set the damaged copies aside: an expert may get rows out of them."""
    text = " ".join(account)
    if damaged_copies:
        names = listed([path.name for path in damaged_copies])
        text += f" Also damaged, and moved to {home.damaged}: {names}."
    post_notice(home, text, key=uuid4().hex)
    for path in damaged_copies:
        move_database(path, aside_path(home, path))
    return text


def _losses(home: Home, restored: Restored, reports: Sequence[Manifest]) -> str:
    if restored.is_complete:
        return "Nothing was lost."
    if restored.last_stored_at is None:
        return "That copy is empty, so all readings and forecasts are lost. Import them again."
    lines = [
        f"Whatever was stored after {restored.last_stored_at:%Y-%m-%d %H:%M} IST may be lost. The "
        "feeds' readings are fetched again; repeat any `import`, `withdraw` or `areas add` since."
    ]
    since = str(restored.last_stored_at.date())
    if filed := sorted(
        day.name for day in (home.inbox / IMPORTED).glob("????-??-??") if day.name >= since
    ):
        lines.append(f"The inbox's files are in inbox/{IMPORTED}/, under {listed(filed)}.")
    if lost := sorted(
        each.issue_date
        for each in reports
        if each.kind == Kind.ISSUED and each.batch_id > restored.last_batch
    ):
        lines.append(f"The history has lost forecasts issued on {listed(lost)}; their PDFs remain.")
    return " ".join(lines)
