"""forecast.csv: the day's numbers, a row for each district and lead. Missing is an empty cell."""

import csv
import io
from dataclasses import asdict

from forecaster.rain.days import window
from forecaster.report.summaries.day import DayReport, DistrictReport
from forecaster.report.summaries.forecasts import Forecast

# A spreadsheet would run text that begins with one of these.
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def forecast_csv(report: DayReport) -> str:
    rows = [_row(report, each, day) for each in report.districts for day in each.forecasts]
    text = io.StringIO()
    writer = csv.DictWriter(text, rows[0], lineterminator="\n")
    writer.writeheader()
    writer.writerows({name: _inert(value) for name, value in row.items()} for row in rows)
    return text.getvalue()


def _row(report: DayReport, place: DistrictReport, forecast: Forecast) -> dict[str, object]:
    issue, newest, season = report.issue, place.newest, place.season
    begins_at, ends_at = window(forecast.target_date)
    return {
        "district": place.district.name,
        "issue_date": issue.issue_date,
        **asdict(forecast),
        "intensity": forecast.intensity.label,
        "window_begins_at": begins_at.isoformat(),
        "window_ends_at": ends_at.isoformat(),
        "kind": issue.kind,
        "revision": issue.revision,
        "data": "SIMULATED" if report.is_simulated else "real",
        "model": issue.official_model,
        "model_version": issue.model_version,
        "newest_reading_date": newest and newest.rain_date,
        "newest_reading_mm": newest and round(newest.rain_mm, 1),
        "newest_reading_source": newest and newest.source,
        "season_mm": season.total.rain_mm and round(season.total.rain_mm, 1),
        "season_normal_mm": round(season.normal_mm, 1),
        "season_missing_days": season.total.missing_days,
        "season_departure_percent": season.percent,
        "season_class": season.departure and season.departure.code,
    }


def _inert(value: object) -> object:
    return f"'{value}" if isinstance(value, str) and value.startswith(FORMULA_STARTS) else value
