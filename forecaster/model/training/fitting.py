"""Train a design on a history, and export it for LiteRT."""

import math
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from tempfile import TemporaryDirectory

import keras
import numpy as np
import tensorflow as tf

from forecaster.errors import ForecasterError
from forecaster.model.features import record_of
from forecaster.model.known_readings import morning_of
from forecaster.model.training import examples, paper, regional
from forecaster.model.versions import PUBLISHED, REGIONAL
from forecaster.rain.history import History

ROUNDS = 10
PATIENCE_ROUNDS = 3
# One call forecasts all the shipped areas.
EXPORTED_PLACES = 64
FULL_RECORD_YEARS = 50


@dataclass(frozen=True)
class Budget:
    examples: int
    batch_size: int
    places: int = 1
    """In each example."""
    stopping_examples: int = 8_000


# The paper's four each get a million examples or about four minutes of one core, if that is less.
BUDGETS = {
    REGIONAL: Budget(examples=450_000, batch_size=128, places=16, stopping_examples=3_000),
    PUBLISHED: Budget(examples=1_000_000, batch_size=128),
    "mlp": Budget(examples=1_000_000, batch_size=128),
    "lstm": Budget(examples=200_000, batch_size=64),
    "cnn": Budget(examples=300_000, batch_size=64),
}


@dataclass(frozen=True)
class Learner:
    """A compiled network with all that it will be fed."""

    design: str
    training_years: Collection[int]
    network: keras.Model
    batches: tf.data.Dataset
    stopping_set: examples.Batch
    batch_size: int
    steps_per_round: int


def prepare(
    design: str,
    history: History,
    training_years: Collection[int],
    stopping_years: Collection[int],
    *,
    seed: int,
    effort: float = 1.0,
) -> Learner:
    keras.backend.clear_session()
    keras.utils.set_random_seed(seed)
    tf.config.experimental.enable_op_determinism()
    random, is_regional = np.random.default_rng(seed), design == REGIONAL
    budget = BUDGETS[design]
    # A short record would only be learnt by heart in the full budget.
    share = effort * min(1, len(training_years) / FULL_RECORD_YEARS)
    steps_per_round = math.ceil(share * budget.examples / budget.batch_size / ROUNDS)

    record = record_of(history, morning_of(history))
    pool = examples.pool_of(record, training_years)
    if is_regional:
        shifted = examples.shifted_pools(history, pool, random)
        batches = examples.regional_batches(
            pool, shifted, history.atlas.districts, budget.batch_size, budget.places, random
        )
    else:
        batches = examples.place_batches(pool, budget.batch_size, random)
    stopping_set = examples.stopping_set(
        examples.pool_of(record, stopping_years),
        math.ceil(min(1, effort) * budget.stopping_examples),
        budget.places,
        regional=is_regional,
    )
    network = _build(design, budget.places, training_years)
    (regional if is_regional else paper).compile_network(network, ROUNDS * steps_per_round)
    stopping_set = _as_taken_by(network, stopping_set)
    dataset = _dataset((_as_taken_by(network, batch) for batch in batches), stopping_set)
    return Learner(
        design, training_years, network, dataset, stopping_set, budget.batch_size, steps_per_round
    )


def fit(learner: Learner, progress: Callable[[int, int, float | None], None]) -> int:
    """Keep the weights that did best on the stopping years. Returns the examples trained on."""
    planned = ROUNDS * learner.steps_per_round * learner.batch_size
    monitor = "val_places_loss" if learner.design == REGIONAL else "val_loss"
    done = 0

    def report_batch(batch: int, logs: object) -> None:
        nonlocal done
        done += learner.batch_size
        progress(done, planned, None)

    learner.network.fit(
        learner.batches,
        epochs=ROUNDS,
        steps_per_epoch=learner.steps_per_round,
        validation_data=learner.stopping_set,
        validation_batch_size=learner.batch_size,
        shuffle=False,
        verbose=0,
        callbacks=[
            keras.callbacks.EarlyStopping(
                monitor,
                mode="min",
                patience=PATIENCE_ROUNDS,
                restore_best_weights=True,
                # Until the learning rate has fallen, a good round is luck.
                start_from_epoch=ROUNDS // 2,
            ),
            keras.callbacks.LambdaCallback(
                on_train_batch_end=report_batch,
                on_epoch_end=lambda epoch, logs: progress(done, planned, logs[monitor]),
            ),
        ],
    )
    if not all(np.isfinite(each).all() for each in learner.network.get_weights()):
        raise ForecasterError("Training diverged, and nothing was saved. Try another --seed.")
    return done


def forecaster_of(learner: Learner) -> keras.Model:
    """The trained network, in the shape that is exported."""
    network = _build(learner.design, EXPORTED_PLACES, learner.training_years)
    network.set_weights(learner.network.get_weights())
    return regional.forecaster_of(network) if learner.design == REGIONAL else network


def export(network: keras.Model) -> bytes:
    """As LiteRT runs it: one day at a time, with every shape fixed."""
    signature = {
        name: tf.TensorSpec((1, *layer.shape[1:]), name=name)
        for name, layer in network.input.items()
    }
    with TemporaryDirectory() as folder:
        network.export(folder, input_signature=[signature], verbose=False)
        return bytes(tf.lite.TFLiteConverter.from_saved_model(folder).convert())


def gives_distribution(network: keras.Model) -> bool:
    """Its output has an axis of bands after those of days, places and horizons."""
    return len(network.output["places"].shape) == 4


def library_versions() -> dict[str, str]:
    return {"keras": keras.__version__, "tensorflow": tf.__version__}


def _build(design: str, places: int, years: Collection[int]) -> keras.Model:
    return regional.build(places, years) if design == REGIONAL else paper.build(design, places)


def _as_taken_by(network: keras.Model, batch: examples.Batch) -> examples.Batch:
    inputs, targets = batch
    return {name: inputs[name] for name in network.input}, targets


def _dataset(batches: Iterator[examples.Batch], like: examples.Batch) -> tf.data.Dataset:
    signature = tf.nest.map_structure(lambda x: tf.TensorSpec((None, *x.shape[1:])), like)
    return tf.data.Dataset.from_generator(lambda: batches, output_signature=signature).prefetch(4)
