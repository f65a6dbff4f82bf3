"""Score the chance of ending the monsoon in deficit, each year from the others alone.

    python scripts/verify_season_chance.py HOME

The home must hold IMD's 1 degree record. Where it also holds hindcasts, the chance is scored both
with and without their five days. The reference is the share of deficits in the area's other years.
"""

import sys
from collections.abc import Iterator
from datetime import date
from pathlib import Path

import pandas as pd

from forecaster.geography.atlas import Atlas, shipped_atlas
from forecaster.home import Home
from forecaster.rain.days import DAY
from forecaster.rain.season_totals import RECORD_YEARS, season_totals_of
from forecaster.report.season.past_seasons import past_seasons
from forecaster.report.season.summary import newest_forecasts
from forecaster.report.summaries.departures import period_of, season_of
from forecaster.report.summaries.observed import arrange_readings
from forecaster.store.connection import Database
from forecaster.store.figures import read_figures
from forecaster.store.warehouse import open_snapshot

# Most lie inside the record's spans, as most reports do.
REPORT_DAYS = ((6, 20), (7, 5), (7, 20), (8, 5), (8, 20), (9, 5))
BANDS = (0, 0.1, 0.3, 0.5, 0.7, 0.9, 1)


def cases(db: Database, atlas: Atlas, year: int) -> Iterator[dict[str, object]]:
    period = period_of(date(year, 6, 1))
    figures = read_figures(db, atlas, period.a_year_earlier.first_date, period.last_date)
    readings = arrange_readings(figures, atlas, period.last_date)
    forecasts = {day: newest_forecasts(db, day) for day in (date(year, *at) for at in REPORT_DAYS)}
    for area, record in zip(atlas, season_totals_of(atlas), strict=True):
        series = readings.of_area(area)
        ended = season_of(series, period, period.last_date)
        for day, forecast in forecasts.items():
            past = past_seasons(series, season_of(series, period, day - DAY), record)
            if past and not ended.total.missing_days:
                yield {
                    "area": area,
                    "year": year,
                    "day": f"{day:%m-%d}",
                    "chance": past.deficit_chance({}),
                    "with_forecast": past.deficit_chance(forecast[area]) if forecast else None,
                    "deficit": float(ended.is_deficient),
                }


def print_scores(rows: pd.DataFrame) -> None:
    alike = rows.groupby(["area", "day"])["deficit"]
    rows["usual"] = (alike.transform("sum") - rows["deficit"]) / (alike.transform("size") - 1)
    errors = (
        rows[["chance", "with_forecast", "usual"]].astype(float).sub(rows["deficit"], axis=0) ** 2
    )
    brier = errors.groupby(rows["day"]).mean()
    print(f"{len(rows):,} cases of {rows['year'].nunique()} years. Brier scores:")
    print(brier.assign(skill=1 - brier["chance"] / brier["usual"]).round(3))
    if len(paired := errors.dropna()):
        print(f"The {len(paired):,} with a forecast:", paired.mean().round(4).to_dict())
    bands = rows.groupby(pd.cut(rows["chance"], BANDS, include_lowest=True))
    print(
        bands.agg(n=("chance", "size"), said=("chance", "mean"), came=("deficit", "mean")).round(2)
    )


if __name__ == "__main__":
    atlas = shipped_atlas().distinct
    with open_snapshot(Home(Path(sys.argv[1]))) as db:
        print_scores(pd.DataFrame(case for year in RECORD_YEARS for case in cases(db, atlas, year)))
