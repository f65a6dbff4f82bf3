"""Only one day's rain is stored as a day's, and under its own date."""

from datetime import date

import pytest

from forecaster.errors import ForecasterError
from forecaster.rain.table_options import DateOrder, Interval
from tests.offices import HEADER, csv_text, gauge_values, read, workbook_bytes


def across(title, dates, amounts):
    return f"{title}\nStation,District,{dates}\nAnta,Baran,{amounts}"


def dates_of(readings):
    return [day for *_, day in gauge_values(readings)]


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        (across("Cumulative rain", "14/8/19,15/8/19,16/8/19", "310,310,355"), "running"),
        (f"Rainfall since 1st June\n{HEADER}Anta,Baran,14/8/19,310", "running"),
        (f"अब तक की वर्षा\n{HEADER}Anta,Baran,14/8/19,310", "running"),
        (across("Weekly rainfall", "14/8/19", "90"), "weekly"),
        (across("", "14/8/19,21/8/19,28/8/19", "90,20,45"), "weekly"),
        (across("", "2019-06-01,2019-07-01,2019-08-01", "90,320,245"), "monthly"),
        (across("", "1/7/19,11/7/19,21/7/19,31/7/19", "90,20,45,3"), "10-day"),
        (across("Monthly rainfall", "30/6/19,31/7/19", "90,320"), "monthly"),
    ],
)
def test_totals_are_refused_unless_said_to_be_daily(text, kind):
    with pytest.raises(ForecasterError, match=f"{kind} totals.*--interval daily"):
        read(text)
    assert gauge_values(read(text, interval=Interval.DAILY))


@pytest.mark.parametrize(
    "text",
    [
        across("", "Jul-19,Aug-19", "320,245"),
        "Station,District,Date,Rainfall from 1st June (mm)\nAnta,Baran,14/8/19,310",
        "Station,District,Date,आज तक वर्षा\nAnta,Baran,14/8/19,310",
    ],
)
def test_headings_of_totals_are_not_days(text):
    with pytest.raises(ForecasterError, match=r"totals.*cannot be used"):
        read(text, year=2019)


@pytest.mark.parametrize(
    "text",
    [
        across("Monthly rainfall August 2019", "14,15,16", "9,0,4"),
        across("Monthly rainfall", "14/8/19,15/8/19,16/8/19", "9,0,4"),
        across("Weekly rainfall report", "14/8/19,15/8/19,16/8/19", "9,0,4"),
        across("Rainfall since 1 June", "14/8/19,15/8/19,16/8/19", "9,0,4"),
        across("Daily and cumulative rainfall", "14/8/19", "9"),
        across("", "14/8/19,21/8/19", "9,4"),
        "Cumulative rain\nStation,District,Date,Rain,Cumulative\nAnta,Baran,14/8/19,9,310",
        "Station,District,Date,Rain,Rain from 1 June\nAnta,Baran,14/8/19,9,310",
        "Station,District,Date,Last 24 hrs (mm),Since 1st June\nAnta,Baran,14/8/19,9,310",
        "Rain from 8.30 AM of 13/08/2019 to 8.30 AM of 14/08/2019\n"
        "Station,District,Rain\nAnta,Baran,9",
    ],
)
def test_daily_rain_loads_whatever_the_report_is_called(text):
    assert gauge_values(read(text))["Baran", "Anta", "2019-08-14"] == 9


def test_a_titles_date_does_not_make_days_of_months():
    with pytest.raises(ForecasterError, match="no dates"):
        read("24/08/2019\nStation,District,Month,Rain\nAnta,Baran,June,90\nAnta,Baran,July,320")


def test_a_title_that_spans_days_gives_no_date():
    with pytest.raises(ForecasterError, match="no dates"):
        read("8 AM of 10/08/2019 to 8 AM of 14/08/2019\nStation,District,Rain\nAnta,Baran,9")


@pytest.mark.parametrize("time", ["00:00", "03:00", "08:00", "08:30", "09:00"])
def test_a_morning_reading_keeps_its_date(time):
    assert dates_of(read(f"{HEADER}Anta,Baran,14/8/19 {time},9")) == ["2019-08-14"]


@pytest.mark.parametrize("time", ["14:00", "5:00 PM"])
def test_a_later_one_is_ambiguous(time):
    text = f"{HEADER}Anta,Baran,14/8/19 {time},9"
    with pytest.raises(ForecasterError, match="--interval hourly"):
        read(text)
    assert read(text, interval=Interval.HOURLY).span[0] == date(2019, 8, 15)
    assert read(text, interval=Interval.DAILY).span[0] == date(2019, 8, 14)


def book(dates):
    rows = [["Anta", "Baran", day, 1] for day in dates]
    return workbook_bytes(Rain=[HEADER.strip().split(","), *rows])


@pytest.mark.parametrize(
    "dates",
    [
        [date(2019, 11, 8), date(2019, 12, 8), "13/08/2019"],
        [date(2019, 3, 8), date(2019, 4, 8), date(2019, 5, 8)],
    ],
)
def test_days_and_months_that_a_spreadsheet_swapped(dates):
    for order in (None, DateOrder.DAY_FIRST):
        with pytest.raises(ForecasterError, match="swapped day and month"):
            read(book(dates), date_order=order)
    assert str(dates[0]) in dates_of(read(book(dates), date_order=DateOrder.YEAR_FIRST))


def test_date_cells_among_typed_dates_may_be_right():
    dates = [date(2019, 8, 11), date(2019, 8, 12), "13/08/2019"]
    assert dates_of(read(book(dates))) == ["2019-08-11", "2019-08-12", "2019-08-13"]


@pytest.mark.parametrize(
    ("rows", "months"),
    [
        ("A Dec,A Jan,B Dec,B Jan", {"2019-12", "2020-01"}),
        ("A Jan,A Dec,B Jan,B Dec", {"2019-01", "2019-12"}),
        ("A Dec,B Jan,B Dec", {"2019-01", "2019-12"}),
        ("A Aug,A Dec,A Feb,A Nov", {"2019-02", "2019-08", "2019-11", "2019-12"}),
    ],
)
def test_rows_run_on_into_the_new_year(rows, months):
    cells = [[*row.split(), "Baran", 5, 0] for row in rows.split(",")]
    text = csv_text([["Register 2019-20"], ["Station", "Month", "District", 1, 2], *cells])
    assert {day[:7] for day in dates_of(read(text, year=2019))} == months


def test_a_title_can_date_the_months_after_the_turn():
    text = f"January 2020\n{HEADER}Anta,Baran,31-Dec,1\nAnta,Baran,1-Jan,2"
    assert dates_of(read(text)) == ["2019-12-31", "2020-01-01"]
