"""The rules, on arrays."""

from datetime import date

import numpy as np
import pytest

from forecaster.geography.grids import COARSE, FINE
from forecaster.intake.simulator import simulate
from forecaster.quality.points import PointKind
from forecaster.quality.wettest_days import compute_records
from forecaster.rain.calendar import dates_between
from forecaster.rain.gauges import Site
from tests.source_readings import REGION, gauge_readings, grid_readings, judged, table_readings
from tests.weather import DISTRICTS

NAN = np.nan
JULY, NOVEMBER = "2026-07-23", "2026-11-19"
WEATHER = simulate(date(2026, 7, 23), date(2026, 7, 27))


def gauges(day=JULY, **by_district):
    sites = [Site(name, "", "") for name, amounts in by_district.items() for _ in amounts]
    return gauge_readings(day, REGION.gauges(sites), np.concatenate(list(by_district.values())))


def amounts(rest=0, **by_district):
    return [by_district.get(name, rest) for name in DISTRICTS.names]


def table(day=JULY, rest=0, **by_district):
    return table_readings(day, amounts(rest, **by_district))


def grid(day=JULY, rest=0, on=FINE, **by_district):
    """Each district's amount is in its cells. The far south is always wet."""
    rain_mm = np.full((1, *on.shape), rest, np.float32)
    rain_mm[:, :6] += 1
    for name, district_mm in by_district.items():
        rain_mm[0].flat[DISTRICTS.land[DISTRICTS.resolve(name)].cell_shares(on) > 0] = district_mm
    return grid_readings(day, rain_mm)


def verdicts(readings, day=-1):
    """By district, or by a gauge's amount: the rule that doubted it."""
    layer = next(iter(readings.layers.values()))
    is_gauges = PointKind.GAUGES in readings.layers
    places = [round(each) for each in layer.sent_mm[day].tolist()] if is_gauges else DISTRICTS.names
    causes = zip(places, layer.cause[day], strict=True)
    return {place: readings.doubts[cause].rule for place, cause in causes if cause >= 0}


def whole_day(readings, day=-1):
    doubts = {readings.doubts[cause] for cause in readings.observed[-1].cause[day] if cause >= 0}
    assert not doubts or np.isnan(readings.observed[-1].believed_mm[day]).all()
    return [(doubt.verdict, doubt.rule) for doubt in doubts]


@pytest.mark.parametrize(
    ("day", "district", "read_mm", "expected"),
    [
        (JULY, "Sirohi", [770, 140, 0], {}),
        (JULY, "Sirohi", [770, 410, 380], {}),
        (JULY, "Kota", [545, 88, 92, 95, 97, 99], {545: "lone extreme"}),
        (JULY, "Kota", [340, 88, 92, 95, 97, 99], {}),
        (JULY, "Kota", [110, 0, 0], {}),
        (JULY, "Kota", [200], {}),
        (JULY, "Kota", [400, 0, 3], {400: "spike"}),
        (JULY, "Kota", [18.5, 231, 27.8], {231: "lone extreme"}),
        (JULY, "Kota", [99.9, 888, 50], {888: "lone extreme"}),
        (JULY, "Kota", [888], {888: "beyond the record"}),
        (JULY, "Jaisalmer", [600, 610], {600: "beyond the record", 610: "beyond the record"}),
        (NOVEMBER, "Kota", [80, 87, 94], {}),
        (NOVEMBER, "Kota", [290, 0], {290: "spike"}),
        (NOVEMBER, "Kota", [290, 280], {290: "beyond the record", 280: "beyond the record"}),
        (NOVEMBER, "Barmer", [90, 1, 0], {90: "lone extreme"}),
    ],
)
def test_gauges_alone(day, district, read_mm, expected):
    assert verdicts(judged(gauges(day, **{district: read_mm}))) == expected


def test_far_gauges_neither_support_nor_deny():
    assert verdicts(judged(gauges(Kota=[200], Barmer=[0, 0]))) == {}
    assert verdicts(judged(gauges(Kota=[200, 0], Barmer=[190, 180]))) == {200: "spike"}


