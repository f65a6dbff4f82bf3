"""Publishing a day's reports. Asking whether they are there loads no heavy library."""

from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

from forecaster.config import Config
from forecaster.files import replacing
from forecaster.home import Home
from forecaster.rain.issues import Issue
from forecaster.report.documents import folders
from forecaster.report.documents.press import Press, open_press
from forecaster.store.connection import Database

if TYPE_CHECKING:
    from forecaster.report.documents.pages import Templates
    from forecaster.report.summaries.day import DayReport


def has_reports(home: Home, issue: Issue) -> bool:
    return folders.is_complete(home.reports, issue)


def read_report(db: Database, config: Config, issue: Issue) -> "DayReport":
    from forecaster.report.summaries.assembly import assemble_report

    return assemble_report(db, issue, office=config.report.office)


def publish_reports(
    db: Database, home: Home, config: Config, issue: Issue, *, press: Press | None = None
) -> "DayReport":
    """Write the issue's folder and the index. A press opened earlier has had time to warm up."""
    with nullcontext(press) if press else open_press() as press:
        report = read_report(db, config, issue)
        with folders.explaining_write_errors(home.reports):
            _publish(report, home.reports, home.templates, press)
    return report


def _publish(report: "DayReport", reports: Path, overrides: Path, press: Press) -> None:
    from forecaster.report.documents.pages import Templates, daily_pages
    from forecaster.report.documents.spreadsheet import forecast_csv

    issue, templates = report.issue, Templates(overrides)
    manifest = folders.Manifest(
        issue.issue_date.isoformat(),
        issue.kind,
        issue.revision,
        issue.batch_id,
        report.headline,
        report.is_simulated,
    )
    with folders.staging(reports, manifest) as folder:
        printing = [(page, press.submit(page)) for page in daily_pages(report, templates)]
        (folder / folders.SPREADSHEET).write_text(forecast_csv(report), encoding="utf-8")
        for page, pdf in printing:
            (folder / f"{page.name}.html").write_text(page.html, encoding="utf-8")
            (folder / f"{page.name}.pdf").write_bytes(pdf.result())
    _write_index(reports, templates, report.office)


def write_index(home: Home, config: Config) -> None:
    """List the days that the reports folder holds now."""
    from forecaster.report.documents.pages import Templates

    _write_index(home.reports, Templates(home.templates), config.report.office)


def _write_index(reports: Path, templates: "Templates", office: str) -> None:
    days = folders.published_days(reports)
    index = templates.page("index.html", "index", days=days, office=office)
    with replacing(reports / folders.INDEX) as path:
        path.write_text(index.html, encoding="utf-8")
