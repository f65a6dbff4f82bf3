"""What stands beside the amounts is understood, or the amounts are not stored."""

from datetime import date, datetime

import pytest

from forecaster.errors import ForecasterError
from forecaster.rain.days import IST
from forecaster.rain.table_options import Interval, Role, Unit
from tests.offices import HEADER, gauge_values, read

UNDATED = "Station,District,Rainfall (mm)\nSangod,Kota,412\nItawa,Kota,380\n"


def series(*gauges, heading="Rainfall (mm)"):
    rows = (
        f"G{number},Kota,{day}/7/2025,{mm}\n"
        for number, amounts in enumerate(gauges)
        for day, mm in enumerate(amounts, start=13)
    )
    return f"Station,District,Date,{heading}\n{''.join(rows)}"


def beside(heading, text):
    return f"{HEADER.strip()},{heading}\nSangod,Kota,24/7/25,4,\nItawa,Kota,24/7/25,7,{text}\n"


def names(readings):
    return [site.name for site in readings.sites]


@pytest.mark.parametrize(
    "title",
    [
        "District wise rainfall (1 June to 24 July 2025)",
        "Seasonal rainfall as on 24.07.2025",
        "Total rainfall up to 24.07.2025",
        "Monsoon rainfall as on 24.07.2025",
        "Rainfall 01.06.2025 - 24.07.2025",
        "Rainfall 18-24 July 2025",
        "Rainfall for the week ending 24.07.2025",
        "Rainfall in the last 48 hours, 24.07.2025",
        "Rainfall for the month of July 2025",
        "Rainfall during July 2025",
        "दिनांक 01.06.2025 से 24.07.2025 तक वर्षा",
        "Daily report of cumulative rainfall",
        "Daily report\nRainfall till 24.07.2025",
    ],
)
def test_a_period_in_the_title_is_no_day_even_with_a_date_given(title):
    with pytest.raises(ForecasterError, match="totals"):
        read(f"{title}\n{UNDATED}", date=date(2025, 7, 24))


def test_nor_is_one_in_a_note():
    with pytest.raises(ForecasterError, match="totals"):
        read(f"24.07.2025\n{UNDATED}Note: figures are cumulative since 1 June")


@pytest.mark.parametrize(
    "title",
    [
        "Rainfall as on 24.07.2025",
        "Monsoon 2025\nRainfall on 24 July 2025",
        "Flood Forecasting Division\nRainfall up to 8.30 AM of 24.07.2025",
        "Rainfall in the last 24 hours, 24-07-2025",
        "Year 2025\nDate: 24/07/2025",
        "Rainfall 24-07-2025 08:30:00 (monsoon season)",
        "Phone 0141 2227083 to 84\nTotal stations: 2\nAnnual normal 650 mm\n24.07.2025",
    ],
)
def test_a_days_report_loads(title):
    assert read(f"{title}\n{UNDATED}").span == (date(2025, 7, 24),) * 2


@pytest.mark.parametrize("heading", ["Rainfall (mm)", "Daily rainfall"])
@pytest.mark.parametrize(
    "gauges",
    [
        [(111.4, 118.6, 121.6, 121.6, 122.8)],
        [(0, 0, 4, 4, 19, 19, 30), (0, 0, 0, 0, 2, 2, 2)],
        [(310, 322, 340), (290, 290, 301)],
    ],
)
def test_amounts_that_only_ever_rise_are_totals(heading, gauges):
    text = series(*gauges, heading=heading)
    for options in ({}, {"columns": {Role.RAIN: heading}}):
        with pytest.raises(ForecasterError, match="running totals"):
            read(text, **options)
    assert read(text, interval=Interval.DAILY).rejected.empty


@pytest.mark.parametrize(
    "gauges",
    [
        [(0, 0, 2, 10, 40, 180), (0, 1, 6, 30, 90, 210)],
        [(733, 770), (210, 260)],
        [(0, 5.5, 5.5, 5.5, 5.5, 5.5, 5.5)],
        [(1, 2, 3, 4, 5, 6), (9, 0, 4, 0, 7, 1)],
    ],
)
def test_a_gathering_storm_or_a_stuck_gauge_is_not(gauges):
    assert len(read(series(*gauges)).gauge_days) == sum(map(len, gauges))


def test_one_gauge_of_totals_among_daily_ones_is_set_aside():
    readings = read(series((9, 9, 14, 14, 14, 30, 31, 31, 40), (9, 0, 5, 0, 0, 16, 1, 0, 9)))
    assert names(readings) == ["G1"]
    assert set(readings.rejected["reason"]) == {"running total"}


