import pytest

from forecaster.rain.gauges import GaugeRegister, Site
from forecaster.store.warehouse import open_warehouse
from tests.offices import FINDER, gauge_values, load, read

HEADER = "State,District,Station,Lat,Long,Date,Rain\n"


def sites(*places):
    readings = read(HEADER + "".join(f"{place},24/7/17,{n}\n" for n, place in enumerate(places)))
    return [(site.district, site.name, site.is_misplaced) for site in readings.sites]


def test_another_states_namesake_is_not_ours():
    assert sites("Uttar Pradesh,Pratapgarh,Kunda,,", "EAST RAJASTHAN,Pratapgarh,Arnod,,") == [
        ("Pratapgarh", "Arnod", False)
    ]


def test_nor_is_it_taken_for_ours_among_rows_that_name_no_state():
    ours = [",Pratapgarh,Arnod,23.88,74.82", ",Kota,Sangod,,"]
    doubtful = [",Pratapgarh,Patti,25.92,82.2", ",Pratapgarh,Kunda,,"]
    others = [",Lucknow,Malihabad,,", ",Varanasi,Rajghat,,"]
    assert [name for _, name, _ in sites(*ours, *doubtful, *others)] == ["Arnod", "Sangod"]
    rows = "".join(f"{place},24/7/17,1\n" for place in doubtful + others)
    assert "Uttar Pradesh also has" in read(HEADER + rows).rejected["detail"][0]


def test_slips_and_signatures_do_not_make_a_table_foreign():
    text = "District,Station,24/7/17\nPratapgarh,Arnod,1\nKotta,A,1\nBundii,B,1\n"
    assert ("Pratapgarh", "Arnod", "2017-07-24") in gauge_values(read(text + "Clerk,X\nChief,Y"))


def test_the_border_gives_way_only_to_a_stated_district():
    places = ",,Neemuch,24.47,74.87", ",,Mandsaur,24.07,75.07", ",,Bhiwadi,28.21,76.86"
    assert sites(*places, ",Pratapgarh,Edge,24.47,74.87") == [
        ("Alwar", "Bhiwadi", False),
        ("Pratapgarh", "Edge", False),
    ]


def test_a_misspelt_heading_does_not_leave_its_gauges_in_the_district_above():
    readings = read("No,Station,24/7/17\n,KOTA\n1,Sangod,1\n,BUNDII\n1,Nainwa,2")
    assert list(gauge_values(readings)) == [("Kota", "Sangod", "2017-07-24")]
    assert "nearest name is Bundi" in readings.rejected["detail"][0]


def test_names_repeat_between_districts():
    assert len(sites(",Kota,Rampura,,", ",Bundi,Rampura,,")) == 2


@pytest.mark.parametrize(
    ("name", "former"),
    [
        ("Balotra", "Barmer"),
        ("S. Madhopur", "Sawai Madhopur"),
        ("स.माधोपुर", "Sawai Madhopur"),
        ("Deeg", "Bharatpur"),
        ("DIDWANA KUCHAMAN", "Nagaur"),
        ("Kherthal-Tijara", "Alwar"),
        ("फलौदी", "Jodhpur"),
        ("Salumber district", "Udaipur"),
    ],
)
def test_variants_and_districts_of_2023_with_one_parent(name, former):
    assert FINDER.former_districts(FINDER.named(name)) == (former,)


def test_those_with_several_are_split_by_coordinates():
    assert sites(
        ",Beawar,Beawar,26.10,74.32",
        ",Beawar,Jaitaran,26.20,73.94",
        ",Kotputli-Behror,Kotputli,27.70,76.20",
        ",Kotputli-Behror,Behror,27.89,76.28",
    ) == [
        ("Ajmer", "Beawar", False),
        ("Pali", "Jaitaran", False),
        ("Jaipur", "Kotputli", False),
        ("Alwar", "Behror", False),
    ]


def test_and_are_not_guessed_without():
    readings = read(HEADER + ",Beawar,Jaitaran,,,24/7/17,1\n,Kekri,Sarwar,,,24/7/17,1")
    assert [(site.district, site.new_district) for site in readings.sites] == [("Beawar", "Beawar")]
    assert "latitude and longitude" in readings.rejected["detail"][0]


def test_a_gauge_stays_one_as_files_come_to_name_its_new_district(home):
    files = [",Barmer,Siwana,,", ",Balotra,Siwana,,", ",,Siwana,,"]
    files += [",Beawar,Jaitaran,,", ",Beawar,Jaitaran,26.20,73.94", ",Beawar,Jaitaran,,"]
    with open_warehouse(home) as db:
        for day, place in enumerate(files, start=1):
            assert not load(db, f"{HEADER}{place},{day}/7/17,1").problems
        query = "SELECT gauge_id, district, new_district FROM internal.gauge_sites ORDER BY site_id"
        assert list(dict.fromkeys(db.execute(query).fetchall())) == [
            (1, "Barmer", ""),
            (1, "Barmer", "Balotra"),
            (2, "Beawar", "Beawar"),
            (2, "Pali", "Beawar"),
        ]


def test_the_option_may_name_a_new_district():
    (site,) = read("Station,Date,Rain\nSiwana,24/7/17,1", district="Balotra").sites
    assert (site.district, site.new_district) == ("Barmer", "Balotra")


def test_namesakes_in_a_new_district_and_its_parent_stay_apart():
    assert [name for _, name, _ in sites(",Barmer,Rampura,,", ",Balotra,Rampura,,")] == [
        "Rampura",
        "Rampura (Balotra)",
    ]


def test_a_table_by_the_41_gives_figures_on_both_maps():
    rows = read("Date,Kota,Barmer,Balotra,Beawar\n23/7/17,1,5,,\n24/7/17,2,10,20,7").district_days
    assert {(r.area_set, r.district, r.rain_date.day): r.rain_mm for r in rows.itertuples()} == {
        ("districts-33", "Kota", 23): 1,
        ("districts-33", "Barmer", 23): 5,
        ("districts-33", "Kota", 24): 2,
        ("districts-33", "Barmer", 24): 15,
        ("districts-41", "Barmer", 24): 10,
        ("districts-41", "Balotra", 24): 20,
        ("districts-41", "Beawar", 24): 7,
    }


def test_coordinates_that_contradict_the_district():
    assert sites(",Kota,Far,26.9,70.9", ",Kota,Swapped,75.8,25.2", ",Kota,Near,25.2,75.8") == [
        ("Kota", "Far", True),
        ("Kota", "Swapped", True),
        ("Kota", "Near", False),
    ]


def test_coordinates_alone_place_a_gauge():
    text = "Station,Lat,Lon,Date,Rain\nAbu,24.6,72.72,24/7/17,770\nPune,18.5,73.9,24/7/17,1"
    assert gauge_values(read(text)) == {("Sirohi", "Abu", "2017-07-24"): 770}


def test_a_gauge_is_known_by_code_or_by_name():
    register = GaugeRegister()
    labels = [("Sangod", "007"), ("SANGOD", ""), ("", "007"), ("007", ""), ("Sangod", "7")]
    labels += [("", "1-11"), ("", "11-1"), ("", "7.0")]
    numbers = [register.identify(Site("Kota", *label)).gauge_id for label in labels]
    assert numbers == [1, 1, 1, 1, 2, 3, 4, 2]
