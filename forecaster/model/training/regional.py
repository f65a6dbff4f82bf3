"""DWRPM with a wide branch that reads the regional field, and a distribution for an output.

Several wide branches, each with its own head, share one deep branch. Each is trained on its own
loss, and the forecast is the mean of their distributions.
"""

from collections.abc import Collection

import keras
import numpy as np
from keras import KerasTensor as Tensor
from keras import layers, ops

from forecaster.model.distribution import BANDS, CENTRES_MM, EDGES_MM
from forecaster.model.features import (
    CONTEXT_SIZE,
    HORIZON_DAYS,
    MAP_DAYS,
    MAP_SHAPE,
    RAIN_POWER,
    TYPICAL_RAIN_MM,
)
from forecaster.model.training.examples import MAP_HORIZON_DAYS
from forecaster.model.training.paper import deep_branch, place_input_layers, squared_error

MEMBERS = 5
FINE_CHANNELS, MIDDLE_CHANNELS, COARSE_CHANNELS = 16, 32, 48
COARSE_BLOCKS = 3
HEAD_UNITS = 64
DROPOUT, CHANNEL_DROPOUT = 0.1, 0.05
# Left unchecked, the deep branch recognises each training day by its 210-day past.
DEEP_INPUT_DROPOUT, DEEP_DAMPING = 0.5, 0.1
STATE_CENTRE = np.array([10, 8], np.float32)
RECENT_DAYS = 3
# The second horizon is the headline of the normal case, in which readings are a day old.
HORIZON_WEIGHTS = np.array([6, 9, 4, 2, 1, 1, 0.5, 0.5], np.float32) / 24
MAP_HORIZON_WEIGHTS = np.array([0.35, 0.4, 0.25], np.float32)
CRPS_WEIGHT, SQUARED_ERROR_WEIGHT, NEXT_MAPS_WEIGHT = 0.45, 0.02, 24.0
# Training starts from a forecast of mostly dry days, and of ever rarer wetter ones.
STARTING_LOGITS = np.r_[0, np.linspace(-3, -6, BANDS - 5), -7, -8, -9, -10].astype(np.float32)
LEARNING_RATE, WEIGHT_DECAY = 3e-3, 0.3


