"""reports/index.html: the days, the season reports and the backtests. Importing it is quick."""

from datetime import date
from pathlib import Path

from forecaster.report.documents import folders


def write_index(reports: Path, overrides: Path, office: str) -> None:
    from forecaster.report.documents.pages import Templates

    seasons = reports.glob(f"season/{folders.DAY_PATTERN}/{folders.STATE_PAGE}.html")
    backtests = sorted(each.parent for each in reports.glob("backtests/*/evaluation.html"))
    index = Templates(overrides).page(
        "index.html",
        "index",
        days=folders.published_days(reports),
        seasons=sorted((date.fromisoformat(each.parent.name) for each in seasons), reverse=True),
        backtests={each.name: sorted(csv.name for csv in each.glob("*.csv")) for each in backtests},
        office=office,
    )
    folders.write_files(reports, {folders.INDEX: index.html.encode()})
