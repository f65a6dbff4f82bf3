import zipfile
from datetime import date

import numpy as np
import pytest

from forecaster.errors import ForecasterError
from forecaster.intake import input_files
from forecaster.intake.input_files import find_files
from forecaster.intake.simulator import simulate
from forecaster.store.warehouse import open_snapshot
from tests.offices import HEADER
from tests.weather import grid_bytes

GOOD = HEADER + "A,Kota,24/07/2017,12.5\nB,Kota,25/07/2017,T\n"


def query(home, sql):
    with open_snapshot(home) as db:
        return db.execute(sql).fetchall()


@pytest.fixture
def write(tmp_path):
    def write(name, text):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return write


def test_a_dry_run_shows_the_summary_and_stores_nothing(cli, home, write):
    path = write("kota.csv", GOOD)
    trial = cli("import", path, "--dry-run").stdout
    assert (
        "a row per reading, in mm; 2017-07-24 to 2017-07-25; 2 readings of 2 gauges in 1 district; "
        "0 set aside"
    ) in trial
    assert not home.root.exists()
    assert cli("import", path).stdout.splitlines()[0] == trial.splitlines()[0]
    before = home.database.read_bytes()
    assert "1 gauge" in cli("import", write("next.csv", "Date,A\n26/7/17,1"), "--dry-run").stdout
    assert home.database.read_bytes() == before


def test_exit_status_and_rejects_in_sql(cli, home, write):
    unusable = write("months.csv", "District,Month,1,2\nKota,7,1,2\n")
    assert "--year" in cli("import", unusable, status=1).stderr
    cli("import", write("all-bad.csv", HEADER + "A,Kotah,24/07/2017,1\n"), status=1)
    result = cli("import", write("kota.csv", GOOD + "C,Kota,24/07/2017,-4\n"), unusable, status=3)
    assert "kota.csv, row 4: rain cannot be negative" in result.stderr
    assert query(
        home, "SELECT file, row_number, rain_date, value, reason FROM rejected_rows ORDER BY 1"
    ) == [
        ("all-bad.csv", 2, date(2017, 7, 24), "1", "unknown place"),
        ("kota.csv", 4, date(2017, 7, 24), "-4", "negative"),
    ]
    assert "nearest name is Kota" in cli("import", unusable, "--district", "Kotah", status=2).stderr


def test_withdrawing_by_name_or_by_number(cli, home, write):
    path = write("months.csv", "District,Month,1,2\nKota,7,1,2\n")
    cli("import", path, "--year", 2016)
    assert "withdraw 1" in cli("import", path, "--year", 2017).stderr
    assert "2016-07-01 to 2016-07-02" in cli("withdraw", path, status=1).stderr
    cli("withdraw", 1)
    assert query(home, "SELECT DISTINCT year(rain_date) FROM district_rain") == [(2017,)]
    assert "nearest name is months.csv" in cli("withdraw", "month.csv", status=1).stderr
    cli("withdraw", "months.csv")
    assert query(home, "FROM district_rain") == []


def test_a_grid_whose_download_left_zeros_is_not_a_dry_spell(cli, tmp_path):
    content = grid_bytes(simulate(date(2017, 1, 1), date(2017, 12, 31)))
    path = tmp_path / "rain_2017.grd"
    path.write_bytes(content[:-200_000].ljust(len(content), b"\0"))
    assert "ends in zeros" in cli("import", path, status=1).stderr


def test_folders_and_archives_without_their_side_files(tmp_path, write):
    write("~$kota.xlsx", "")
    (tmp_path / "loop").symlink_to(tmp_path)
    with zipfile.ZipFile(tmp_path / "july.zip", "w") as archive:
        archive.writestr("july/kota.csv", GOOD)
        archive.writestr("__MACOSX/july/._kota.csv", "")
    assert [(file.name, file.read()) for file in find_files([tmp_path])] == [
        ("kota.csv", GOOD.encode())
    ]


def test_sizes_past_the_limits_are_refused_unread(tmp_path, monkeypatch):
    with (tmp_path / "huge.csv").open("wb") as sparse:
        sparse.truncate(input_files.MAX_FILE_BYTES + 1)
    with zipfile.ZipFile(tmp_path / "packed.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("zeros.csv", "0" * 2000)
    monkeypatch.setattr(input_files, "MAX_UNPACKED_BYTES", 1000)
    files = list(find_files([tmp_path]))
    assert len(files) == 2
    for file in files:
        with pytest.raises(ForecasterError, match="past the limit"):
            file.read()


def test_an_import_that_brings_nothing_usable_does_not_exit_0(cli, tmp_path, write):
    blank = tmp_path / "2017-07-24.grd"
    blank.write_bytes(grid_bytes(simulate(date(2017, 7, 24), date(2017, 7, 24)) * float("nan")))
    assert "every value in it is missing" in cli("import", blank, status=1).stderr
    no_data = "District,Date,Daily Actual,Daily Normal,Daily Category\nKota,2017-07-24,0,9,ND\n"
    assert "no readings" in cli("import", write("imd.csv", no_data), status=1).stderr
    corrupt = tmp_path / "rain_2017.grd"
    year_mm = simulate(date(2017, 1, 1), date(2017, 12, 31))
    corrupt.write_bytes(grid_bytes(np.roll(year_mm * 1.5, 95, axis=0)))
    assert "every reading was set aside" in cli("import", corrupt, status=3).stderr


def test_saved_options_apply_unless_the_command_line_says_otherwise(cli, home, write):
    home.root.mkdir()
    saved = '[[files]]\npattern = "k*"\nunit = "cm"\ndistrict = "Kota"\ncolumns = {rain = "Obs"}\n'
    home.config_file.write_text(saved)
    cli("import", write("k.csv", "Station,Date,Obs\nA,24/7/17,1.5\n"), "--district", "Bundi")
    assert query(home, "SELECT district, rain_mm FROM gauge_rain") == [("Bundi", 15)]
    home.config_file.write_text(saved.replace("unit", "units"))
    refusal = cli("import", home.config_file, status=1).stderr
    assert "files[1].units: there is no such setting" in refusal
