import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from forecaster.quality.gauge_checks import MEMORY_DAYS, flag_gauges
from forecaster.rain.gauges import Site
from tests.weather import ATLAS

NAN = np.nan
SITES = [Site("Sirohi", "", "", 24.6 + n / 10, 72.7, gauge_id=n) for n in range(3)]


def flags(days, sites=SITES):
    rain_mm = np.array(days, np.float32)
    found = flag_gauges(rain_mm, np.zeros(rain_mm.shape, bool), sites, ATLAS)
    return {(day, site, flag) for flag, mask in found.items() for day, site in np.argwhere(mask)}


def test_a_cloudburst_among_wet_neighbours_is_kept():
    assert flags([[770, 140, 0]]) == set()


def test_a_great_fall_among_dry_neighbours_is_a_spike():
    assert flags([[400, 0, 3], [140, 0, 0], [400, 0, NAN]]) == {(0, 0, "spike"), (2, 0, "spike")}


def test_far_or_silent_gauges_are_no_witnesses():
    far = [
        SITES[0],
        Site("Kota", "", "", 25.2, 75.8, gauge_id=8),
        Site("Baran", "", "", gauge_id=9),
    ]
    assert flags([[770, 0, 0]], far) == flags([[770, NAN, NAN]]) == set()


def test_a_repeating_amount_is_stuck_from_its_fourth_day():
    assert flags([[12.5, 1, 0]] * 7) == {(day, 0, "stuck") for day in (3, 4, 5, 6)} | {
        (6, 1, "stuck")
    }


def test_a_gauge_that_stays_dry_among_wet_neighbours_is_stuck_until_it_catches_rain():
    days = [[0, 20 + day, 30 + day] for day in range(5)] + [[4, 9, 9], [0, 20, 20]]
    assert flags(days) == {(3, 0, "stuck"), (4, 0, "stuck")}


@given(st.integers(0, 10**6), st.integers(MEMORY_DAYS + 1, 119))
def test_a_verdict_rests_on_the_recent_past_alone(seed, day):
    random = np.random.default_rng(seed)
    rain_mm = random.choice([0, 1, 15, 400, NAN], (120, 3), p=[0.3, 0.05, 0.55, 0.05, 0.05])
    rain_mm[random.integers(100) :, 0] = 0
    whole = {(site, flag) for at, site, flag in flags(rain_mm) if at == day}
    recent = flags(rain_mm[day - MEMORY_DAYS : day + 1])
    assert whole == {(site, flag) for at, site, flag in recent if at == MEMORY_DAYS}
