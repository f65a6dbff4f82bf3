"""Publishing a day's reports. Asking whether they are there loads no heavy library."""

from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

from forecaster.config import Config
from forecaster.home import Home
from forecaster.rain.issues import Issue
from forecaster.report.documents import folders
from forecaster.report.documents.index import write_index
from forecaster.report.documents.marked_parts import digest_of, for_paper
from forecaster.report.documents.navigation import link_adjacent_days, with_day_links
from forecaster.report.documents.pdf import PdfPrinter, open_pdf_printer
from forecaster.store.connection import Database

if TYPE_CHECKING:
    from forecaster.report.summaries.day import DayReport


def has_reports(home: Home, issue: Issue, *, district_map: str) -> bool:
    return folders.is_complete(home.reports, issue, district_map)


def read_report(db: Database, config: Config, issue: Issue) -> "DayReport":
    from forecaster.report.summaries.assembly import assemble_report

    return assemble_report(
        db,
        issue,
        office=config.report.office,
        district_map=config.report.map,
        sources=config.sources,
    )


def publish_reports(
    db: Database, home: Home, config: Config, issue: Issue, *, printer: PdfPrinter | None = None
) -> "DayReport":
    """Write the issue's folder and the index. A printer opened earlier has had time to start."""
    with nullcontext(printer) if printer else open_pdf_printer() as printer:
        report = read_report(db, config, issue)
        manifest = folders.Manifest(
            issue.issue_date.isoformat(),
            issue.kind,
            issue.revision,
            issue.batch_id,
            report.headline,
            report.is_simulated,
            config.report.map,
        )
        with folders.explaining_write_errors(home.reports):
            with folders.staging(home.reports, manifest) as folder:
                _write_pages(report, home, folder, manifest, printer)
            link_adjacent_days(home.reports, issue.issue_date, folders.dates_in(home.reports))
    write_index(home.reports, home.templates, report.office)
    return report


def _write_pages(
    report: "DayReport", home: Home, folder: Path, manifest: folders.Manifest, printer: PdfPrinter
) -> None:
    """Enters each page in the manifest. A revision keeps the PDFs in which nothing has changed."""
    from forecaster.report.documents import spreadsheet
    from forecaster.report.documents.pages import Templates, daily_pages

    earlier_pdfs = folders.earlier_pdfs(home.reports, manifest)
    days, printing = folders.dates_in(home.reports), {}
    for page in daily_pages(report, Templates(home.templates)):
        paper, name = for_paper(page), f"{page.name}.html"
        manifest.pages[page.name] = digest_of(paper)
        if unchanged := earlier_pdfs.get((page.name, manifest.pages[page.name])):
            (folder / f"{page.name}.pdf").write_bytes(unchanged.read_bytes())
        else:
            printing[page.name] = printer.submit(paper)
        html = with_day_links(page.html, home.reports, name, manifest.day, days)
        (folder / name).write_text(html, encoding="utf-8")
    tables = {
        folders.SPREADSHEET: spreadsheet.forecast_csv(report),
        folders.AREAS_SPREADSHEET: spreadsheet.areas_csv(report, report.areas),
    } | {f"{each.area.slug}.csv": spreadsheet.areas_csv(report, [each]) for each in report.areas}
    for name, text in tables.items():
        (folder / name).write_text(text, encoding="utf-8")
    for name, pdf in printing.items():
        (folder / f"{name}.pdf").write_bytes(pdf.result())
