"""DWRPM after Bajpai et al. (2020), arXiv 2010.11787, and the three rivals of that paper."""

from collections.abc import Callable

import keras
from keras import KerasTensor as Tensor
from keras import layers, ops

from forecaster.model.features import HORIZON_DAYS, MAP_SHAPE, WINDOW_DAYS
from forecaster.model.versions import PUBLISHED

# The paper scales rain to 0-100 between its extremes. A fixed ceiling is the same for any record.
WETTEST_MM = 1000.0
DROPOUT = 0.3


def place_input_layers(places: int) -> dict[str, Tensor]:
    return {
        "rain_mm": keras.Input((places, WINDOW_DAYS), name="rain_mm"),
        "position": keras.Input((places, 2), name="position"),
    }


def deep_branch(rain: Tensor) -> Tensor:
    for units in (300, 200, 100):
        dense = layers.Dense(units, "relu", kernel_initializer="he_uniform", name=f"deep_{units}")
        rain = layers.Dropout(DROPOUT)(dense(rain))
    return rain


def _convolutions(rain: Tensor, depth: int) -> Tensor:
    series = ops.expand_dims(rain, -1)
    for _ in range(depth):
        series = layers.Conv1D(100, 5, activation="relu", kernel_initializer="he_uniform")(series)
    return layers.GlobalAveragePooling1D()(series)


def _lstm(rain: Tensor) -> Tensor:
    # LiteRT runs the unrolled steps seven times faster than a loop.
    series = layers.LSTM(50, return_sequences=True, unroll=True)(ops.expand_dims(rain, -1))
    return layers.LSTM(50, unroll=True)(series)


BRANCHES: dict[str, Callable[[Tensor], list[Tensor]]] = {
    PUBLISHED: lambda rain: [_convolutions(rain, depth=1), deep_branch(rain)],
    "mlp": lambda rain: [deep_branch(rain)],
    "lstm": lambda rain: [_lstm(rain)],
    "cnn": lambda rain: [_convolutions(rain, depth=2)],
}


def build(design: str, places: int) -> keras.Model:
    """The branches and the coordinates meet in one weighted sum for each day ahead."""
    inputs = place_input_layers(places)
    rain = ops.reshape(inputs["rain_mm"], (-1, WINDOW_DAYS)) * (100 / WETTEST_MM)
    coordinates = ops.reshape(inputs["position"], (-1, 2)) / max(MAP_SHAPE)
    joined = layers.Concatenate()([*BRANCHES[design](rain), coordinates])
    scaled = layers.Dense(HORIZON_DAYS, kernel_initializer="zeros")(joined)
    rain_mm = ops.reshape(scaled, (-1, places, HORIZON_DAYS)) * (WETTEST_MM / 100)
    return keras.Model(inputs, {"places": rain_mm})


def squared_error(observed: Tensor, forecast: Tensor) -> Tensor:
    """A missing observation adds nothing."""
    return ops.where(ops.isnan(observed), 0.0, ops.square(ops.nan_to_num(observed) - forecast))


def compile_network(network: keras.Model, steps: int) -> None:
    schedule = keras.optimizers.schedules.CosineDecay(1e-3, steps)
    network.compile(keras.optimizers.Adam(schedule), loss={"places": squared_error})
