"""One record, written in many forms, reads back the same."""

import io
from datetime import date, timedelta

import duckdb
import pandas as pd
import pytest
import xlwt
from hypothesis import given, settings
from hypothesis import strategies as st

from forecaster.errors import ForecasterError
from tests.offices import HEADER, csv_text, gauge_values, read, workbook_bytes

GAUGES = [("Sirohi", "Mount Abu"), ("Jalore", "12E3"), ("Kota", "007"), ("Jalore", "Bhīnmāl, café")]
SPELLINGS = {"Sirohi": "सिरोही", "Jalore": "JALOR", "Kota": " kota "}
DATE_FORMS = ["%Y-%m-%d", "%d/%m/%Y", "%d.%m.%y", "%d-%b-%Y", "%d %B %Y", "%Y%m%d", "serial"]
UNITS = {"mm": 1, "cm": 10, "inches": 25.4}

records = st.builds(
    lambda first, days: {
        (*gauge, first + timedelta(offset)): mm
        for offset, amounts in enumerate(days)
        for gauge, mm in zip(GAUGES, amounts, strict=True)
    },
    st.dates(date(1957, 1, 1), date(2025, 12, 1)),
    st.lists(
        st.tuples(
            st.integers(1, 7700).map(lambda tenths: tenths / 10),
            *[st.sampled_from([None, 0.0, 0.4, 2.5, 101.6])] * 3,
        ),
        min_size=2,
        max_size=6,
    ),
)
styles = st.fixed_dictionaries(
    {
        "date": st.sampled_from(DATE_FORMS),
        "unit": st.sampled_from(list(UNITS)),
        "missing": st.sampled_from(["", "NA", "-", "-999.9"]),
        "zero": st.sampled_from([0.0, "NIL", "T", "Tr"]),
        "case": st.sampled_from([str, str.upper, " {} ".format]),
        "is_respelt": st.booleans(),
        "is_dressed": st.booleans(),
    }
)


def reading_rows(days, district, when, amount, unit):
    yield ["Name of Station", "District", "Date", f"Rainfall ({unit})"]
    for gauge in GAUGES:
        for day in days:
            yield [gauge[1], district(gauge), when(day), amount(gauge, day)]


def day_columns(days, district, when, amount, unit):
    yield ["Station", "District", *map(when, days), f"Total ({unit})", "Rainy days"]
    for gauge in GAUGES:
        yield [gauge[1], district(gauge), *(amount(gauge, day) for day in days), 88.8, 3]


def gauge_columns(days, district, when, amount, unit):
    yield ["Date", *(f"{name} ({unit})" for _, name in GAUGES), "Total"]
    yield ["District", *map(district, GAUGES), ""]
    for day in days:
        yield [when(day), *(amount(gauge, day) for gauge in GAUGES), 88.8]


def month_rows(days, district, when, amount, unit):
    yield ["Station", "District", "Year", "Month", *range(1, 32), f"Total ({unit})"]
    for gauge in GAUGES:
        for year, month in sorted({(day.year, day.month) for day in days}):
            amounts = {d.day: amount(gauge, d) for d in days if (d.year, d.month) == (year, month)}
            cells = [amounts.get(number, "") for number in range(1, 32)]
            yield [gauge[1], district(gauge), year, month, *cells, 88.8]


layouts = st.sampled_from([reading_rows, day_columns, gauge_columns, month_rows])


def write(record, layout, style):
    def when(day):
        is_serial = style["date"] == "serial"
        return (day - date(1899, 12, 30)).days if is_serial else day.strftime(style["date"])

    def amount(gauge, day):
        mm = record[*gauge, day]
        return style["missing"] if mm is None else mm / UNITS[style["unit"]] or style["zero"]

    def district(gauge):
        return SPELLINGS[gauge[0]] if style["is_respelt"] else gauge[0]

    days = sorted({day for *_, day in record})
    header, *rows = layout(days, district, when, amount, style["unit"])
    header = [style["case"](cell) if isinstance(cell, str) else cell for cell in header]
    if not style["is_dressed"]:
        return [header, *rows]
    total = ["Grand Total", *[""] * (len(header) - 2), 1234.5]
    notes = [["Note: T = trace; NIL = no rain"], ["Executive Engineer", "Hydrology"]]
    return [
        ["Water Resources Department, Jaipur"],
        [],
        header,
        *rows[:2],
        [],
        *rows[2:],
        total,
        *notes,
    ]


def assert_same(readings, record):
    found = {(d, g.lower(), day): mm for (d, g, day), mm in gauge_values(readings).items()}
    wanted = {(d, g.lower(), str(day)): mm for (d, g, day), mm in record.items() if mm is not None}
    assert found == wanted
    assert readings.rejected.empty


