import csv
from datetime import date, datetime

import numpy as np
import pytest

from forecaster.config import Config
from forecaster.errors import ForecasterError
from forecaster.geography.areas import DISTRICTS_33, DISTRICTS_41
from forecaster.home import Home
from forecaster.intake.boundaries import put_area_set, read_boundaries
from forecaster.intake.importing import import_files
from forecaster.intake.input_files import find_files
from forecaster.rain.days import DAY, IST
from forecaster.rain.issues import Issue, Kind
from forecaster.report.season import wording
from forecaster.report.season.daily_line import drought_line
from forecaster.report.season.folder import publish_season, published_seasons, season_files
from forecaster.report.season.page import season_page
from forecaster.report.season.summary import read_season
from forecaster.store.areas import read_atlas
from forecaster.store.batches import LATEST
from forecaster.store.warehouse import open_warehouse
from tests.intake.test_boundaries import geojson, square
from tests.report.pdfs import sheets_of, text_of
from tests.weather import DISTRICTS, NOW, even_rain, store_rain

BLOCK = "=Sangod <b>"


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return Home(tmp_path_factory.mktemp("home"))


@pytest.fixture(scope="module")
def db(home):
    """A desk that began in June 2025 and has had 0.3 mm every day since, up to 31 January."""
    path = geojson(home.root, (BLOCK, square(76.1, 24.8)))
    with open_warehouse(home) as db:
        store_rain(db, date(2025, 6, 1), even_rain(*[0.3] * 245))
        put_area_set(db, "blocks", read_boundaries(path, "blocks", name_from=None), now=NOW)
        yield db


def report_of(db, day, *, atlas=DISTRICTS, district_map=DISTRICTS_33):
    return read_season(db, atlas, district_map, day, forecasts={})


def test_a_fresh_desk_reports_on_every_area_of_every_set(db, home):
    day = date(2025, 7, 31)
    files = publish_season(db, home, Config(), day)
    assert (published_seasons(home.reports), season_files(home.reports, day)) == ([day], files)
    assert files.pdf == home.reports / "season" / "2025-07-31" / "rajasthan.pdf"
    assert "season/2025-07-31/" in (home.reports / "index.html").read_text(encoding="utf-8")
    with files.csv.open(encoding="utf-8") as file:
        rows = {(row["area_set"], row["area"]): row for row in csv.DictReader(file)}
    assert len(rows) == 33 + 41 + 7 + 6 + 1
    assert all(row["spi"] and row["p_end_deficient"] for row in rows.values())
    assert rows["blocks", f"'{BLOCK}"]["trigger_1"] == "yes"
    kota = rows[DISTRICTS_33, "Kota"]
    names = ("rain_mm", "normal_mm", "departure_percent", "dry_spell_weeks", "rank_from_driest")
    assert [kota[name] for name in names] == ["18.3", "349.5", "-95", "4", "1"]
    # 18.3 mm on 27,700 km2.
    assert float(rows["catchments", "Bisalpur"]["rain_million_m3"]) == pytest.approx(507, abs=1)

    sheets = sheets_of(files.pdf.read_bytes())
    assert files.headline == (
        "Rajasthan has had 91% less rain than normal since 1 June, the driest of 67 years to this "
        "date. All 33 districts meet the first drought trigger."
    )
    assert len(sheets) == 4
    assert files.headline in sheets[0]
    assert "not a declaration" in sheets[0]
    assert all(name in sheets[1] for name in DISTRICTS.names)
    assert BLOCK in text_of(files.html.read_text(encoding="utf-8"))
    assert "OpenStreetMap" in sheets[-1]
    assert files.sentences["kota"].startswith("Kota has had 95% less rain")
    assert "not inflow: 510 million m³" in files.sentences["bisalpur-catchment"]
    assert "m³" not in files.sentences["kota"]


@pytest.mark.parametrize(
    ("day", "said", "unsaid"),
    [
        (date(2025, 6, 20), "Monsoon 2025", "trigger."),
        (date(2025, 10, 31), "Rajasthan ended the monsoon season with 91% less", "Ends in deficit"),
        (date(2026, 1, 20), "The last monsoon brought 91% less rain", "First trigger"),
        (date(2026, 2, 20), "readings are missing on 20 of its 51 days", "SPI -"),
        (date(2026, 8, 20), "No district has a verdict on drought", "Large deficit"),
    ],
)
def test_what_the_page_is_about_through_the_year(db, home, day, said, unsaid):
    report = report_of(db, day, atlas=read_atlas(db), district_map=DISTRICTS_41)
    text = text_of(season_page(report, home.templates, office="").html)
    assert said in text
    assert "All 41 districts" in text
    assert unsaid not in text.partition("How to read")[0]


def test_a_reading_that_is_merely_late_is_no_gap(db):
    late, lost = (report_of(db, date(2026, 2, day)).state.season for day in (3, 4))
    assert (late.to_date, late.total.missing_days) == (date(2026, 1, 31), 0)
    assert (lost.to_date, lost.total.missing_days) == (date(2026, 2, 4), 4)


def test_a_date_before_the_history_is_refused(db, home):
    with pytest.raises(ForecasterError, match="no reading from 2024-06-01 to 2024-08-01"):
        publish_season(db, home, Config(), date(2024, 8, 1))


def test_the_daily_line_comes_only_when_drought_is_the_news(db):
    def line(day, as_of=LATEST):
        issue = Issue(day, Kind.ISSUED, 1, as_of, datetime.now(IST), "model", "v1", 1, 1, ())
        return drought_line(db, issue, DISTRICTS_41)

    assert "All 41 districts meet the first drought trigger" in line(date(2025, 10, 31))
    assert line(date(2025, 6, 25)) == line(date(2025, 11, 2)) == line(date(2025, 8, 1), 0) == ""


@pytest.mark.parametrize(
    ("chance", "words"), [(0, "<5%"), (0.024, "<5%"), (0.03, "5%"), (0.62, "60%"), (0.98, ">95%")]
)
def test_a_chance_is_no_finer_than_the_record_allows(chance, words):
    assert wording.rough_chance(chance) == words


def test_the_droughts_of_the_real_record(real_data, tmp_path):
    years = [real_data / "imd_1deg" / f"RFone_imd_rf_1x1_{each}.nc" for each in (1987, 2002, 2016)]
    with open_warehouse(Home(tmp_path)) as db:
        import_files(db, find_files(years), now=NOW)
        spi = {
            year: {each.area.name: each.spi for each in report_of(db, date(year, 9, 30)).districts}
            for year in (1987, 2002)
        }
        wet = Issue(date(2016, 9, 30) + DAY, Kind.ISSUED, 1, LATEST, NOW, "model", "v1", 1, 1, ())
        assert drought_line(db, wet, DISTRICTS_33) == ""
    # An independent fit of the same record. It keeps Ajmer's false 218 mm of 10 June 2002.
    expected = {1987: (28, -2.34, -2.08, -0.54), 2002: (31 + 1, -1.84, -3.77, -2.56)}
    for year, (count, *values) in expected.items():
        assert np.less(list(spi[year].values()), -1).sum() == count
        ours = [spi[year][name] for name in ("Barmer", "Jaipur", "Kota")]
        assert ours == pytest.approx(values, abs=0.06)
