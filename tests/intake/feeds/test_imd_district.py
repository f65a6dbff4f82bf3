import numpy as np
import pytest

from forecaster.errors import ForecasterError
from forecaster.intake.feeds.imd_district import read_district_table
from tests.offices import FINDER
from tests.servers import district_table
from tests.weather import NOW

DAYS = ("2026-07-29", "2026-07-30")
PLACES = [("PUNJAB", "Moga"), *(("RAJASTHAN", name) for name in FINDER.atlas.districts.names)]
WHOLE = [(*place, day, 4, 5, "N") for place in [*PLACES, ("SIKKIM", "Soreng")] for day in DAYS]


def read(rows):
    return read_district_table(district_table(rows), FINDER, now=NOW)


def test_no_data_is_missing_and_faulty_rows_are_named():
    table = read(
        [
            ("RAJASTHAN", "Jalor", "2026-07-30", 0, 2.5, "ND"),
            ("RAJASTHAN", "Pratapgarh", "2026-07-30", 0, 3.5, "NR"),
            ("UTTAR PRADESH", "Pratapgarh", "2026-07-30", 40, 9, "LE"),
            ("RAJASTHAN", "Sirohee", "2026-07-30", 4, 9, "D"),
            ("RAJASTHAN", "Kota", "2026-08-02", 4, 9, "D"),
            ("RAJASTHAN", "Kota", "2026-07-30", "4x", 9, "D"),
            *(("RAJASTHAN", "Tonk", "2026-07-30", mm, 9, "D") for mm in (1, 2)),
        ]
    )
    assert table.readings["district"].tolist() == ["Jalore", "Pratapgarh"]
    np.testing.assert_equal(
        table.readings[["rain_mm", "normal_mm"]].to_numpy(), [[np.nan, 2.5], [0, 3.5]]
    )
    unknown, future, unreadable, conflict = table.problems()
    assert "row 5: unknown district 'SIROHEE'; the nearest name is Sirohi" in unknown
    assert "future" in future
    assert "'4x'" in unreadable
    assert "rows 8, 9" in conflict


@pytest.mark.parametrize("rows", [2, 20, 21, len(WHOLE) - 3])
def test_a_table_cut_at_a_rows_end_is_refused(rows):
    with pytest.raises(ForecasterError, match="cut short"):
        read(WHOLE[:rows])


@pytest.mark.parametrize("rows", [WHOLE, WHOLE[:-2], WHOLE[:20] + WHOLE[-2:]])
def test_a_table_that_goes_past_our_districts_is_not(rows):
    assert len(read(rows).readings) == sum(state == "RAJASTHAN" for state, *_ in rows)


def test_a_monsoon_day_that_is_dry_all_over_india_is_missing():
    others = [("BIHAR", f"Place {number}", DAYS[0], 0, 5, "NR") for number in range(100)]
    table = read([*others, ("RAJASTHAN", "Kota", DAYS[0], 0, 5, "NR")])
    assert table.readings.empty
    assert "every district of the country" in table.problems()[0]


@pytest.mark.parametrize("content", [b"<html>Busy</html>", b"Date,Kota,Bundi\n24/7/17,1,2", b""])
def test_what_is_not_imds_district_table(content):
    with pytest.raises(ForecasterError, match="expected IMD's district table"):
        read_district_table(content, FINDER, now=NOW)


def test_the_real_sample(real_data):
    content = (real_data / "replies/nwdp_district_daily.csv").read_bytes()
    table = read_district_table(content, FINDER, now=NOW.replace(month=12))
    assert (len(table.readings), table.problems()) == (31, [])
