"""Run an exported network with LiteRT."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from forecaster.geography.grids import Indices, Mask
from forecaster.model.distribution import Floats
from forecaster.model.features import Record, place_inputs, regional_inputs

# Bounds the memory that inputs take; the network itself always runs on one day.
DAYS_PER_CHUNK = 64
STANDARD_ERROR = 2


@contextmanager
def native_logs_muted() -> Iterator[None]:
    """LiteRT and TensorFlow announce themselves from C++, which cron would mail every day."""
    original = os.dup(STANDARD_ERROR)
    try:
        with Path(os.devnull).open("wb") as nowhere:
            os.dup2(nowhere.fileno(), STANDARD_ERROR)
        yield
    finally:
        os.dup2(original, STANDARD_ERROR)
        os.close(original)


class Network:
    """Every call has one day and the same number of places, so that the arithmetic, and with it
    a forecast's last digit, does not depend on what else is forecast at the time."""

    def __init__(self, weights: bytes, inputs: Sequence[str]) -> None:
        from ai_edge_litert.interpreter import Interpreter

        with native_logs_muted():
            interpreter = Interpreter(model_content=weights, num_threads=1)
            interpreter.allocate_tensors()
        self._run = interpreter.get_signature_runner()
        self._inputs = inputs
        self._places_per_call = int(self._run.get_input_details()["rain_mm"]["shape"][1])

    def predict(self, record: Record, days: Indices, *, is_morning: Mask) -> Floats:
        """(days, places, horizons) in mm, or with a last axis of the bands' chances."""
        chunks = (
            slice(first, first + DAYS_PER_CHUNK) for first in range(0, len(days), DAYS_PER_CHUNK)
        )
        return np.concatenate(
            [self._predict_chunk(record, days[at], is_morning[at]) for at in chunks]
        )

    def _predict_chunk(self, record: Record, days: Indices, is_morning: Mask) -> Floats:
        place_count = len(record.position)
        regional = regional_inputs(record, days, is_morning) if "maps" in self._inputs else {}
        blocks = []
        for first in range(0, place_count, self._places_per_call):
            places = (first + np.arange(self._places_per_call)) % place_count
            inputs = regional | place_inputs(
                record, days, np.tile(places, (len(days), 1)), is_morning
            )
            calls = (
                {name: inputs[name][[day]] for name in self._inputs} for day in range(len(days))
            )
            blocks.append(np.concatenate([self._run(**call).popitem()[1] for call in calls]))
        return np.concatenate(blocks, axis=1)[:, :place_count]
