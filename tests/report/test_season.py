from datetime import date

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from forecaster.model.climatology import shipped_climatology
from forecaster.rain.calendar import calendar_day
from forecaster.rain.days import DAY
from forecaster.rain.sources import Source
from forecaster.report.summaries.assembly import assemble_report
from forecaster.report.summaries.departures import Doubt, period_of, reported_period, season_of
from forecaster.report.summaries.observed import DrySpell, Series, dry_spell
from tests.report.desk import ISSUE_DATE, store_districts, store_issue
from tests.weather import DISTRICTS

MONSOON = period_of(date(2026, 6, 1))
NAN = float("nan")


def season(rain_mm, *, normal_mm=5.0, usual_mm=None, last_year_mm=()):
    """A monsoon that has had these days so far."""
    series = np.full(365 + 122, np.nan, np.float32)
    series[365 : 365 + len(rain_mm)] = rain_mm
    series[: len(last_year_mm)] = last_year_mm
    normals = (np.full_like(series, each) for each in (normal_mm, usual_mm or normal_mm))
    to_date = MONSOON.first_date + (len(rain_mm) - 1) * DAY
    return season_of(Series(date(2025, 6, 1), series, *normals), MONSOON, to_date)


@pytest.mark.parametrize(
    ("day", "name", "first_date", "last_date"),
    [
        (date(2024, 2, 29), "Winter", date(2024, 1, 1), date(2024, 2, 29)),
        (date(2026, 5, 31), "Pre-monsoon", date(2026, 3, 1), date(2026, 5, 31)),
        (date(2026, 6, 1), "Monsoon", date(2026, 6, 1), date(2026, 9, 30)),
        (date(2026, 12, 31), "Post-monsoon", date(2026, 10, 1), date(2026, 12, 31)),
    ],
)
def test_the_seasons_are_imds(day, name, first_date, last_date):
    period = period_of(day)
    assert (period.name, period.first_date, period.last_date) == (name, first_date, last_date)


def test_a_whole_season_is_classed_and_set_beside_last_year():
    result = season([0, 2.4, 2.5, 5.1] * 10, last_year_mm=[1] * 122)
    assert (result.total.rain_mm, result.normal_mm, result.percent) == (100, 200, -50)
    assert (result.departure.code, result.rainy_days, result.last_year.rain_mm) == ("D", 20, 40)
    assert result.running_last_year_mm[-1] == 122


@given(st.lists(st.booleans(), min_size=60, max_size=60))
def test_gaps_never_make_a_normal_season_deficient(is_missing):
    rain_mm = np.where(is_missing, np.nan, [60, *[0] * 11] * 5)
    departure = season(rain_mm).departure
    assert departure is None or departure.code in {"N", "E", "LE"}


def test_a_shortfall_that_one_missing_storm_could_explain_is_not_classed():
    result = season([NAN, *[2] * 19])
    assert (result.percent, result.departure) == (-60, None)
    assert result.doubt == Doubt.GAPS_COULD_EXPLAIN_IT


def test_a_drought_is_still_named_despite_a_missing_day():
    assert season([NAN, *[1] * 99]).departure.code == "LD"


def test_too_few_readings_give_no_percentage_and_none_give_no_total():
    assert season([NAN] * 30 + [5] * 10).percent is None
    assert season([NAN] * 30).total.rain_mm is None
    assert season([5] * 30, last_year_mm=[5] * 3).running_last_year_mm == ()


def test_a_near_zero_normal_gives_no_percentage():
    result = season([36, 0, 0], normal_mm=0.03)
    assert (result.percent, result.departure, result.doubt) == (None, None, Doubt.SMALL_NORMAL)


def test_an_ordinary_year_on_the_coarse_grid_is_not_deficient_in_sirohi(db):
    dates = np.arange(np.datetime64("2026-06-01"), np.datetime64(ISSUE_DATE))
    usual_mm = shipped_climatology().mean_mm(DISTRICTS)[calendar_day(dates)]
    store_districts(db, ISSUE_DATE - DAY, usual_mm, source=Source.COARSE_GRID)
    sirohi = assemble_report(db, store_issue(db), office="").district("Sirohi").season
    assert sirohi.total.rain_mm < 0.8 * sirohi.normal_mm
    assert (sirohi.departure.code, sirohi.is_bias_allowed) == ("N", True)


def test_only_a_source_that_reads_far_off_the_normal_is_compared_with_its_own_average():
    far, near = season([3] * 30, usual_mm=3), season([3] * 30, usual_mm=4.25)
    assert (far.bias_percent, far.compared_normal_mm, far.percent) == (-40, 90, 0)
    assert (near.bias_percent, near.compared_normal_mm, near.percent) == (-15, 150, -40)


@pytest.mark.parametrize(
    ("month", "day", "name"), [(10, 1, "Monsoon"), (10, 31, "Monsoon"), (11, 1, "Post-monsoon")]
)
def test_through_october_the_reports_keep_to_the_monsoon(month, day, name):
    assert reported_period(date(2026, month, day)).name == name


@pytest.mark.parametrize(
    ("rain_mm", "expected"),
    [
        ([0, 2.5, 0, 2.4, NAN], DrySpell(2, 0, date(2026, 6, 2))),
        ([9, NAN, 0], DrySpell(2, 1, date(2026, 6, 1))),
        ([0, 9], DrySpell(0, 0, date(2026, 6, 2))),
        ([NAN, 0, 0], DrySpell(2, 0, None)),
        ([NAN], None),
    ],
)
def test_the_dry_spell_counts_its_missing_days_apart(rain_mm, expected):
    values = np.float32(rain_mm)
    assert dry_spell(Series(date(2026, 6, 1), values, values, values)) == expected


@pytest.mark.parametrize("day", ["2026-07-15", "2026-08-07"])
def test_departures_reproduce_imds_bulletins(real_data, day):
    rows = pd.read_csv(real_data / "districts" / f"imd_bulletin_{day}.csv")
    for row in rows.itertuples():
        result = season([row.season_actual], normal_mm=row.season_normal)
        # IMD works from amounts that it has not yet rounded.
        assert result.percent == pytest.approx(row.season_departure, abs=1)
        assert result.departure.code == row.season_category


def test_the_reports_normals_and_regions_match_the_august_bulletin(real_data, db):
    rows = pd.read_csv(real_data / "districts" / "imd_bulletin_2026-08-07.csv")
    regions = rows[rows["record_type"] == "STATE"].set_index("state")
    rows = rows[rows["record_type"] == "DISTRICT"]
    rows = rows.set_index(rows["district"].map(lambda name: DISTRICTS.resolve(name).name))
    daily_mm = rows["season_actual"][DISTRICTS.names].to_numpy() / 68
    store_districts(db, date(2026, 8, 7), np.tile(daily_mm, (68, 1)))
    report = assemble_report(db, store_issue(db, date(2026, 8, 8)), office="")
    for place in report.districts:
        expected = rows.loc[place.district.name]
        assert place.season.normal_mm == pytest.approx(expected["season_normal"], rel=0.01)
        assert place.season.departure.code == expected["season_category"]
    for region in report.regions:
        expected = regions.loc[region.name.upper()]
        assert region.season.total.rain_mm == pytest.approx(expected["season_actual"], rel=0.02)