class Convolution(layers.Layer):  # type: ignore[misc]
    """A 3 x 3 convolution that keeps its kernel as a matrix, the only shape that Muon takes."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.channels = channels

    def build(self, shape: tuple[int, ...]) -> None:
        initializer = keras.initializers.VarianceScaling(0.5)
        self.kernel = self.add_weight((9 * shape[-1], self.channels), initializer, name="kernel")
        self.bias = self.add_weight((self.channels,), "zeros", name="bias")

    def call(self, maps: Tensor) -> Tensor:
        kernel = ops.reshape(self.kernel, (3, 3, -1, self.channels))
        return ops.conv(maps, kernel, padding="same") + self.bias


class Geography(layers.Layer):  # type: ignore[misc]
    """A learnt offset for every cell, as hills and coasts stay where they are."""

    def build(self, shape: tuple[int, ...]) -> None:
        self.bias = self.add_weight(shape[1:], "zeros", name="bias")

    def call(self, maps: Tensor) -> Tensor:
        return maps + self.bias


def build(places: int, years: Collection[int]) -> keras.Model:
    """Outputs each member's logits at the places, and its guess at the next days' whole maps."""
    inputs = place_input_layers(places) | {
        "footprint": keras.Input((places, *MAP_SHAPE), name="footprint"),
        "maps": keras.Input((*MAP_SHAPE, len(MAP_DAYS)), name="maps"),
        "masks": keras.Input((*MAP_SHAPE, len(MAP_DAYS)), name="masks"),
        "context": keras.Input((CONTEXT_SIZE,), name="context"),
        "year": keras.Input((1,), name="year"),
    }
    position, maps, masks = inputs["position"], inputs["maps"], inputs["masks"]
    # The gauge network behind the grid changed over the century. Later years count as the last.
    era = (ops.clip(inputs["year"], min(years), max(years)) - max(years)) / 40 + 0.5
    context = ops.concatenate([inputs["context"], era, ops.mean(masks, axis=(1, 2)) * 2], axis=-1)
    rain = ops.power(inputs["rain_mm"] / TYPICAL_RAIN_MM, RAIN_POWER)
    deep = deep_branch(layers.Dropout(DEEP_INPUT_DROPOUT)(rain)) * DEEP_DAMPING
    weights = [_pooling_weights(inputs["footprint"], step) for step in (1, 2)]
    # 1 for an area within one cell, and less the more cells its rain is averaged over.
    compactness = ops.sqrt(ops.sum(ops.square(weights[0]), axis=-1, keepdims=True))
    local = [
        3 * compactness - 2,
        rain[..., -RECENT_DAYS:],
        (position - STATE_CENTRE) / 2,
        layers.RepeatVector(places)(context),
    ]
    wet_and_seen = [ops.minimum(maps[..., :2] * 10, 1.0), masks[..., :2]]

    logits, next_maps = [], []
    for _ in range(MEMBERS):
        picture = ops.concatenate([layers.Dropout(DROPOUT)(maps), *wet_and_seen], axis=-1)
        fine, middle = _wide_branch(picture, context)
        wide = [_at_places(*pair) for pair in zip((fine, middle), weights, strict=True)]
        logits.append(_head(ops.concatenate(wide + local, axis=-1), deep))
        next_maps.append(_dense(MAP_HORIZON_DAYS, 0.1)(fine))
    outputs = {"places": ops.stack(logits, axis=1), "next_maps": ops.stack(next_maps, axis=1)}
    return keras.Model(inputs, outputs)


def forecaster_of(network: keras.Model) -> keras.Model:
    """The part that is exported: (days, places, horizons, bands) chances."""
    chances = ops.mean(ops.softmax(network.output["places"]), axis=1)
    return keras.Model(network.input, {"places": chances})


def compile_network(network: keras.Model, steps: int) -> None:
    warmup_steps = steps // 20 + 1
    schedule = keras.optimizers.schedules.CosineDecay(
        0.0, steps, alpha=0.01, warmup_target=LEARNING_RATE, warmup_steps=warmup_steps
    )
    optimizer = keras.optimizers.Muon(
        schedule,
        weight_decay=WEIGHT_DECAY,
        adam_weight_decay=WEIGHT_DECAY,
        global_clipnorm=MEMBERS**0.5,
        exclude_layers=["deep_"],
    )
    optimizer.exclude_from_weight_decay(var_names=["bias"])
    network.compile(optimizer, loss={"places": distribution_loss, "next_maps": _next_maps_loss})


def distribution_loss(observed_mm: Tensor, logits: Tensor) -> Tensor:
    """Log loss, for honest chances; CRPS, for the order of the bands; and the mean's error."""
    observed_mm = ops.expand_dims(observed_mm, 1)
    known_mm = ops.expand_dims(ops.nan_to_num(observed_mm), -1)
    is_below = ops.cast(known_mm < np.r_[EDGES_MM[1:-1], np.inf].astype(np.float32), "float32")
    in_band = is_below - ops.pad(is_below[..., :-1], [(0, 0)] * 4 + [(1, 0)])
    log_chances = ops.log_softmax(logits)
    chances = ops.exp(log_chances)
    widths_mm = np.diff(CENTRES_MM, append=CENTRES_MM[-1]).astype(np.float32)
    crps_mm = ops.square(ops.cumsum(chances, axis=-1) - is_below) * widths_mm
    mean_mm = ops.sum(chances * CENTRES_MM.astype(np.float32), axis=-1)
    loss = ops.sum(CRPS_WEIGHT * crps_mm - in_band * log_chances, axis=-1)
    loss += SQUARED_ERROR_WEIGHT * squared_error(observed_mm, mean_mm)
    return ops.sum(ops.where(ops.isnan(observed_mm), 0.0, loss) * HORIZON_WEIGHTS, axis=-1)


