import io

from openpyxl import load_workbook

from forecaster.store.warehouse import open_warehouse
from tests.offices import HEADER, load, read, workbook_bytes


def test_missing_cells_are_counted_and_a_file_without_zeros_is_told_so():
    text = "Station,District,14/8/19,15/8/19\nAnta,Baran,-,40\nAtru,Baran,,{}\nClerk"
    readings = read(text.format("NA"))
    assert "missing cells: 3" in readings.remarks
    assert "2 cells with a dash or nothing, and not one zero" in readings.findings[0].detail
    assert readings.gauge_days["rain_mm"].tolist() == [40]
    assert not read(text.format("NIL")).findings


def test_a_formulas_error_is_no_amount_and_no_code():
    rows = [["Code", *HEADER.strip().split(",")]]
    rows += [["#REF!", name, "Baran", "14/8/19", mm] for name, mm in (("A", 1), ("B", 2))]
    rows += [[7, "C", "Baran", "14/8/19", "#REF!"], [8, "D", "Baran", "14/8/19", "#N/A"]]
    content = workbook_bytes(Rain=rows)
    assert load_workbook(io.BytesIO(content)).active["E4"].data_type == "e"
    readings = read(content)
    assert [(site.name, site.code) for site in readings.sites] == [("A", ""), ("B", "")]
    assert readings.rejected["value"].tolist() == ["#REF!"]
    assert "missing cells: 1" in readings.remarks


def test_new_gauges_and_districts_with_too_few_are_named(home):
    with open_warehouse(home) as db:
        (first,) = load(db, f"{HEADER}Sangod,Kota,14/8/19,1\nSam,Jaisalmer,14/8/19,1").understood
        (second,) = load(db, f"{HEADER}Sangod,Kota,15/8/19,1\nसांगोद,Kota,15/8/19,1").understood
    assert first.endswith(
        "0 set aside; too few gauges to outrank IMD: Kota; "
        "too few gauges to give a figure: Jaisalmer"
    )
    assert second.endswith("0 set aside; new gauges: सांगोद (Kota)")
