from datetime import date

import numpy as np
import pytest

from forecaster.errors import ForecasterError
from forecaster.intake.tables import cells
from forecaster.rain.sources import Source
from forecaster.rain.table_options import DateOrder, Interval, Places, Role, Unit
from tests.offices import HEADER, csv_text, gauge_values, read, workbook_bytes

SANGOD = {("Kota", "Sangod", "2017-07-24"): 12.5, ("Kota", "Sangod", "2017-07-25"): 0}
IMD_HEADER = 'State,District,Date,Daily Actual,Daily Normal,Daily Category,"Weekly \nActual"\n'


def district_values(readings):
    rows = readings.district_days.itertuples()
    return {(row.district, f"{row.rain_date:%Y-%m-%d}"): row.rain_mm for row in rows}


@pytest.mark.parametrize(
    "text",
    [
        "S.No,District,Station,Year,24-Jul,25-Jul,Total,Count\n1,Kota,Sangod,2017,12.5,0,12.5,2",
        "District,Station,Year,2026-07-24,2026-07-25\nKota,Sangod,2017,12.5,0",
        "Monsoon 2017\nDistrict,Station,Jul 24,Jul 25\nKota,Sangod,12.5,0",
        "July 2017\nDistrict,Station,Rainfall (cm),\n,,24,25\nKota,Sangod,1.25,0",
        "Station,District,Year,Month,Day,Rain\nSangod,Kota,2017,7,24,12.5\nSangod,Kota,2017,7,25,0",
        "Station,District,Date,Rain\n,,,cm\nSangod,Kota,24/7/17,1.25\nSangod,Kota,25/7/17,0",
        "Station,District,Date,Rain\n1,2,3,4\nSangod,Kota,24/7/17,12.5\n,,25/7/17,0",
        "Station,District,Date,Rain\nSangod,Kota,24/7/17,1.25\nSangod,Kota,25/7/17,0\nAll in cm",
        "Station,District,Date,Value,Unit\nSangod,Kota,24/7/17,1.25,cm\nSangod,Kota,25/7/17,0,mm",
        "Station,District,Date,Rain,Evaporation (cm)\nSangod,Kota,24/7/17,12.5,1\n"
        "Sangod,Kota,25/7/17,0,1",
        "Station,Date,Rain\nDistrict: Bundi\nDistrict: Kota\nSangod,24/7/17,12.5\nSangod,25/7/17,0",
        "Station: Sangod\nDistrict:,Kota\nDate,Rain,Tmax\n24/7/17,12.5,30\n25/7/17,0,31",
        f"{HEADER}Sangod,Kota,24/7/17,12.5\n,,25/7/17,0\n,,,12.5\nPrepared by,the clerk",
        "Date,Sangod (Kota),Total rainfall\n24/7/17,12.5,12.5\n25/7/17,0,0",
        ",Kota,\nDate,Sangod,Itawa\n24/7/17,12.5,\n25/7/17,0,",
        "Station: Sangod\nKota district 2017\nDay,June,July\n24,,12.5\n25,,0",
        "Rain on 24/07/2017\nStation,District,Rain\nSangod,Kota,12.5\n\n"
        "Rain on 25/07/2017\nStation,District,Rain\nSangod,Kota,0",
        "Station,District,24/07/2017\nSangod,Kota,12.5\nStation,District,25/07/2017\nSangod,Kota,0",
        f"{HEADER}Sangod,Kota,24/7/17,12.5\n{HEADER}Sangod,Kota,25/7/17,0\n,Kota Total,,12.5",
        f"{HEADER}Sangod,Kota,24/7/17,12.5\nNormal,Kota,24/7/17,7\nSangod,Kota,25/7/17,0",
        f'{HEADER}Sangod,Kota,24/7/17,12.5\n-do-,"""",25/7/17,बूंदाबांदी',
        "District,Sub Division,Date,Rain\nKota,Sangod,24/7/17,12.5\nKota,Sangod,25/7/17,0",
        "No,Station,24/7/17,25/7/17\n,BUNDI\n1,Bundi\n,KOTA\n1,Sangod,12.5,0",
        "Kota\nStation,24/7/17,25/7/17\nBundi\nSawai Madhopur\nSangod,12.5,0",
        "Office of the Collector (Relief), Kota\nStation,24/7/17,25/7/17\nSangod,12.5,0",
        "कार्यालय जिला कलक्टर (सहायता), कोटा\nStation,24/7/17,25/7/17\nSangod,12.5,0",
        "Rain and tanks (levels in cm)\nStation,District,24/7/17,25/7/17\nSangod,Kota,12.5,0",
        "Rain gauge (in cm)\nStation,District,24/7/17,25/7/17\nSangod,Kota,1.25,0",
        "Station,District,Time,Manual Daily Rainfall (mm)\nSangod,Kota,24-07-2017 08:00,12.5\n"
        "Sangod,Kota,24-07-2017 08:30,12.5\nSangod,Kota,25-07-2017 08:30,0",
    ],
)
def test_offices_habits(text):
    readings = read(text)
    assert gauge_values(readings) == SANGOD
    assert readings.rejected.empty