@settings(max_examples=120)
@given(
    records,
    layouts,
    styles,
    st.sampled_from([(",", "."), (";", ","), (";", "."), ("\t", "."), ("\t", ","), (",", ",")]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    st.sampled_from(["\n", "\r\n", "\r"]),
)
def test_text(record, layout, style, marks, encoding, line_end):
    separator, decimal = marks
    rows = write(record, layout, style | ({"is_respelt": False} if encoding == "cp1252" else {}))
    rows = [[f"{c:.6f}".replace(".", decimal) if type(c) is float else c for c in r] for r in rows]
    text = csv_text(rows, delimiter=separator, lineterminator=line_end)
    if encoding == "cp1252":
        text = text.replace("Bhīnmāl", "Bhinmal").replace("BHĪNMĀL", "BHINMAL")
        record = {
            (d, g.replace("Bhīnmāl", "Bhinmal"), day): mm for (d, g, day), mm in record.items()
        }
    assert_same(read(text.encode(encoding), encoding="cp1252" * (encoding == "cp1252")), record)


@given(records, layouts, styles)
def test_xlsx(record, layout, style):
    content = workbook_bytes(Cover=[["Rainfall register"]], Rain=write(record, layout, style))
    assert_same(read(content), record)


@given(records, layouts, styles)
def test_xls(record, layout, style):
    book, content = xlwt.Workbook(), io.BytesIO()
    sheet = book.add_sheet("Rain")
    for number, row in enumerate(write(record, layout, style)):
        for column, cell in enumerate(row):
            sheet.write(number, column, cell)
    book.save(content)
    assert_same(read(content.getvalue()), record)


@pytest.mark.parametrize("date_type", ["DATE", "TIMESTAMP", "VARCHAR"])
def test_parquet(tmp_path, date_type):
    rows = pd.DataFrame(  # noqa: F841 (DuckDB reads it by name)
        {
            "gauge": ["007", "12E3", "x1"],
            "district": "Kota",
            "day": "2017-07-24",
            "mm": [0.4, -999.9, None],
        }
    )
    path = tmp_path / "rain.parquet"
    duckdb.execute(
        f"COPY (SELECT gauge, district, day::{date_type} AS date, mm::FLOAT AS rain FROM rows) "
        f"TO '{path}' (PARQUET_VERSION V2)"
    )
    readings = read(path.read_bytes())
    assert gauge_values(readings) == {("Kota", "007", "2017-07-24"): 0.4}
    with pytest.raises(ForecasterError, match="cut short"):
        read(path.read_bytes()[:-20])


def test_cells_that_excel_typed():
    rows = [
        ["Gauge", "District", "Checked", "Date", "Rain"],
        [101, "Kota", True, date(2017, 7, 24), 1],
    ]
    assert gauge_values(read(workbook_bytes(Rain=rows))) == {("Kota", "101", "2017-07-24"): 1}


def test_a_line_far_down_may_be_wider_than_those_on_top():
    days = [date(2017, 1, 1) + timedelta(offset) for offset in range(300)]
    lines = [f"{code},Kota,{day},0\n" for code in ("007", "7", "12E3") for day in days]
    lines += ["\n", "7,Kota,2018-01-01,-4\n", "Note: a line, with more, commas, than the, header\n"]
    readings = read(HEADER + "".join(lines))
    assert [site.name for site in readings.sites] == ["007", "7", "12E3"]
    assert readings.rejected["row_number"].tolist() == [903]


def test_every_row_may_wrap_within_quotes():
    text = 'Station,District,"Daily\nrain",Basin,Date\nA,Kota,4,"Upper\nChambal",24/7/17\n'
    assert gauge_values(read(text)) == {("Kota", "A", "2017-07-24"): 4}


def test_a_stray_byte_spoils_only_its_own_cell():
    text = f"{HEADER}सांगोद,कोटा,24/7/17,4\n".encode() + b"Caf\xe9,Kota,24/7/17,5\n"
    readings = read(text)
    assert gauge_values(readings) == {("Kota", "सांगोद", "2017-07-24"): 4}
    assert "--encoding windows-1252" in readings.rejected["detail"][0]
    assert gauge_values(read(text.replace("कोटा".encode(), b"Kota"), encoding="windows-1252")) == {
        ("Kota", "Café", "2017-07-24"): 5
    }


def test_a_degree_sign_of_windows_needs_no_option():
    text = "Station,Lat (°N),Long (°E),Date,Rain\nAbu,24°36'N,72.72°,24/7/17,4"
    (site,) = read(text.encode("cp1252")).sites
    assert (site.district, site.latitude, site.longitude) == ("Sirohi", 24.6, 72.72)


@settings(max_examples=60)
@given(st.data())
def test_damage_gives_a_message_and_never_a_crash(data):
    text = HEADER + "Mount Abu,Sirohi,24/07/2017,770\nSangod,Kota,24/07/2017 08:30,T\n" * 2
    at = data.draw(st.integers(0, len(text)))
    junk = data.draw(st.text(',;"\n\r\0-/.:9e² ह', max_size=6))
    try:
        readings = read(text[:at] + junk + text[at + data.draw(st.integers(0, 30)) :])
    except ForecasterError as error:
        assert str(error).endswith(".")
    else:
        assert len(readings.gauge_days) + len(readings.district_days) + len(readings.rejected)
