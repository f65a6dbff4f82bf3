"""The one line that the daily state report and mail carry when drought is the news."""

from forecaster.geography.areas import DISTRICTS_33
from forecaster.rain.days import DAY, MAX_DELAY_DAYS
from forecaster.rain.issues import Issue
from forecaster.report.season import wording
from forecaster.report.season.drought import due_date
from forecaster.report.season.summary import SeasonReport, read_season
from forecaster.report.summaries.departures import reported_period
from forecaster.store.areas import read_atlas
from forecaster.store.connection import Database

# Short of a deficit in the whole state, drought is news once it has this share of the districts.
NEWS_SHARE = 0.25


def drought_line(db: Database, issue: Issue, district_map: str) -> str:
    """From the readings that the issue saw. Empty when drought is not the news."""
    seen_date = issue.issue_date - min(issue.delay_days, MAX_DELAY_DAYS) * DAY
    if not reported_period(seen_date).is_monsoon or seen_date < due_date(seen_date.year):
        return ""
    atlas = read_atlas(db, as_of=issue.batch_id)
    atlas = atlas.select(area for area in atlas if area.area_set in (DISTRICTS_33, district_map))
    report = read_season(db, atlas, district_map, seen_date, forecasts={}, as_of=issue.batch_id)
    return f"{wording.headline(report)} This is not a declaration." if _is_news(report) else ""


def _is_news(report: SeasonReport) -> bool:
    in_drought = [each for each in report.districts if each.trigger and each.season.is_deficient]
    is_widespread = len(in_drought) >= NEWS_SHARE * len(report.districts)
    return is_widespread or (report.state.season.is_deficient and bool(in_drought))