@pytest.mark.parametrize(
    ("heading", "text"),
    [
        ("Remarks", "gauge out of order"),
        ("टिप्पणी", "यंत्र खराब"),
        ("Remarks", "includes 2 days"),
        ("datatypeCode", "IPC"),
        ("description", "INSAT-Rain acumm"),
        ("Agency_name", "NRSC VIC MODEL"),
        ("Source", "Forecast"),
        ("Observer", "not working"),
        ("Period", "Weekly"),
        ("Unit", "m"),
        ("Unit", "mm/hr"),
    ],
)
def test_a_row_that_says_it_is_no_reading_is_set_aside_whatever_the_options(heading, text):
    for ignore in ((), (heading,)):
        readings = read(beside(heading, text), ignore=ignore)
        assert names(readings) == ["Sangod"]
        assert text in readings.rejected["detail"][0]


@pytest.mark.parametrize(
    ("heading", "text"),
    [("QC Flag", "K"), ("Remarks", "see letter"), ("No. of days", "3"), ("Time zone", "UTC")],
)
def test_what_is_not_understood_is_named_until_it_is_said_not_to_matter(heading, text):
    readings = read(beside(heading, text))
    assert names(readings) == ["Sangod"]
    assert f"says {text!r}" in readings.rejected["detail"][0]
    assert names(read(beside(heading, text), ignore=(heading,))) == ["Sangod", "Itawa"]


@pytest.mark.parametrize(
    ("heading", "text"),
    [
        ("Remarks", "Heavy rain at night"),
        ("Status", "OK"),
        ("description", "MANUAL-Rainfall - SRG(Standard Rain Gauge)"),
        ("Observer", "R. Meena"),
        ("Basin", "Chambal"),
        ("Station type", "Non-recording"),
        ("Remarks", "Reported by Patwari"),
        ("Period", "24 hours"),
        ("Rainy days", "3"),
        ("Evaporation", "not recorded"),
    ],
)
def test_what_leaves_the_meaning_alone_needs_no_option(heading, text):
    assert names(read(beside(heading, text))) == ["Sangod", "Itawa"]


def test_a_note_that_faults_a_gauge_sets_it_aside():
    text = series((4,), (0,)).replace("G1", "Itawa")
    assert names(read(f"{text}Note: the gauge at Itawa is out of order")) == ["G0"]
    assert names(read(f"{text}NA: gauge not working")) == ["G0", "Itawa"]


@pytest.mark.parametrize(
    "heading",
    [
        "Cumulative",
        "Normal",
        "Rain (48 hrs)",
        "Rain (mm/hr)",
        "Forecast rain",
        "Rain (x10)",
        "Rain 3h",
        "Rain 1 June to 24 July",
        "LPA rainfall",
        "PRCP",
    ],
)
def test_naming_a_column_does_not_make_it_a_days_rain(heading):
    with pytest.raises(ForecasterError, match=heading.split()[0]):
        read(series((4, 0), heading=heading), columns={Role.RAIN: heading})


def test_noaas_files_are_refused_without_advice_that_would_misread_them():
    text = "STATION,DATE,LATITUDE,LONGITUDE,PRCP,PRCP_ATTRIBUTES\n42348,2024-08-01,26.8,75.8,6.1,G"
    for options in ({}, {"columns": {Role.RAIN: "PRCP"}, "unit": Unit.MM}):
        with pytest.raises(ForecasterError, match=r"NOAA[^-]*$"):
            read(text, **options)


@pytest.mark.parametrize(
    "text",
    [
        "Station,District,Date,Time (UTC),Hourly rain\nA,Kota,2024-08-02,04:00,20",
        "Station,District,Date,time_utc,Hourly rain\nA,Kota,2024-08-02,4,20",
        "Station,District,Timestamp (GMT),Hourly rain\nA,Kota,2024-08-02 04:00,20",
        "Times in UTC\nStation,District,Time,Hourly rain\nA,Kota,2024-08-02 04:00,20",
        "Station,District,Time,Hourly rain\nA,Kota,2024-08-02T06:00+02:00,20",
        "Station,District,Time (UTC+05:30),Hourly rain\nA,Kota,2024-08-02 09:30,20",
    ],
)
def test_times_of_another_zone(text):
    (hour,) = read(text).gauge_hours.itertuples()
    assert (str(hour.ended_at), hour.rain_date.day) == ("2024-08-02 09:30:00", 3)


@pytest.mark.parametrize("heading", ["Date (UTC)", "Date (EST)"])
def test_days_of_another_zone_are_not_rain_days(heading):
    with pytest.raises(ForecasterError, match="IST"):
        read(series((4, 0)).replace("Date", heading))


def test_a_rain_day_that_has_not_ended_is_set_aside():
    before, after = (datetime(2025, 7, 14, 8, minute, tzinfo=IST) for minute in (29, 30))
    early = read(series((4, 1)), now=before)
    assert list(gauge_values(early)) == [("Kota", "G0", "2025-07-13")]
    assert early.rejected["reason"].tolist() == ["future date"]
    assert read(series((4, 1)), now=after).rejected.empty