def test_another_source_or_the_guidance_supports_a_lone_extreme():
    assert verdicts(judged(gauges(Kota=[300, 9, 9]), table(Kota=40))) == {300: "spike"}
    assert verdicts(judged(gauges(Kota=[300, 9, 9]), table(Kota=60))) == {}
    assert verdicts(judged(gauges(Kota=[230, 50, 9]))) == {}
    assert verdicts(judged(gauges(Kota=[230, 50, 9]), table(Kota=23))) == {230: "lone extreme"}
    assert verdicts(judged(table(Kota=200), guidance_mm=60)) == {"Kota": "lone extreme"}
    assert verdicts(judged(table(Kota=200), guidance_mm=70)) == {}
    assert verdicts(judged(table(Kota=200), grid(Kota=90))) == {}


def test_a_cloudburst_needs_very_heavy_rain_in_another_source():
    wet_day = gauges(Kota=[545, 88, 99]), table(rest=30, Kota=95), grid(rest=30, Kota=95)
    assert verdicts(judged(*wet_day, guidance_mm=100)) == {545: "lone extreme"}
    assert verdicts(judged(gauges(Sirohi=[770, 88, 99]), table(rest=40, Sirohi=205))) == {}


def test_an_extremely_heavy_average_needs_a_third_of_it_nearby():
    def udaipur(next_door_mm=100):
        return table(rest=30, Udaipur=367, Sirohi=next_door_mm)

    assert verdicts(judged(udaipur())) == {"Udaipur": "lone extreme"}
    assert verdicts(judged(udaipur(), guidance_mm=40)) == {"Udaipur": "lone extreme"}
    assert verdicts(judged(udaipur(), grid(rest=30, Udaipur=150))) == {}
    assert verdicts(judged(udaipur(125))) == {}


@pytest.mark.parametrize(("day", "rest"), [(JULY, 25), (NOVEMBER, 0)])
@pytest.mark.parametrize("false", [["Jaisalmer"], ["Jaisalmer", "Kota"]])
def test_false_districts_that_lift_the_states_average_are_doubted_alone(day, rest, false):
    for others in ([], [grid(day, rest)]):
        readings = judged(table(day, rest, **dict.fromkeys(false, 560)), *others)
        assert verdicts(readings) == dict.fromkeys(false, "lone extreme")


def test_a_flood_needs_no_second_source_unless_every_model_was_dry():
    flood = {"Sirohi": 205, "Jalore": 117, "Pali": 90}
    for source in (table, grid):
        assert verdicts(judged(source(rest=5, **flood))) == {}
        assert verdicts(judged(source(rest=5, **flood), guidance_mm=5)) == {}
        assert "Sirohi" in verdicts(judged(source(rest=5, **flood), guidance_mm=0))
    assert verdicts(judged(gauges(Kota=[80, 87, 94]), grid(), guidance_mm=0)) == {}


def test_a_false_cell_takes_its_fringe_its_field_cell_and_its_district():
    rain_mm = np.ones((1, *FINE.shape), np.float32)
    rain_mm[0, 79:82, 32:35], rain_mm[0, 80, 33] = 90, 300
    readings = judged(grid_readings(JULY, rain_mm))
    assert verdicts(readings)["Ajmer"] == "lone extreme"
    assert [np.nanmax(layer.believed_mm) for layer in readings.cell_layers] == [1, 1]
    assert np.isnan(readings.layers[PointKind.WINDOW].believed_mm).sum() == 9


def test_a_lone_storm_far_from_the_state_is_nobodys_business():
    rain_mm = np.ones((1, *COARSE.shape), np.float32)
    rain_mm[0, 15, 17] = 250
    assert not judged(grid_readings(JULY, rain_mm)).doubts


@pytest.mark.parametrize("filler_mm", [99.9, 999])
def test_a_filler_is_blamed_and_the_true_zeros_stand(filler_mm):
    assert whole_day(judged(grid(NOVEMBER, filler_mm))) == [("unconfirmed", "beyond the record")]
    zeros = table(NOVEMBER)
    assert whole_day(judged(grid(NOVEMBER, filler_mm), zeros)) == [
        ("set aside", "beyond the record")
    ]
    assert not zeros.doubts


@pytest.mark.parametrize(
    ("day", "wet_mm", "guidance_mm", "is_rain_believed"),
    [(JULY, 40, NAN, True), (JULY, 40, 0, False), (NOVEMBER, 38, NAN, False),
     (NOVEMBER, 38, 20, True), (NOVEMBER, 8, NAN, True)],
)  # fmt: skip
def test_of_zeros_and_rain_the_implausible_one_is_doubted(
    day, wet_mm, guidance_mm, is_rain_believed
):
    zeros, rain = table(day), grid(day, wet_mm)
    judged(zeros, rain, guidance_mm=guidance_mm)
    expected = [[("set aside", "false zeros")], []], [[], [("unconfirmed", "contradicted")]]
    assert [whole_day(zeros), whole_day(rain)] == expected[not is_rain_believed]