@pytest.mark.parametrize(
    ("text", "option", "settled"),
    [
        ("Station,District,Month,24,25\nSangod,Kota,7,12.5,0", "--year", {"year": 2017}),
        ("Date,Sangod\n24/7/17,12.5\n25/7/17,0", "--district", {"district": "Kota"}),
        ("Station,District,Year,24,25\nSangod,Kota,2017,12.5,0", "--month", {"month": 7}),
        (
            f"{HEADER}Sangod,Kota,7/24/2017,12.5\nSangod,Kota,7/25/2017,0",
            "--date-order",
            {"date_order": DateOrder.MONTH_FIRST},
        ),
        (
            "Date,Rain\n24/7/17,1.25\n25/7/17,0",
            "--gauge",
            {"gauge": "Sangod", "district": "Kota", "unit": Unit.CM},
        ),
        (
            "Station,District,Date,Rain A,Rain B\nSangod,Kota,24/7/17,1,12.5\n"
            "Sangod,Kota,25/7/17,1,0",
            "--column",
            {"columns": {Role.RAIN: "rain b"}},
        ),
        (
            "Station,District,Date,Rain,Today\nSangod,Kota,24/7/17,300,12.5\n"
            "Sangod,Kota,25/7/17,300,0",
            "'Rain', 'Today'.*--column rain=HEADING",
            {"columns": {Role.RAIN: "Today"}},
        ),
        (
            "Dam,District,Gauge,24/7/17,25/7/17\nSangod,Kota,812,12.5,0",
            "water levels.*--column gauge=",
            {"columns": {Role.GAUGE: "Dam"}},
        ),
        (
            "Work,District,Gauge,24/7/17,25/7/17\nSangod,Kota,8.12,12.5,0",
            "water levels.*--column gauge=",
            {"columns": {Role.GAUGE: "Work"}},
        ),
        (
            "Rain and dam levels in cm\nStation,District,24/7/17,25/7/17\nSangod,Kota,12.5,0",
            "--unit",
            {"unit": Unit.MM},
        ),
        (
            "Chowki,District,Date,Rain\nSangod,Kota,24/7/17,12.5\nSangod,Kota,25/7/17,0",
            "--column 'gauge=Chowki'",
            {"columns": {Role.GAUGE: "Chowki"}},
        ),
        (
            f"{HEADER}Sangod,Kota,24/7/17 8:00,12.5\nSangod,Kota,24/7/17 8:30,12.5\n"
            "Sangod,Kota,25/7/17,0",
            "--interval",
            {"interval": Interval.DAILY},
        ),
    ],
)
def test_an_ambiguous_table_names_the_option_that_settles_it(text, option, settled):
    with pytest.raises(ForecasterError, match=option):
        read(text)
    assert gauge_values(read(text, **settled)) == SANGOD


def test_a_table_without_dates_needs_one():
    text = "Station,District,Rain\nSangod,Kota,12.5"
    with pytest.raises(ForecasterError, match="--date"):
        read(text)
    assert read(text, date=date(2017, 7, 24)).span == (date(2017, 7, 24),) * 2


def test_the_filler_for_31_june_is_not_a_reading():
    rows = [["District", "Month", *range(1, 32)], ["Kota", 6, *[0] * 30, 7], ["Kota", 7, *[1] * 31]]
    readings = read(csv_text(rows), year=2017)
    assert len(readings.district_days) == 61
    assert district_values(readings)["Kota", "2017-07-01"] == 1
    assert readings.rejected.empty
    assert [finding.rule for finding in readings.findings] == ["no such day"]