def _next_maps_loss(observed_mm: Tensor, roots: Tensor) -> Tensor:
    """Forecasting all of northern India teaches how rain moves far faster than one state does."""
    errors = squared_error(ops.expand_dims(ops.sqrt(observed_mm / TYPICAL_RAIN_MM), 1), roots)
    return NEXT_MAPS_WEIGHT * ops.sum(errors * MAP_HORIZON_WEIGHTS, axis=-1)


def _wide_branch(picture: Tensor, context: Tensor) -> tuple[Tensor, Tensor]:
    """A small U-Net. Returns its features on cells of 1 and of 2 degrees."""
    middle = _block(_situated(Convolution(MIDDLE_CHANNELS)(_fold(picture)), context))
    coarse = _situated(_dense(COARSE_CHANNELS)(_fold(middle)), context)
    for _ in range(COARSE_BLOCKS - 1):
        coarse = _block(coarse)
    overall = ops.silu(_dense(COARSE_CHANNELS)(ops.mean(coarse, axis=(1, 2), keepdims=True)))
    coarse = _block(coarse + _dense(COARSE_CHANNELS)(overall))
    middle = _block(middle + _unfold(_dense(4 * MIDDLE_CHANNELS, 0.5)(coarse)))
    fine = _unfold(_dense(4 * FINE_CHANNELS)(middle)) + _dense(FINE_CHANNELS)(picture)
    return ops.silu(fine), middle


def _head(features: Tensor, deep: Tensor) -> Tensor:
    """As in the paper, the two branches meet in the last weighted sum."""
    hidden = ops.silu(_dense(HEAD_UNITS)(features))
    hidden += ops.silu(_dense(HEAD_UNITS)(layers.Dropout(DROPOUT)(hidden)))
    logits = _dense(HORIZON_DAYS * BANDS, 0.1)(ops.concatenate([hidden, deep], axis=-1))
    return layers.Reshape((features.shape[1], HORIZON_DAYS, BANDS))(logits) + STARTING_LOGITS


def _block(maps: Tensor) -> Tensor:
    thinned = layers.SpatialDropout2D(CHANNEL_DROPOUT)(maps)
    return maps + ops.silu(Convolution(maps.shape[-1])(thinned))


def _situated(maps: Tensor, context: Tensor) -> Tensor:
    """Tell every cell where it is, and the season."""
    everywhere = layers.Reshape((1, 1, -1))(_dense(maps.shape[-1], 0.25)(context))
    return ops.silu(Geography()(maps) + everywhere)


def _fold(maps: Tensor) -> Tensor:
    """Halve the rows and columns by stacking each 2 x 2 square's channels."""
    _, rows, columns, channels = maps.shape
    squares = ops.reshape(maps, (-1, 2, columns // 2, 2 * channels))
    return ops.reshape(ops.swapaxes(squares, 1, 2), (-1, rows // 2, columns // 2, 4 * channels))


def _unfold(maps: Tensor) -> Tensor:
    _, rows, columns, channels = maps.shape
    squares = ops.reshape(maps, (-1, columns, 2, channels // 2))
    return ops.reshape(ops.swapaxes(squares, 1, 2), (-1, 2 * rows, 2 * columns, channels // 4))


def _pooling_weights(footprint: Tensor, step: int) -> Tensor:
    """(days, places, cells): each place's share of the cells of a map `step` degrees coarse."""
    row, column = np.indices(MAP_SHAPE).reshape(2, -1) // step
    coarse_cell = row * (MAP_SHAPE[1] // step) + column
    shares = ops.reshape(footprint, (-1, footprint.shape[1], len(coarse_cell)))
    if step == 1:
        return shares
    return ops.matmul(shares, np.eye(coarse_cell.max() + 1, dtype=np.float32)[coarse_cell])


def _at_places(maps: Tensor, weights: Tensor) -> Tensor:
    return ops.matmul(weights, ops.reshape(maps, (-1, weights.shape[-1], maps.shape[-1])))


def _dense(units: int, variance: float = 1.0) -> layers.Dense:
    return layers.Dense(units, kernel_initializer=keras.initializers.VarianceScaling(variance))
