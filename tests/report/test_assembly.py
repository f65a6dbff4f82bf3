from datetime import date

import numpy as np
import pytest

from forecaster.geography.districts import district_names, districts
from forecaster.geography.shares import district_areas_km2
from forecaster.rain.days import DAY
from forecaster.rain.issues import Kind
from forecaster.report.summaries.assembly import assemble_report
from forecaster.report.summaries.forecasts import OFFICIAL
from tests.report.desk import ISSUE_DATE, store_districts, store_gauges, store_issue

YESTERDAY = ISSUE_DATE - DAY


def report_of(db, issue):
    return assemble_report(db, issue, office="")


def test_errors_equal_the_sql_views(db):
    store_districts(db, YESTERDAY, np.random.default_rng(0).gamma(0.4, 20, (100, 33)).round(1))
    issue = store_issue(db, hindcast_days=95, says=lambda name, day: day.day + len(name))
    (scores,) = report_of(db, issue).district("Kota").accuracy.scores
    for window in scores.windows:
        for model, errors in window.errors.items():
            expected = db.execute(
                """
                SELECT n, rmse_mm, mae_mm FROM rolling_accuracy WHERE district = 'Kota'
                AND lead_days = 1 AND model = ? AND window_days = ? AND target_date = ?
                """,
                [model.replace(OFFICIAL, issue.official_model), window.window_days, ISSUE_DATE],
            ).fetchone()
            assert (errors.n, errors.rmse_mm, errors.mae_mm) == pytest.approx(expected, rel=1e-5)


def test_the_states_errors_are_pooled_not_averaged(db):
    store_districts(db, YESTERDAY, [0] * 10)
    issue = store_issue(db, hindcast_days=8, says=lambda name, _: 33.0 * (name == "Kota"))
    errors = report_of(db, issue).accuracy.scores[0].windows[0].errors[OFFICIAL]
    assert (errors.rmse_mm, errors.mae_mm) == pytest.approx((33**0.5, 1))


def test_issued_forecasts_and_hindcasts_are_scored_apart(db):
    store_districts(db, YESTERDAY, [10] * 40)
    for days_ago in (4, 3, 2):
        store_issue(db, ISSUE_DATE - days_ago * DAY, says=lambda *_: 11.0)
    issue = store_issue(db, hindcast_days=20, says=lambda *_: 17.0)
    accuracy = report_of(db, issue).district("Kota").accuracy
    issued, hindcast = (each.windows[1] for each in accuracy.scores)
    assert (issued.days, issued.errors[OFFICIAL].rmse_mm) == (3, 1)
    assert (hindcast.days, hindcast.errors[OFFICIAL].rmse_mm) == (16, 7)
    assert set(accuracy.trend.rmse_mm[OFFICIAL]) == {None, 7}
    assert accuracy.scores[1].events[15.6].false_alarms == 16


def test_every_model_is_scored_on_the_same_days(db):
    store_districts(db, YESTERDAY, [10] * 20)
    issue = store_issue(db, hindcast_days=11)
    db.execute(
        "DELETE FROM internal.forecasts WHERE model = 'dwrpm' AND target_date = ?", [YESTERDAY]
    )
    window = report_of(db, issue).district("Kota").accuracy.scores[0].windows[1]
    assert {each.n for each in window.errors.values()} == {9}


def test_later_readings_and_revisions_leave_a_past_report_as_it_was(db):
    store_districts(db, YESTERDAY, [3] * 20)
    issue = store_issue(db, hindcast_days=10)
    before = report_of(db, issue)
    store_districts(db, ISSUE_DATE + 2 * DAY, [50] * 20)
    store_gauges(db, [("Sangod", "Kota", YESTERDAY, 12)])
    revised = store_issue(db, revision=2, says=lambda *_: 70.0, hindcast_days=10)
    assert report_of(db, issue) == before
    assert report_of(db, revised).district("Kota").today.forecast_mm == 70


def test_a_hindcast_sees_nothing_after_its_date(db):
    store_districts(db, ISSUE_DATE + 3 * DAY, [1] * 60 + [200] * 3)
    store_gauges(db, [("Sangod", "Kota", ISSUE_DATE + DAY, 200)])
    issue = store_issue(db, kind=Kind.HINDCAST, delay_days=0, hindcast_days=10)
    kota = report_of(db, issue).district("Kota")
    assert (kota.newest.rain_date, kota.newest.rain_mm, kota.gauges) == (ISSUE_DATE, 1, None)
    assert kota.season.total.rain_mm == 53


def test_regions_are_weighted_by_area(db):
    is_west = np.array([each.subdivision == "West" for each in districts()])
    store_districts(db, YESTERDAY, [np.where(is_west, 0, 10)])
    issue = store_issue(db, says=lambda name, _: 100.0 * (name == "Jaisalmer"))
    east, west, state = report_of(db, issue).regions
    share = district_areas_km2() / district_areas_km2().sum()
    assert (east.latest_mm, west.latest_mm) == (10, 0)
    assert state.latest_mm == pytest.approx(10 * share[~is_west].sum(), abs=1e-3)
    assert state.today_mm == pytest.approx(100 * share[district_names().index("Jaisalmer")], 1e-3)


def test_one_districts_early_reading_leaves_no_gap_in_the_others(db):
    only_kota = np.where(np.array(district_names()) == "Kota", 7, np.nan)
    store_districts(db, ISSUE_DATE, [*np.ones((60, 33)), only_kota])
    report = report_of(db, store_issue(db, delay_days=0))
    assert report.latest_date == YESTERDAY
    assert [report.district(name).season.to_date for name in ("Kota", "Pali")] == [
        ISSUE_DATE,
        YESTERDAY,
    ]
    assert not any(each.season.total.missing_days for each in report.districts)


@pytest.mark.parametrize(
    "issue_date", [date(2024, 3, 1), date(2025, 3, 1), date(2026, 1, 1), date(2026, 6, 2)]
)
def test_the_turn_of_a_season_shows_the_one_that_was_last_read(db, issue_date):
    store_districts(db, issue_date - DAY, [1] * 500)
    season = report_of(db, store_issue(db, issue_date)).district("Kota").season
    assert season.total.rain_mm == (issue_date - season.period.first_date).days
    assert season.last_year.rain_mm == pytest.approx(season.total.rain_mm, abs=1)


def test_gauges_name_the_wettest_and_the_silent(db):
    store_districts(db, YESTERDAY, [20] * 10)
    read = {"Sangod": 31.5, "Digod": 12, "Itawa": 0, "Kanwas": 18, "Ladpura": 7}
    store_gauges(
        db,
        [(name, "Kota", YESTERDAY, mm) for name, mm in read.items()]
        + [("Chechat", "Kota", YESTERDAY - 4 * DAY, 40)],
    )
    report = report_of(db, store_issue(db))
    gauges = report.district("Kota").gauges
    assert (gauges.reporting, gauges.expected) == (5, 6)
    assert gauges.wettest == (("Sangod", 31.5), ("Kanwas", 18), ("Digod", 12))
    assert gauges.silent == (("Chechat", YESTERDAY - 4 * DAY),)
    assert report.district("Pali").gauges is None
