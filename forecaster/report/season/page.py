"""Filling the season report's template."""

from collections import Counter
from pathlib import Path

from forecaster.geography.areas import DISTRICT_MAPS, AreaKind
from forecaster.report.documents.folders import STATE_PAGE
from forecaster.report.documents.pages import Templates
from forecaster.report.documents.pdf import Page
from forecaster.report.season import drought, figures, wording
from forecaster.report.season.summary import AreaSeason, SeasonReport
from forecaster.report.summaries import credits


def season_page(report: SeasonReport, overrides: Path, *, office: str) -> Page:
    season = report.state.season
    return Templates(overrides).page(
        "season.html",
        STATE_PAGE,
        report=report,
        office=office,
        is_simulated=report.is_simulated,
        has_trigger=drought.is_due(season),
        has_chance=season.period.is_monsoon and not season.is_over,
        class_counts=Counter(figures.departure_shade(each.season) for each in report.districts),
        tables=_tables(report),
        maps=figures.SeasonMaps(report),
        figures=figures,
        words=wording,
        AreaKind=AreaKind,
        credits=[credits.IMD, credits.boundary_credit(report.atlas)],
    )


def _tables(report: SeasonReport) -> dict[str, list[AreaSeason]]:
    """By set: the desk's map first, and last the districts that the other map draws otherwise."""
    (other_map,) = set(DISTRICT_MAPS) - {report.district_map}
    sets = [report.district_map, *(each for each in report.atlas.sets if each not in DISTRICT_MAPS)]
    tables = {area_set: report.of_set(area_set) for area_set in sets}
    shown = {place.area.original for place in report.districts}
    tables[other_map] = [
        each for each in report.of_set(other_map) if each.area.original not in shown
    ]
    return {area_set: sorted(places, key=_gravity) for area_set, places in tables.items()}


def _gravity(place: AreaSeason) -> tuple[bool, bool, int, str]:
    percent = place.season.percent
    return not place.trigger, percent is None, percent or 0, place.area.name
