"""Placing a map's labels so that none touches another, or leaves the frame."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from forecaster.report.figures.outlines import Points

LINE_EMS = 1.1
GAP_EMS = 0.25
# Noto Sans, rounded up. Any other letter is taken for a wide one.
LETTER_EMS = {
    **dict.fromkeys("abcdeghknopqsuvxyz0123456789<>+–*†‡", 0.6),
    **dict.fromkeys("fijlrtI J.,-()", 0.37),
    **dict.fromkeys("ABCDEFGHKLNOPQRSTUVXYZ", 0.7),
}
WIDE_LETTER_EMS = 0.93


@dataclass(frozen=True)
class LabelChoices:
    texts: Sequence[str]
    """The fullest first. A text may have several lines."""
    points: Points
    """Where it may stand, the best first."""


def place_labels(
    wanted: Sequence[LabelChoices], size: Points, em: float
) -> list[tuple[str, Points] | None]:
    """For each, its text and centre, or None if not even its shortest text finds room.

    All get their shortest text first, then the next fuller, and so on, in the order given.
    """
    placed: list[tuple[str, Points] | None] = [None] * len(wanted)
    centres, halves = np.full((len(wanted), 2), np.inf), np.zeros((len(wanted), 2))

    def place(at: int, texts: Sequence[str]) -> None:
        is_other = np.arange(len(wanted)) != at
        for text in texts:
            half, points = _half_size(text) * em, wanted[at].points
            is_inside = ((half <= points) & (points <= size - half)).all(axis=1)
            is_apart = np.abs(points[:, None] - centres[is_other]) >= half + halves[is_other]
            is_free = is_inside & is_apart.any(axis=2).all(axis=1)
            if is_free.any():
                centres[at], halves[at] = points[is_free.argmax()], half
                placed[at] = text, points[is_free.argmax()]
                return

    # The last round repeats: a label that has moved aside may leave room for an earlier one.
    for choices in range(1, 2 + max((len(each.texts) for each in wanted), default=0)):
        for at, each in enumerate(wanted):
            if not (current := placed[at]) or current[0] != each.texts[0]:
                place(at, each.texts[-choices:])
    return placed


def _half_size(text: str) -> Points:
    lines = text.splitlines()
    width = max(sum(LETTER_EMS.get(letter, WIDE_LETTER_EMS) for letter in each) for each in lines)
    return np.array([(width + GAP_EMS) / 2, (LINE_EMS * len(lines) + GAP_EMS) / 2])
