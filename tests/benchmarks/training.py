"""Training speed as `forecaster train` runs it, against Keras on ready-made tensors in memory.

    python -m tests.benchmarks.training [DESIGN ...]

Both train the same compiled network on twenty simulated years, in alternating rounds. Examples
are counted per second of CPU time, so that making them on a spare core is not free.
"""

import sys
import time
from datetime import date
from statistics import median

import keras
import tensorflow as tf

from forecaster.model.training import fitting
from tests.model.histories import simulated_history

STEPS = {"dwrpm-regional": 20, "dwrpm": 600, "mlp": 1000, "lstm": 60, "cnn": 80}
ROUNDS = 5


class Stopwatch(keras.callbacks.Callback):
    def on_epoch_begin(self, epoch, logs=None):
        self.started_at = time.process_time()

    def on_epoch_end(self, epoch, logs=None):
        self.seconds = time.process_time() - self.started_at


def compare(design):
    history = simulated_history(date(1990, 1, 1), date(2009, 12, 31))
    learner = fitting.prepare(design, history, range(1990, 2006), range(2006, 2010), seed=0)
    steps, size = STEPS[design], learner.batch_size
    tensors = tf.nest.map_structure(
        lambda *parts: tf.concat(parts, axis=0).numpy(), *learner.batches.take(steps)
    )

    def speed(*data, **options):
        stopwatch = Stopwatch()
        learner.network.fit(*data, verbose=0, callbacks=[stopwatch], **options)
        return steps * size / stopwatch.seconds

    rounds = [
        (
            speed(learner.batches, steps_per_epoch=steps, shuffle=False),
            speed(*tensors, batch_size=size),
        )
        for _ in range(1 + ROUNDS)
    ][1:]  # The first round traces the graphs.
    ours, plain = map(median, zip(*rounds, strict=True))
    print(f"{design}: {ours:.0f} examples a CPU second, {plain:.0f} plain: {ours / plain:.0%}")


if __name__ == "__main__":
    for name in sys.argv[1:] or ["dwrpm-regional", "dwrpm"]:
        compare(name)
