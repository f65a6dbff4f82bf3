import math
from datetime import date

import pytest

from forecaster.errors import ForecasterError
from forecaster.intake.tables.dates import Stamp, parse_month, parse_stamp, settle_order
from forecaster.intake.tables.titles import title_unit, title_year
from forecaster.intake.tables.values import UNREADABLE, amount_mm, degrees, unit_in
from forecaster.intake.tables.vocabulary import role_of
from forecaster.rain.table_options import DateOrder, Role, Unit
from tests.offices import HEADER, read


def test_amounts():
    texts = ["0.4", "12,5", ".5", "1.25e1", "१२.५", "2 cm", "12.5mm", "-3", "T", "Tr.", "NIL"]
    assert list(map(amount_mm, texts)) == [0.4, 12.5, 0.5, 12.5, 12.5, 20, 12.5, -3, 0, 0, 0]


@pytest.mark.parametrize("text", ["1,234", "NR", "inf", "12.5.1", "1_0", "10-20"])
def test_what_is_no_plain_amount(text):
    assert amount_mm(text) == UNREADABLE


@pytest.mark.parametrize(
    "text", ["", "NA", "n/a", "N.A.", "-", "--", "-999.9", "-999,9", "-99.9", "nan"]
)
@pytest.mark.parametrize("unit", Unit)
def test_missing_is_never_zero(text, unit):
    assert math.isnan(amount_mm(text, unit))


@pytest.mark.parametrize(
    "text",
    [
        "2017-07-24",
        "24/07/2017",
        "24-7-17",
        "24.07.2017",
        "24-Jul-17",
        "24 July 2017",
        "24th July, 2017",
        "July 24, 2017",
        "Mon, 24 Jul 2017",
        "24JUL2017",
        "20170724",
        "24072017",
        "42940",
        "42940.0",
        "2017/7/24",
        "24 जुलाई 2017",
        "२४/०७/२०१७",
        "2017-07-24 00:00:00",
        "24-07-2017 8:30 AM",
        "2017-07-23T18:30:00Z",
    ],
)
def test_spellings_of_a_date(text):
    assert read(f'{HEADER}A,Kota,"{text}",1').span[0] == date(2017, 7, 24)


@pytest.mark.parametrize("text", ["", "Total", "32/07/2017", "00/07/2017", "24/07/217", "1 2 3 4"])
def test_what_is_no_date(text):
    assert parse_stamp(text) is None


def test_two_digit_years_reach_back_to_the_papers_record():
    assert [parse_stamp(text).year for text in ("1/7/57", "1/7/26")] == [1957, 2026]


def test_months():
    assert {parse_month(text) for text in ("7", "JULY", "jul")} == {Stamp(month=7)}
    assert {parse_month(text) for text in ("Jul-17", "2017-07", "2017-07-01")} == {Stamp(2017, 7)}


@pytest.mark.parametrize(
    "dates",
    [["01/07/26"], ["01/07/26", "02/07/26"], ["01/07/26", "13/07/26", "14/07/26", "07/15/26"]],
)
def test_the_day_comes_first(dates):
    assert settle_order(dates) == DateOrder.DAY_FIRST


@pytest.mark.parametrize(
    ("dates", "order"),
    [
        (["07/01/2026", "07/13/2026"], "month-first"),
        (["07/01/2026", "07/02/2026", "07/03/2026"], "month-first"),
        (["17-07-22", "17-07-23", "17-07-24"], "year-first"),
    ],
)
def test_dates_that_speak_against_it_are_not_guessed(dates, order):
    with pytest.raises(ForecasterError, match=f"--date-order {order}"):
        settle_order(dates)


@pytest.mark.parametrize(
    ("role", "headings"),
    [
        (Role.GAUGE, "Station|STATION_NAME|Name of Raingauge Station|gauge|RG Station|स्टेशन का नाम"),
        (Role.CODE, "Station ID|gauge_code|stationCode"),
        (Role.DISTRICT, "District|Distt.|Name of District|जिला|जिला / District"),
        (Role.DATE, "Date|rain_date|Date of Observation|Obs Date|दिनांक|Date (dd/mm/yyyy)"),
        (
            Role.RAIN,
            "Rain|rain_mm|Rainfall in mm|RF (mm)|Precipitation|24 hr rainfall|वर्षा (मिमी)|mm",
        ),
        (Role.LATITUDE, "Lat|Latitude (N)|LAT."),
        (None, "Normal rainfall|Cumulative Rain (mm)|Rainy days|Rainfall since 1 June|Remarks"),
    ],
)
def test_headings(role, headings):
    for heading in headings.split("|"):
        assert (role_of(heading) or [None])[0] == role, heading


@pytest.mark.parametrize(
    ("heading", "unit"),
    [
        ("Rainfall in mm", Unit.MM),
        ("Rainfall (in mm)", Unit.MM),
        ("Rainfall (in)", Unit.INCHES),
        ("rain_in", Unit.INCHES),
        ("Rainfall in inches", Unit.INCHES),
        ("RainfallCm", Unit.CM),
        ("वर्षा (सेमी)", Unit.CM),
        ("PRCP (0.1 mm)", Unit.TENTHS),
    ],
)
def test_units(heading, unit):
    assert unit_in(heading) == unit


def test_titles_say_only_what_they_plainly_say():
    assert title_unit(["Daily rainfall (in cm)"]) == Unit.CM
    assert title_unit(["For the CM Office", "Rainfall in Kota"]) is None
    assert title_year(["Printed on 3 May 2019", "Monsoon 2017"]) == 2017
    assert title_year(["Water year 2017-18"]) is None


def test_coordinates():
    assert [degrees(text) for text in ("24.6", "24,6", "24°36'N", "24.6 N")] == [24.6] * 4
    assert [degrees(text) for text in ("", "0", "-999", "n/a")] == [None] * 4
