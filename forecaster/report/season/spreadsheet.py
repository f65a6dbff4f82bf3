"""season.csv: a row for every area of every set. Missing is an empty cell."""

from forecaster.report.documents.spreadsheet import csv_text
from forecaster.report.season import wording
from forecaster.report.season.summary import AreaSeason, SeasonReport
from forecaster.report.summaries.departures import Comparison


def season_csv(report: SeasonReport) -> str:
    return csv_text([_row(report, place) for place in report.areas])


def _row(report: SeasonReport, place: AreaSeason) -> dict[str, object]:
    season, ranking = place.season, place.ranking
    return {
        "area_set": place.area.area_set,
        "area": place.area.name,
        **_against_normal(season),
        "spi": place.spi,
        "dry_spell_weeks": place.dry_spell_weeks,
        "trigger_1": {True: "yes", False: "no", None: None}[place.trigger],
        "reason": wording.reason(place),
        "season": season.period.name,
        "first_date": season.period.first_date,
        "last_date": season.to_date,
        "missing_days": season.total.missing_days,
        "full_normal_mm": _rounded(season.normal_mm),
        "rank_from_driest": ranking and ranking.rank,
        "years_ranked": ranking and ranking.years,
        "similar_years": ranking and " ".join(str(each.year) for each in ranking.similar),
        "p_end_deficient": _rounded(place.deficit_chance, 2),
        **_against_normal(place.week, "week_"),
        **_against_normal(place.month, "month_"),
        "last_year_mm": _rounded(season.last_year_mm),
        "rain_million_m3": _rounded(place.volume_of(season.total.rain_mm)),
        "data": "SIMULATED" if report.is_simulated else "real",
    }


def _against_normal(rain: Comparison, prefix: str = "") -> dict[str, object]:
    return {
        f"{prefix}rain_mm": _rounded(rain.total.rain_mm),
        f"{prefix}normal_mm": _rounded(rain.shown_normal_mm),
        f"{prefix}departure_percent": rain.percent,
        f"{prefix}departure_class": rain.departure and rain.departure.code,
    }


def _rounded(value: float | None, digits: int = 1) -> float | None:
    return None if value is None else round(value, digits)
