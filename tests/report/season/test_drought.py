from datetime import date

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from forecaster.rain.days import DAY
from forecaster.rain.season_totals import SeasonTotals, span_edges
from forecaster.report.season.drought import (
    TriggerReason,
    first_trigger,
    longest_dry_spell,
    weeks_of,
)
from forecaster.report.season.past_seasons import past_seasons
from forecaster.report.summaries.departures import period_of, season_of
from forecaster.report.summaries.observed import Series

NAN = float("nan")
JUNE = [5] * 28
WET, DRY = [5] * 7, [0] * 7
SOAKED = [20] * 7
YEARS = np.arange(1951, 2001)
# Year by year, it rained 0.2, 0.4 and so on up to 10 mm on every day.
DAILY_MM = np.arange(1, 51) / 5


def so_far(rain_mm, *, year=2026, month=6, usual_mm=5.0):
    """A season with a normal of 5 mm a day, that has had these days."""
    period = period_of(date(year, month, 1))
    values = np.full(365 + 122, np.nan, np.float32)
    values[365 : 365 + len(rain_mm)] = rain_mm
    normals = np.full_like(values, 5), np.full_like(values, usual_mm)
    series = Series(period.first_date - 365 * DAY, values, *normals)
    return series, season_of(series, period, period.first_date + (len(rain_mm) - 1) * DAY)


def ground(rain_mm, spi=0, **options):
    series, season = so_far(rain_mm, **options)
    return first_trigger(season, spi, weeks_of(series, season))


def past(rain_mm, *, bias=1, **options):
    span_mm = np.outer(DAILY_MM / bias, np.diff(span_edges(2026)).astype(float))
    return past_seasons(*so_far(rain_mm, **options), SeasonTotals(YEARS, span_mm, bias))


@pytest.mark.parametrize(
    ("rain_mm", "spi", "verdict"),
    [
        (JUNE + DRY * 4, -1.1, True),
        ([3] * 56, -1.4, False),
        ([3] * 56, -1.5, False),
        ([3] * 56, -1.51, True),
        ([0] * 28 + [4.1] * 28, -1, False),
        ([0] * 28 + [4] * 28, -1, True),
        (JUNE + SOAKED * 2 + DRY * 4, 1, True),
        (JUNE + SOAKED * 2 + DRY * 3 + WET, 1, False),
    ],
)
def test_the_manuals_table(rain_mm, spi, verdict):
    assert ground(rain_mm, spi).verdict is verdict


@pytest.mark.parametrize(
    ("rain_mm", "weeks"),
    [
        ([0] * 28 + WET, 0),
        (JUNE + [2.49] * 14 + [2.5] * 7 + DRY, 2),
        (JUNE + DRY * 3 + [0] * 6, 3),
        (JUNE + DRY * 2 + [0, NAN, 0, 0, 0, 0, 0] + DRY, 2),
    ],
    ids=["before the monsoon is due", "under half", "whole weeks only", "a missing day"],
)
def test_which_weeks_make_a_dry_spell(rain_mm, weeks):
    assert len(longest_dry_spell(weeks_of(*so_far(rain_mm)))) == weeks


@pytest.mark.parametrize(
    ("rain_mm", "expected"),
    [
        ([0] * 20, TriggerReason.NOT_YET_DUE),
        (JUNE + [NAN] * 28, TriggerReason.TOO_FEW_READINGS),
        ([NAN] * 3 + [0] * 25 + [3] * 28, TriggerReason.GAPS_HIDE_SHORTFALL),
        (JUNE + SOAKED + DRY * 3 + [NAN] + [0] * 6, TriggerReason.GAPS_HIDE_DRY_SPELL),
        ([NAN] * 3 + [3] * 53, TriggerReason.NEITHER),
        ([NAN] * 3 + [5] * 25 + DRY * 4, TriggerReason.DRY_SPELL),
    ],
)
def test_there_is_a_verdict_only_where_the_gaps_cannot_change_it(rain_mm, expected):
    assert ground(rain_mm) == expected


def test_a_rainless_winter_is_no_trigger():
    assert ground([0] * 59, spi=-3, month=1) == TriggerReason.NOT_MONSOON


@given(st.sets(st.integers(0, 121), max_size=40), st.integers(0, 6))
def test_gaps_never_make_a_drought_of_a_normal_season(missing, weekday):
    rain_mm = np.where(np.arange(122) % 7 == weekday, 35.0, 0)
    rain_mm[list(missing)] = NAN
    assert not ground(rain_mm).verdict


def test_rank_and_like_years_compare_the_same_days():
    ranking = past([NAN] * 5 + [2.05] * 55).ranking()
    assert (ranking.rank, ranking.years) == (11, 51)
    assert [(each.year, each.percent, each.final_percent) for each in ranking.similar] == [
        (1960, -60, -60),
        (1961, -56, -56),
        (1959, -64, -64),
    ]


def test_a_year_of_the_record_is_not_compared_with_itself():
    ranking = past([2] * 60, year=1961).ranking()
    assert ranking.years == 50
    assert 1961 not in [each.year for each in ranking.similar]


def test_fine_and_coarse_readings_of_one_season_stand_alike_where_the_grid_is_biased():
    unbiased, fine = past([3.1] * 60), past([3.1] * 60, bias=2)
    coarse = past([1.55] * 60, bias=2, usual_mm=2.5)
    assert unbiased.ranking() == fine.ranking() == coarse.ranking()
    assert unbiased.deficit_chance({}) == fine.deficit_chance({}) == coarse.deficit_chance({})


def test_the_chance_counts_the_years_that_would_leave_a_deficit():
    # A deficit is 491 mm or less. After 186 mm, that is up to 5.08 mm on each of the last 60 days.
    half_way = past([3] * 62)
    assert half_way.deficit_chance({}) == 25 / 50
    # Five days of 0 mm leave 55 days for the same rain: up to 5.55 mm on each.
    days = [date(2026, 8, 2) + each * DAY for each in range(5)]
    assert half_way.deficit_chance(dict.fromkeys(days, 0)) == 27 / 50
    # 150 mm more, in proportion to each year's own: 186 + (55 + 150 / 5.1) x up to 3.61 mm.
    assert half_way.deficit_chance(dict.fromkeys(days, 30)) == 18 / 50


def test_a_missing_day_takes_each_years_rain_and_a_finished_season_has_no_chance():
    assert past([NAN] * 10 + [3] * 52).deficit_chance({}) == 23 / 50
    assert past([3] * 122).deficit_chance({}) is None
