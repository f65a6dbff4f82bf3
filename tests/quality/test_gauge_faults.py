import tracemalloc

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from forecaster.quality.gauge_faults import MEMORY_DAYS, flag_gauges
from forecaster.rain.gauges import Site
from tests.source_readings import REGION, gauge_readings, judged

NAN = np.nan
SIROHI = REGION.gauges([Site("Sirohi", "", "", 24.6 + n / 10, 72.7, gauge_id=n) for n in range(3)])


def flags(days, points=SIROHI, steady_mm=NAN):
    rain_mm = np.array(days, np.float32)
    found = flag_gauges(
        rain_mm,
        points,
        is_misplaced=np.zeros(rain_mm.shape[1], bool),
        is_partial=np.zeros(rain_mm.shape, bool),
        steady_mm=np.broadcast_to(np.float32(steady_mm), rain_mm.shape),
    )
    return {(day, site, flag) for flag, mask in found.items() for day, site in np.argwhere(mask)}


def test_a_repeating_amount_is_stuck_from_its_fourth_day():
    assert flags([[12.5, 1, 0]] * 7) == {(day, 0, "stuck") for day in (3, 4, 5, 6)} | {
        (6, 1, "stuck")
    }


def test_a_gauge_that_stays_dry_among_wet_neighbours_is_stuck_until_it_catches_rain():
    days = [[0, 20 + day, 30 + day] for day in range(5)] + [[4, 9, 9], [0, 20, 20]]
    assert flags(days) == {(3, 0, "stuck"), (4, 0, "stuck")}


def test_steady_light_rain_by_the_hour_is_stuck_only_among_dry_neighbours():
    assert flags([[24, 0, 0], [24, 15, 0]], steady_mm=[1, NAN, NAN]) == {(0, 0, "stuck")}
    assert flags([[126.5, 15, 9]], steady_mm=[5.5, NAN, NAN]) == {(0, 0, "stuck")}


@given(st.integers(0, 10**6), st.integers(MEMORY_DAYS + 1, 119))
def test_a_flag_rests_on_the_recent_past_alone(seed, day):
    random = np.random.default_rng(seed)
    rain_mm = random.choice([0, 1, 15, 400, NAN], (120, 3), p=[0.3, 0.05, 0.55, 0.05, 0.05])
    rain_mm[random.integers(100) :, 0] = 0
    whole = {(site, flag) for at, site, flag in flags(rain_mm) if at == day}
    recent = flags(rain_mm[day - MEMORY_DAYS : day + 1])
    assert whole == {(site, flag) for at, site, flag in recent if at == MEMORY_DAYS}


def test_memory_grows_in_step_with_the_gauges():
    def peak_bytes(count):
        random = np.random.default_rng(0)
        places = random.uniform((25, 75), (25.5, 76), (count, 2))
        rain_mm = random.gamma(0.5, 20, (5, count))
        tracemalloc.start()
        points = REGION.gauges([Site("Kota", "", "", *place) for place in places])
        flags(rain_mm, points)
        judged(gauge_readings("2026-07-01", points, rain_mm))
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return peak

    assert peak_bytes(4000) < 4.5 * peak_bytes(1000)
