import json

import pytest

from forecaster.errors import ForecasterError, UsageError
from forecaster.intake.boundaries import read_boundaries
from forecaster.rain.days import DAY
from tests.office import TODAY


def square(west, south, side=0.25):
    ring = [[west, south], [west + side, south], [west + side, south + side], [west, south + side]]
    return {"type": "Polygon", "coordinates": [[*ring, ring[0]]]}


def geojson(folder, *areas, key="name", encoding="utf-8"):
    features = [
        {"type": "Feature", "properties": {key: name}, "geometry": shape} for name, shape in areas
    ]
    path = folder / "areas.geojson"
    document = {"type": "FeatureCollection", "features": features}
    path.write_text(json.dumps(document, ensure_ascii=False), encoding=encoding)
    return path


SANGOD = ("Sangod", square(76.1, 24.8))
BOW_TIE = {"type": "Polygon", "coordinates": [[[75, 25], [76, 26], [76, 25], [75, 26], [75, 25]]]}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_an_area_has_its_name_and_its_size(tmp_path, encoding):
    path = geojson(tmp_path, (" सांगोद\n", SANGOD[1]), key="NAME", encoding=encoding)
    ((area, land),) = read_boundaries(path, "blocks", name_from=None).items()
    assert (area.area_set, area.name) == ("blocks", "सांगोद")
    # 27.80 km by 27.80 cos(24.925°) km.
    assert land.area_km2 == pytest.approx(700.8, abs=0.1)
    assert land.centre == pytest.approx((24.925, 76.225), abs=0.005)


@pytest.mark.parametrize(
    ("second", "message"),
    [
        (("Bow", BOW_TIE), r"feature 2 \(Bow\) is an invalid polygon \(Self-intersection"),
        (("UTM", square(500_000, 2_800_000, 9000)), "is projected.*EPSG:4326"),
        (("", square(75, 25)), "feature 2 is unnamed"),
        ((None, square(75, 25)), "feature 2 is unnamed"),
        (("SANGOD", square(75, 25)), "has the same name as feature 1"),
        (("Patna", square(85, 25.5)), "outside the stored window, 21-32 N and 68-80 E"),
        (("Swapped", square(25, 75)), "latitude and longitude are swapped"),
        (("Sukkur", square(68.5, 29)), "IMD has no readings"),
        (("Well", {"type": "Point", "coordinates": [75, 25]}), "a Point, not a polygon"),
        (("Nothing", None), "missing or invalid geometry"),
        (("Open", {"type": "Polygon", "coordinates": [[[75, 25], [76, 26]]]}), "invalid geometry"),
    ],
)
def test_a_faulty_feature_is_named_with_its_fault(tmp_path, second, message):
    with pytest.raises(ForecasterError, match=f"areas.geojson: .*{message}.*Nothing was added"):
        read_boundaries(geojson(tmp_path, SANGOD, second), "blocks", name_from=None)


def test_without_a_name_property_the_others_are_listed(tmp_path):
    with pytest.raises(ForecasterError, match=r"unnamed.*--name-from; it has block"):
        read_boundaries(geojson(tmp_path, SANGOD, key="block"), "blocks", name_from=None)


@pytest.mark.parametrize("text", ["", "[1]", "{}", '{"type": "Topology"}', "PK\3\4"])
def test_another_kind_of_file_is_refused(tmp_path, text):
    (tmp_path / "areas.json").write_text(text)
    with pytest.raises(ForecasterError, match="Export the layer as"):
        read_boundaries(tmp_path / "areas.json", "blocks", name_from=None)


@pytest.mark.parametrize("area_set", ["divisions", "division", "../x", ""])
def test_a_set_cannot_take_a_shipped_or_an_odd_name(tmp_path, area_set):
    with pytest.raises(UsageError, match="--set"):
        read_boundaries(geojson(tmp_path, SANGOD), area_set, name_from=None)


def test_an_own_set_gets_history_and_forecasts_and_can_be_replaced_and_removed(desk, cli, tmp_path):
    desk.run(issue_date=TODAY - DAY)
    cli("areas", "add", geojson(tmp_path, SANGOD), "--set", "Blocks")
    assert "Sangod" in cli("areas").stdout
    history = "SELECT area, count(rain_mm) FROM area_rain WHERE area_set = 'blocks' GROUP BY ALL"
    assert desk.rows(history) == [("Sangod", 21)]

    desk.run()
    assert desk.rows("""
        SELECT kind, count(DISTINCT issue_date), count(p_rainy) // count(DISTINCT issue_date)
        FROM area_forecasts WHERE area = 'Sangod' AND is_official GROUP BY ALL ORDER BY ALL
    """) == [("hindcast", 20, 5), ("issued", 1, 5)]

    cli("areas", "add", geojson(tmp_path, ("Itawa", square(76.3, 25.4))), "--set", "blocks")
    assert desk.rows(history) == [("Itawa", 21)]
    cli("areas", "remove", "blocks")
    assert desk.rows(history) == []
    cli("areas", "remove", "divisions", status=2)
