"""Which district a gauge counts in, on either map."""

from datetime import date

import numpy as np

from forecaster.geography.areas import DISTRICTS_41, Area, AreaKind
from forecaster.quality.gauge_means import gauge_district_means, gauge_members
from forecaster.rain.gauges import Site
from forecaster.rain.sources import Source
from forecaster.store.warehouse import open_warehouse
from tests.offices import load
from tests.weather import ATLAS

BOTH_MAPS = ATLAS.select(area for area in ATLAS.distinct if area.kind == AreaKind.DISTRICT)
BALOTRA = Site("Barmer", "", "", new_district="Balotra")
SOMEWHERE_IN_BARMER = Site("Barmer", "", "")


def members(*sites):
    is_member = gauge_members(sites, BOTH_MAPS)[0]
    areas = [area for area, is_in in zip(BOTH_MAPS, is_member, strict=True) if is_in]
    return [f"{area.name} {area.area_set[-2:]}" for area in areas]


def test_a_gauge_counts_in_a_new_district_only_if_something_places_it_there():
    assert members(Site("Kota", "", "")) == ["Kota 33"]
    assert members(BALOTRA) == ["Barmer 33", "Balotra 41"]
    assert members(Site("Barmer", "", "", 25.83, 72.24)) == ["Barmer 33", "Balotra 41"]
    assert members(Site("Barmer", "", "", 25.75, 71.39)) == ["Barmer 33", "Barmer 41"]
    assert members(SOMEWHERE_IN_BARMER) == ["Barmer 33"]
    assert members(SOMEWHERE_IN_BARMER, BALOTRA) == ["Barmer 33", "Barmer 41"]
    assert members(Site("Beawar", "", "", new_district="Beawar")) == ["Beawar 41"]


def test_days_before_the_office_took_up_the_new_map_are_not_read_by_it():
    rain_mm = np.array([[90, 90, 90, np.nan], [3, 3, 3, 0]], np.float32)
    sites = [*[SOMEWHERE_IN_BARMER] * 3, BALOTRA]
    means = gauge_district_means(rain_mm, np.isfinite(rain_mm), sites, BOTH_MAPS)
    (barmer,) = BOTH_MAPS.positions([Area(DISTRICTS_41, "Barmer")])
    np.testing.assert_array_equal(means[Source.GAUGES][:, barmer], [np.nan, 3])


def test_an_area_with_a_gauge_of_its_own_is_not_given_the_rain_of_its_parents_others(home):
    day = date(2026, 7, 23)
    rows = [f"G{n},Alwar,27.2,76.4,{day},100\n" for n in range(3)]
    rows.append(f"Tijara,Alwar,27.93,76.85,{day},0\n")
    with open_warehouse(home) as db:
        load(db, "Station,District,Lat,Lon,Date,Rain\n" + "".join(rows))
        query = "SELECT rain_mm, source FROM area_rain WHERE area = 'Khairthal-Tijara'"
        assert db.execute(query).fetchall() == [(0, "gauges_few")]