def test_columns_run_on_into_the_new_year():
    readings = read("Station,District,Year,31-Dec,1-Jan\nSangod,Kota,2017,1,2")
    assert readings.span == (date(2017, 12, 31), date(2018, 1, 1))


def test_columns_named_for_districts_are_districts_unless_told_otherwise():
    text = "State,Rajasthan\nDate,Kota,बूंदी,Jaipr,Average\n24/7/17,1,2,3,2"
    readings = read(text)
    assert district_values(readings) == {("Kota", "2017-07-24"): 1, ("Bundi", "2017-07-24"): 2}
    assert readings.district_source == Source.OFFICE_TABLE
    assert "the nearest name is Jaipur" in readings.rejected["detail"][0]
    assert ("Kota", "Kota", "2017-07-24") in gauge_values(read(text, places=Places.GAUGES))


def test_each_sheet_may_be_a_district():
    def sheet(mm):
        return [["Date", "Rampura", "Other"], [date(2017, 7, 24), mm, None]]

    assert gauge_values(read(workbook_bytes(Kota=sheet(1), Bundi=sheet(2)))) == {
        ("Kota", "Rampura", "2017-07-24"): 1,
        ("Bundi", "Rampura", "2017-07-24"): 2,
    }


def test_other_sheets_neither_stop_the_readings_nor_pass_for_them():
    readings = read(
        workbook_bytes(
            Rain=[["Station", "District", "24/07/2017", "25/07/2017"], ["Sangod", "Kota", 12.5, 0]],
            Season=[
                ["As on 30/09/2017"],
                ["Station", "District", "Total rain"],
                ["A", "Kota", 600],
            ],
            Undated=[["Station", "District", "Rain"], ["B", "Kota", 6]],
        )
    )
    assert gauge_values(readings) == SANGOD
    assert "no table of rain on sheet 'Season'" in readings.remarks
    assert readings.refused_sheets[0].startswith("sheet 'Undated': it has no dates")


def test_decades_of_days_side_by_side():
    days = np.arange("1970", "2010", dtype="datetime64[D]")
    readings = read(csv_text([["Station", "District", *days], ["A", "Kota", *[0] * len(days)]]))
    assert len(readings.gauge_days) == len(days)


def test_bad_rows_are_set_aside_by_row_and_reason_while_the_good_load():
    rows = {
        "A,Kota,24/07/2017,770": None,
        "A,Kota,24/07/2017,770.0": None,
        "B,Kota,24/07/2017,-3": "negative",
        "C,Kota,24/07/2017,999.9": "impossible",
        "D,Kota,02/08/2026,1": "future date",
        "E,Kota,24/07/2017,5": "conflict",
        "e ,KOTA,2017-07-24,50": "conflict",
        "F,Kota,31/06/2017,1": "unreadable date",
        "G,Kota,24/07/2017,1O": "unreadable amount",
        "H,Kotta,24/07/2017,1": "unknown place",
        "I,Kota,24/07/2017,12,5": "extra cells",
        "J,Kota,24/07/0017,1": "unreadable date",
        "Max Hospital,Kota,soon,some": "unreadable date",
    }
    readings = read("A title\n" + HEADER + "\n".join(rows))
    assert gauge_values(readings) == {("Kota", "A", "2017-07-24"): 770}
    assert dict(readings.rejected[["row_number", "reason"]].to_numpy()) == {
        number: reason for number, reason in enumerate(rows.values(), start=3) if reason
    }


def test_a_mistyped_heading_among_the_days_is_reported():
    readings = read("Station,District,23/07/2017,24/07/20177,25/07/2017\nSangod,Kota,1,2,3")
    assert readings.rejected["detail"].tolist() == ["'24/07/20177' is not a date"]


def test_hours_belong_to_the_rain_day_that_ends_at_half_past_eight():
    hours = ["23-07-2017 09:00", "24-07-2017 00:00", "24-07-2017 08:00", "24-07-2017 09:00"]
    text = "Station,District,Time,Hourly Rainfall\n" + "".join(f"A,Kota,{at},1\n" for at in hours)
    assert read(text).gauge_hours["rain_date"].dt.day.tolist() == [24, 24, 24, 25]


