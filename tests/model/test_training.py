from dataclasses import replace
from datetime import date
from itertools import islice

import numpy as np
import pytest

from forecaster.model.distribution import BANDS, band_of
from forecaster.model.features import map_cells, place_inputs, rain_maps, record_of, regional_inputs
from forecaster.model.runtime import Network
from forecaster.model.training import examples
from forecaster.rain.calendar import year_of
from tests.model.histories import simulated_history, with_gaps
from tests.weather import DISTRICTS

pytest.importorskip("tensorflow")
from forecaster.model.training import fitting, paper, regional

HISTORY = simulated_history(date(2001, 1, 1), date(2003, 12, 31))
DAYS = np.array([3, 200, 570])
IS_MORNING = np.zeros(3, bool)


@pytest.mark.parametrize("design", ["dwrpm-regional", "dwrpm", "mlp", "cnn"])
def test_litert_gives_what_keras_gives(design, monkeypatch):
    monkeypatch.setattr(regional, "MEMBERS", 2)
    if design == "dwrpm-regional":
        network = regional.forecaster_of(regional.build(33, [2001, 2002]))
    else:
        network = paper.build(design, 33)
    random = np.random.default_rng(0)
    network.set_weights(
        [each + random.normal(0, 0.02, each.shape) for each in network.get_weights()]
    )
    record = record_of(with_gaps(HISTORY, 0.1, 0))
    inputs = place_inputs(record, DAYS, np.tile(np.arange(33), (3, 1)), IS_MORNING)
    inputs |= regional_inputs(record, DAYS, IS_MORNING)
    expected = network({name: inputs[name] for name in network.input})["places"].numpy()
    assert expected.std(axis=0).max() > 1e-3
    exported = Network(fitting.export(network), list(network.input))
    assert exported.predict(record, DAYS, is_morning=IS_MORNING) == pytest.approx(
        expected, rel=1e-3, abs=1e-4
    )


def test_dwrpm_has_the_published_size():
    # The paper's one output has 144,403; each further day ahead adds a weighted sum of 202.
    assert paper.build("dwrpm", 1).count_params() == 144_403 + 7 * 203


def test_the_loss_is_least_for_the_right_band_and_ignores_missing_readings():
    observed_mm = np.full((1, 1, 8), 20, np.float32)
    sure_of = np.broadcast_to(8 * np.eye(BANDS, dtype="f4")[:, None, None], (BANDS, 1, 8, BANDS))
    losses = regional.distribution_loss(observed_mm, sure_of[None]).numpy().ravel()
    assert losses.argmin() == band_of(np.float32(20))
    assert not regional.distribution_loss(observed_mm * np.nan, sure_of[None]).numpy().any()


def regional_batches(history, seed=0):
    pool = examples.pool_of(record_of(history), [2001, 2002])
    random = np.random.default_rng(seed)
    batches = examples.regional_batches(
        pool, examples.shifted_pools(history, pool, random), DISTRICTS, 64, 8, random
    )
    return [each for batch in islice(batches, 30) for part in batch for each in part.values()]


def test_examples_repeat_with_the_seed_and_hold_nothing_from_later_years():
    is_later = (year_of(HISTORY.dates) == 2003)[:, None]
    changed = replace(
        HISTORY, rain_mm=HISTORY.rain_mm + is_later, field_mm=HISTORY.field_mm + is_later
    )
    batches = regional_batches(HISTORY)
    np.testing.assert_equal(batches, regional_batches(changed))
    assert not np.array_equal(batches[0], regional_batches(HISTORY, seed=1)[0])


def test_a_shifted_example_keeps_its_places_under_its_maps():
    pool = examples.pool_of(record_of(HISTORY), [2001])
    field_mm = np.zeros_like(HISTORY.field_mm)
    for index, (north, east) in enumerate(examples.SHIFTS):
        # The cell that holds Kota, once the maps have moved.
        field_mm[index, map_cells()[9 + north, 10 + east]] = 100
    shifted = examples.shifted_pools(
        replace(HISTORY, field_mm=field_mm), pool, np.random.default_rng(0)
    )
    kota = [place.name for place in HISTORY.places].index("Kota")
    for index, each in enumerate(shifted):
        record = replace(each.record, field_mm=np.pad(field_mm, ((0, 0), (0, 1))))
        assert rain_maps(record, np.array(index))[9, 10] == 100
        assert record.rain_mm[index, kota] > 20
