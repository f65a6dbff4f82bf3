"""Publishing a season report. Asking which are there loads no heavy library."""

import json
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from forecaster.config import Config
from forecaster.errors import ForecasterError
from forecaster.home import Home
from forecaster.report.documents.folders import (
    DAY_PATTERN,
    STATE_PAGE,
    explaining_write_errors,
    write_files,
)
from forecaster.store.connection import Database

FOLDER = "season"
SPREADSHEET = "season.csv"
# Written last, so a report that has it is whole.
MANIFEST = ".season.json"


@dataclass(frozen=True)
class SeasonFiles:
    headline: str
    pdf: Path
    html: Path
    csv: Path
    sentences: dict[str, str]
    """How each area of the desk's map stands, by its slug."""


def season_files(reports: Path, report_date: date) -> SeasonFiles | None:
    """None unless the date's report is whole."""
    folder = reports / FOLDER / report_date.isoformat()
    pdf, html, csv = _paths(folder)
    try:
        words = json.loads((folder / MANIFEST).read_bytes())
        files = SeasonFiles(pdf=pdf, html=html, csv=csv, **words)
    except (OSError, ValueError, TypeError):
        return None
    return files if all(path.is_file() for path in (pdf, html, csv)) else None


def published_seasons(reports: Path) -> list[date]:
    """Newest first."""
    manifests = (reports / FOLDER).glob(f"{DAY_PATTERN}/{MANIFEST}")
    return sorted((date.fromisoformat(each.parent.name) for each in manifests), reverse=True)


def publish_season(db: Database, home: Home, config: Config, report_date: date) -> SeasonFiles:
    """Write the page, the PDF and the CSV. The caller holds the job's lock."""
    from forecaster.report.documents.pdf import open_pdf_printer

    with open_pdf_printer(max_workers=1) as printer:
        from forecaster.report.documents.index import write_index
        from forecaster.report.documents.marked_parts import for_paper
        from forecaster.report.season import page, spreadsheet, summary, wording
        from forecaster.store.areas import read_atlas

        forecasts = summary.newest_forecasts(db, report_date)
        report = summary.read_season(
            db, read_atlas(db), config.report.map, report_date, forecasts=forecasts
        )
        if not report.has_history:
            period = report.state.season.period
            raise ForecasterError(
                f"There is no reading from {period.first_date} to {report_date}, so no season to "
                "report. Load readings with `forecaster import` or `forecaster fetch`."
            )
        filled = page.season_page(report, home.templates, office=config.report.office)
        pdf = printer.submit(for_paper(filled)).result()
    folder = home.reports / FOLDER / report_date.isoformat()
    files = SeasonFiles(wording.headline(report), *_paths(folder), wording.area_sentences(report))
    words = {"headline": files.headline, "sentences": files.sentences}
    with explaining_write_errors(folder):
        (folder / MANIFEST).unlink(missing_ok=True)
    contents = {
        files.pdf.name: pdf,
        files.html.name: filled.html.encode(),
        files.csv.name: spreadsheet.season_csv(report).encode(),
        MANIFEST: json.dumps(words).encode(),
    }
    write_files(folder, contents)
    write_index(home.reports, home.templates, config.report.office)
    return files


def _paths(folder: Path) -> tuple[Path, Path, Path]:
    return folder / f"{STATE_PAGE}.pdf", folder / f"{STATE_PAGE}.html", folder / SPREADSHEET
