"""The day's numbers as CSV, a row for each area and lead. Missing is an empty cell."""

import csv
import io
from collections.abc import Mapping, Sequence

from forecaster.rain.days import window
from forecaster.report.summaries import wording
from forecaster.report.summaries.day import AreaReport, DayReport
from forecaster.report.summaries.forecasts import Forecast

# A spreadsheet would run text that begins with one of these.
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def forecast_csv(report: DayReport) -> str:
    """The districts of the state's map."""
    return csv_text(
        [
            {"district": place.area.name} | _row(report, place, day)
            for place in report.districts
            for day in place.days
        ]
    )


def areas_csv(report: DayReport, places: Sequence[AreaReport]) -> str:
    return csv_text(
        [
            {"area_set": place.area.area_set, "area": place.area.name}
            | _row(report, place, day)
            | {"volume_million_m3": round(place.volume_of(day.forecast_mm) or 0, 2)}
            for place in places
            for day in place.days
        ]
    )


def csv_text(rows: Sequence[Mapping[str, object]]) -> str:
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]), lineterminator="\n")
    writer.writeheader()
    writer.writerows({name: _inert(value) for name, value in row.items()} for row in rows)
    return text.getvalue()


def _row(report: DayReport, place: AreaReport, day: Forecast) -> dict[str, object]:
    """Programs read these columns, so a new one goes at the end."""
    issue, newest, season = report.issue, place.newest, place.season
    begins_at, ends_at = window(day.target_date)
    return {
        "issue_date": issue.issue_date,
        "target_date": day.target_date,
        "lead_days": day.lead_days,
        "intensity": day.intensity.label,
        "forecast_mm": day.forecast_mm,
        "median_mm": day.median_mm,
        "low_mm": day.low_mm,
        "high_mm": day.high_mm,
        "p_rainy": day.p_rainy,
        "p_moderate": day.p_moderate,
        "p_heavy": day.p_heavy,
        "is_climatological": day.is_climatological,
        "in_training": day.in_training,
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
        "headline_class": day.headline_class.label,
        "headline": wording.outcome(day),
        "p_local_heavy": day.p_local_heavy,
        "p_wet_three_days": day.p_wet_three_days,
        "guidance_run_at": day.guidance_run_at and f"{day.guidance_run_at.isoformat()}Z",
    }


def _inert(value: object) -> object:
    return f"'{value}" if isinstance(value, str) and value.startswith(FORMULA_STARTS) else value