def test_a_monsoon_day_that_is_dry_all_over_india_is_missing():
    others = [["Bihar", f"Place {number}", 3, 0, 0] for number in range(120)]
    header = ["State", "District", "29/07/2022", "30/07/2022", "30/12/2022"]
    readings = read(csv_text([header, ["Rajasthan", "Kota", 0, 0, 0], *others]))
    assert [day for _, day in district_values(readings)] == ["2022-07-29", "2022-12-30"]
    assert readings.rejected["reason"].tolist() == ["false zero"]


def test_imds_district_table_as_a_file():
    readings = read(
        IMD_HEADER + "RAJASTHAN,JALOR,2026-07-30,0,2.5,ND,9\n"
        "RAJASTHAN,PRATAPGARH,2026-07-30,0,3.5,NR,9\n"
        "UTTAR PRADESH,PRATAPGARH,2026-07-30,40,9,LE,9\n"
    )
    assert readings.district_source == Source.DISTRICT_TABLE
    assert readings.district_days["district"].tolist() == ["Jalore", "Pratapgarh"]
    np.testing.assert_equal(
        readings.district_days[["rain_mm", "normal_mm"]].to_numpy(), [[np.nan, 2.5], [0, 3.5]]
    )


def test_a_row_of_amounts_is_not_taken_for_the_header():
    text = (
        "record_type,state,district_no,district,daily_actual,daily_normal,daily_category,season\n"
        "STATE,EAST RAJASTHAN,,,12.0,10.0,E,300.0\n"
        "DISTRICT,EAST RAJASTHAN,1,AJMER,4.5,6.5,D,210.5\n"
        "DISTRICT,EAST RAJASTHAN,2,ALWAR,8.0,7.0,N,14\n"
    )
    assert district_values(read(text, date=date(2026, 7, 7))) == {
        ("Ajmer", "2026-07-07"): 4.5,
        ("Alwar", "2026-07-07"): 8,
    }


def test_a_state_beside_a_heading_is_no_gauge():
    text = ",Kota (Rajasthan),Pratapgarh (Uttar Pradesh)\n2024-07-23,3.0,5.0"
    assert district_values(read(text)) == {("Kota", "2024-07-23"): 3}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        (HEADER, "no readings"),
        ("Station,District,Date,Rain (m)\nA,Kota,24/7/17,0.015", "not in mm, cm or inches"),
        ("Item,Price\nPen,10", "'Item, Price'"),
        (f'{HEADER}"A,Kota,24/7/17,1\nB,Kota,24/7/17,1\nC,Kota,24/7/17,1\n', "mark in row 2"),
        (f'{HEADER}"A,Kota,24/7/17,1\nB,Kota,24/7/17,1\nC",Kota,24/7/17,1\n', "mark before .A,"),
        (f"State,{HEADER}Gujarat,A,Kota,24/7/17,1", "no readings of Rajasthan"),
        ("Station,Date,Rain,Station,Date,Rain\nA,24/7/17,1,B,24/7/17,2", "side by side"),
        ("Subdivision,District,Date,Rain\nEast U.P.,Pratapgarh,24/7/17,1", "of Rajasthan"),
        ("District,Date,Total rain,No. of gauges\nKota,24/7/17,240,8", "add gauges up"),
        ("<html><table><tr><td>Station</td></tr></table></html>", "web page"),
        (b"PK\x03\x04 and no more", "cut short"),
        (b"\xd0\xcf\x11\xe0 and no more", "cut short"),
    ],
)
def test_refusals(content, message):
    with pytest.raises(ForecasterError, match=message):
        read(content)


def test_a_workbook_past_a_limit_is_refused_unread(monkeypatch):
    content = workbook_bytes(Rain=[["Date", "Kota"], ["24/7/17", 1]])
    monkeypatch.setattr(cells, "MAX_WORKBOOK_UNPACKED_BYTES", 1000)
    with pytest.raises(ForecasterError, match="past the limit of 1,000"):
        read(content)


def test_the_real_district_file_of_2022(real_data):
    readings = read((real_data / "office_files/district_by_month_2022.csv").read_bytes(), year=2022)
    assert len(readings.district_days) == 33 * 360
    false_zeros = {f"{day:%m-%d}" for day in readings.rejected["rain_date"]}
    assert false_zeros == {"07-30", "07-31", "09-28", "09-29", "09-30"}
