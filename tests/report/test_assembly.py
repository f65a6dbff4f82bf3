from datetime import date

import numpy as np
import pytest

from forecaster.geography.areas import DISTRICTS_33, DISTRICTS_41, DIVISIONS, Area
from forecaster.rain.days import DAY
from forecaster.rain.issues import Kind
from forecaster.rain.sources import Source
from forecaster.report.summaries.accuracy_wording import track_record
from forecaster.report.summaries.assembly import assemble_report
from forecaster.report.summaries.past_forecasts import OFFICIAL
from tests.report.desk import (
    EVERY_AREA,
    ISSUE_DATE,
    RIVAL_MM,
    store_districts,
    store_gauges,
    store_issue,
)
from tests.weather import DISTRICTS, store_weather

YESTERDAY = ISSUE_DATE - DAY


def report_of(db, issue, **options):
    return assemble_report(db, issue, office="", **options)


def test_errors_equal_the_sql_views(db):
    store_districts(db, YESTERDAY, np.random.default_rng(0).gamma(0.4, 20, (100, 33)).round(1))
    issue = store_issue(db, hindcast_days=95, says=lambda name, day: day.day + len(name))
    (scores,) = report_of(db, issue).district("Kota").accuracy.scores
    assert [each.days for each in scores.windows] == [7, 30, 90]
    for window in scores.windows:
        for model, errors in window.errors.items():
            expected = db.execute(
                """
                SELECT n, rmse_mm, mae_mm FROM rolling_accuracy WHERE district = 'Kota'
                AND lead_days = 1 AND model = ? AND window_days = ? AND target_date = ?
                """,
                [model.replace(OFFICIAL, issue.official_model), window.window_days, YESTERDAY],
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
    store_districts(db, ISSUE_DATE + 3 * DAY, [1] * 60 + [20] * 3)
    store_gauges(db, [("Sangod", "Kota", ISSUE_DATE + DAY, 200)])
    issue = store_issue(db, kind=Kind.HINDCAST, delay_days=0, usual_delay_days=0)
    kota = report_of(db, issue).district("Kota")
    assert (kota.newest.rain_date, kota.newest.rain_mm, kota.gauges) == (ISSUE_DATE, 1, None)
    assert kota.season.total.rain_mm == 53


def test_regions_are_weighted_by_area(db):
    is_west = np.array([each.subdivision == "West" for each in DISTRICTS])
    store_districts(db, YESTERDAY, [np.where(is_west, 0, 10)])
    issue = store_issue(db, says=lambda name, _: 100.0 * (name == "Jaisalmer"))
    east, west, state = report_of(db, issue).regions
    share = DISTRICTS.areas_km2 / DISTRICTS.areas_km2.sum()
    assert (east.latest_mm, west.latest_mm) == (10, 0)
    assert state.latest_mm == pytest.approx(10 * share[~is_west].sum(), abs=1e-3)
    assert state.today_mm == pytest.approx(100 * share[DISTRICTS.names.index("Jaisalmer")], 1e-3)


def test_one_districts_early_reading_leaves_no_gap_in_the_others(db):
    only_kota = np.where(np.array(DISTRICTS.names) == "Kota", 7, np.nan)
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
    report = report_of(db, store_issue(db, areas=EVERY_AREA))
    gauges = report.district("Kota").gauges
    assert (gauges.reporting, gauges.expected) == (5, 6)
    assert gauges.wettest == (("Sangod", 31.5), ("Kanwas", 18), ("Digod", 12))
    assert gauges.silent == (("Chechat", YESTERDAY - 4 * DAY),)
    assert report.district("Pali").gauges is None
    assert report.area(Area(DIVISIONS, "Kota")).gauges == gauges
    assert report.wettest_gauges_sentence.startswith(
        "Wettest gauges: Sangod (Kota) 31.5 mm on 22 Jul"
    )


def test_an_unconfirmed_gauge_is_shown_in_its_own_district_and_is_not_silent(db):
    store_districts(db, YESTERDAY, [5] * 10)
    read = {"Siwana": 410, "Pachpadra": 9, "Baytu": 7}
    store_gauges(db, [(name, "Balotra", YESTERDAY, mm) for name, mm in read.items()])
    report = report_of(db, store_issue(db, areas=EVERY_AREA), district_map=DISTRICTS_41)
    balotra = report.district("Balotra")
    assert [each.place for each in balotra.unconfirmed] == ["Siwana (Balotra)"]
    assert (balotra.gauges.reporting, balotra.gauges.silent) == (2, ())
    assert report.district("Barmer").unconfirmed == ()


def test_a_hindcast_at_delay_0_knows_this_morning_only_from_the_districts(db):
    store_weather(db, ISSUE_DATE - 9 * DAY, ISSUE_DATE)
    issue = store_issue(db, kind=Kind.HINDCAST, delay_days=0, usual_delay_days=0, areas=EVERY_AREA)
    report = report_of(db, issue)
    assert report.district("Kota").newest.rain_date == ISSUE_DATE
    assert report.district("Balotra").newest.source == Source.DISTRICT_FIGURES
    # Nearly all of it is in Madhya Pradesh, which only tomorrow's grid will cover.
    assert report.district("Gandhi Sagar").newest.rain_date == YESTERDAY


def test_a_hindcast_at_delay_1_sees_neither_this_mornings_grid_nor_its_gauges(db):
    store_districts(db, ISSUE_DATE, [1] * 9 + [30])
    store_gauges(db, [("Sangod", "Kota", ISSUE_DATE, 40)])
    report = report_of(db, store_issue(db, kind=Kind.HINDCAST))
    kota = report.district("Kota")
    assert (kota.newest.rain_date, kota.gauges, report.wettest_gauges) == (YESTERDAY, None, ())
    assert kota.recent.observed_mm[-2:] == (1, None)


def test_the_map_decides_what_a_districts_name_means_and_each_says_what_it_covers(db):
    store_districts(db, YESTERDAY, [4] * 3)
    issue = store_issue(db, areas=EVERY_AREA)
    old, new = (report_of(db, issue, district_map=each) for each in (DISTRICTS_33, DISTRICTS_41))
    assert (len(old.districts), len(new.districts), len(old.areas), len(new.areas)) == (
        33,
        41,
        54,
        54,
    )
    assert "includes land that is now in Balotra" in old.district("Barmer").boundary_note
    assert "without the land that went to Balotra" in new.district("Barmer").boundary_note
    assert (
        "from land of Pali, Ajmer, Bhilwara and Rajsamand" in old.district("Beawar").boundary_note
    )
    assert not new.district("Kota").boundary_note
    assert "85% of it outside Rajasthan" in old.district("Kota Barrage").boundary_note
    assert [each.area.name for each in new.area(Area(DIVISIONS, "Jodhpur")).districts] == [
        *("Balotra", "Barmer", "Jaisalmer", "Jalore", "Jodhpur", "Pali", "Phalodi", "Sirohi")
    ]


def test_a_day_of_the_first_release_keeps_its_map_and_gains_a_headline(db):
    store_districts(db, YESTERDAY, [20] * 20)
    blank = dict.fromkeys(["headline_class", "p_local_heavy", "p_wet_three_days"])
    issue = store_issue(db, says=lambda *_: 12.0, hindcast_days=10, **blank)
    db.execute("DELETE FROM internal.forecasts WHERE lead_days > 2")
    report = report_of(db, issue, district_map=DISTRICTS_41)
    kota = report.district("Kota")
    assert (report.district_map, len(report.areas), len(kota.days)) == (DISTRICTS_33, 33, 2)
    assert kota.sentence.startswith("Moderate or heavier rain is possible in Kota")
    # Those days' reports said light rain, and are scored on what they said.
    assert kota.accuracy.scores[0].events[15.6].misses == 9


def test_hits_and_misses_are_the_headlines_and_the_big_misses_are_named(db):
    store_districts(db, YESTERDAY, [0] * 6 + [30, 0, 45, 20])
    possible = {YESTERDAY, YESTERDAY - 2 * DAY}
    issue = store_issue(db, hindcast_days=10, says=lambda _, day: 10.0 * (day in possible))
    (scores,) = report_of(db, issue).district("Kota").accuracy.scores
    assert track_record(scores) == (
        "Over the 9 days scored of the last 90, moderate or heavier rain fell on 3 days; the "
        "headline had named it as expected or possible on 1, and on 1 other when less fell. "
        "Biggest misses: 45 mm on 21 Jul, called dry; 30 mm on 19 Jul, called dry."
    )


def test_raw_guidance_is_scored_by_lead_on_the_guided_days_and_shrinks_no_other_table(db):
    store_districts(db, YESTERDAY, [10] * 40)
    run_at = np.datetime64("2026-07-01T12")
    store_issue(db, ISSUE_DATE - 10 * DAY, kind=Kind.HINDCAST, hindcast_days=30)
    issue = store_issue(
        db, hindcast_days=9, rivals=RIVAL_MM | {"ifs": 25.0}, guidance_run_at=run_at
    )
    kota = report_of(db, issue).district("Kota")
    (scores,) = kota.accuracy.scores
    assert (scores.windows[1].days, "ifs" in scores.windows[1].errors) == (30, False)
    assert [each.days for each in scores.guided] == [8, 7, 6, 5, 4]
    assert {model: each.rmse_mm for model, each in scores.guided[2].errors.items()} == {
        OFFICIAL: 10,
        "ifs": 15,
        "climatology": 4,
    }
    assert not kota.weakness


def test_missing_days_are_counted_up_to_the_day_that_is_due(db):
    store_districts(db, ISSUE_DATE - 3 * DAY, [4] * 40)
    assert report_of(db, store_issue(db, delay_days=3)).district("Kota").missing_days == 2


@pytest.mark.parametrize(
    ("earlier_mm", "expected"),
    [
        ([50] + [1] * 700, "since August 2024."),
        ([1] * 700, "in this desk’s record, which begins in August 2024."),
        (
            [50] + [np.nan] * 300 + [1] * 400,
            "on record since August 2024, though the record has gaps.",
        ),
        ([50] + [1] * 300, None),
        ([1] * 100, None),
    ],
)
def test_the_record_is_quoted_only_when_it_is_news_and_only_for_what_it_holds(
    db, earlier_mm, expected
):
    store_districts(db, YESTERDAY, [*earlier_mm, 40])
    context = report_of(db, store_issue(db)).district("Kota").context
    assert context == (
        f"For Kota, 22 Jul, with 40 mm, was the wettest day {expected}" if expected else ""
    )