def test_a_wet_block_that_the_other_feed_lacks_is_doubted():
    block = table(rest=3, Kota=230, Bundi=90)
    assert verdicts(judged(block, grid(rest=3, Kota=23))) == dict.fromkeys(
        ["Kota", "Bundi"], "contradicted"
    )


def test_a_zero_in_the_table_does_not_hide_a_flood():
    readings, flood = table(rest=50, Sirohi=0), grid(rest=50, Sirohi=150)
    assert verdicts(judged(readings, flood)) == {"Sirohi": "false zeros"}
    assert not flood.doubts


TRUE_MM = {"Kota": 23, "Sirohi": 69, "Jalore": 77, "Pali": 76}


@pytest.mark.parametrize("read_mm", [(2.3, 6.9, 7.7, 7.6), (15, 24, 23, 17)])
def test_wrong_gauges_lead_until_both_feeds_say_otherwise(read_mm):
    def wrong():
        return gauges(**{name: [mm, mm] for name, mm in zip(TRUE_MM, read_mm, strict=True)})

    feed = grid(rest=20, **TRUE_MM)
    assert whole_day(judged(wrong(), feed)) == []
    assert not feed.doubts
    both = feed, table(rest=20, **TRUE_MM)
    assert whole_day(judged(wrong(), *both)) == [("unconfirmed", "contradicted")]


def test_the_feeds_overrule_one_district_and_leave_the_rest():
    office = gauges(Kota=[20, 26], Sirohi=[10, 12], Jalore=[60, 99], Pali=[50, 51])
    judged(office, grid(rest=20, **TRUE_MM), table(rest=20, **TRUE_MM))
    assert set(verdicts(office)) == {10, 12}


def test_a_copy_is_set_aside_and_after_two_the_first_day_is_doubted_too():
    readings = judged(grid_readings(JULY, WEATHER[[0, 1, 1, 2]]))
    assert [whole_day(readings, day) for day in range(4)] == [
        [], [], [("set aside", "repeated day")], []
    ]  # fmt: skip
    assert whole_day(judged(grid_readings(JULY, WEATHER[[1, 1, 1]])), 0) == [
        ("unconfirmed", "repeated day")
    ]
    agreeing = table_readings(JULY, DISTRICTS.grid_means(WEATHER[1:4], COARSE))
    assert whole_day(judged(grid_readings(JULY, WEATHER[[1, 1, 1]]), agreeing), 0) == []


def test_a_flipped_grid_is_set_aside_and_a_clipped_one_is_not():
    assert whole_day(judged(grid_readings(JULY, WEATHER[:1, ::-1]))) == [
        ("set aside", "flipped grid")
    ]
    clipped_mm = np.full_like(WEATHER[:1], NAN)
    clipped_mm[:, 17:24, 3:12] = WEATHER[:1, 17:24, 3:12]
    assert not judged(grid_readings(JULY, clipped_mm)).doubts


def test_running_totals_are_doubted_and_rain_that_grows_is_not():
    first_mm = np.arange(10, 43)
    totals = table_readings("2026-06-20", [first_mm, first_mm + (first_mm > 30)])
    assert whole_day(judged(totals), 0) == whole_day(totals, 1) == [
        ("unconfirmed", "running totals")
    ]  # fmt: skip
    assert not judged(table_readings(JULY, [first_mm, first_mm + 9])).doubts


def test_a_record_is_the_second_wettest_day_nearby_and_near_the_month():
    dates = dates_between(date(2001, 1, 1), date(2001, 12, 31))
    field_mm = np.zeros((len(dates), len(REGION.field.district)), np.float32)
    cell = 250
    field_mm[[190, 195, 215], cell] = 900, 200.5, 150
    records_mm = compute_records(field_mm, dates)
    assert records_mm[5:9, cell].tolist() == [60, 201, 60, 60]
    assert (records_mm[6] == 201).sum() == 1 + (REGION.field.neighbours[cell] >= 0).sum()
