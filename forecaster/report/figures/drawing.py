"""Figures: a few SVG paths, with their labels set over them as HTML.

Text in HTML keeps its size on a phone and is shaped properly, and WeasyPrint sets it faster than
text in SVG. All marks of one style share one path, because each element slows the printing.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date
from itertools import groupby
from typing import Literal

Point = tuple[float, float]
Anchor = Literal["start", "middle", "end"]


@dataclass(frozen=True)
class Label:
    text: str
    left_percent: float
    top_percent: float
    anchor: Anchor
    style: str
    on: str
    """A shade to set behind it, so that white lettering can overrun its area."""


@dataclass(frozen=True)
class Link:
    address: str
    title: str
    shape: str
    """Path data."""


@dataclass
class Figure:
    """Coordinates run from the top left, and on paper a unit is about a quarter of a millimetre."""

    description: str
    width: int
    height: int
    paths: dict[str, str] = field(default_factory=dict)
    """Path data by the name of its style in templates/palette.html, bottom layer first."""
    labels: list[Label] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)

    def draw(self, style: str, shapes: Iterable[str]) -> None:
        if data := "".join(shapes):
            self.paths[style] = self.paths.get(style, "") + data

    def write(
        self,
        text: str,
        x: float,
        y: float,
        *,
        anchor: Anchor = "middle",
        style: str = "",
        on: str = "",
    ) -> None:
        left, top = round(100 * x / self.width, 1), round(100 * y / self.height, 1)
        self.labels.append(Label(text, left, top, anchor, style, on))


@dataclass(frozen=True)
class Axes:
    """Days across a figure, each in a slot of its own, and millimetres up it."""

    figure: Figure
    first_date: date
    days: int
    top_mm: float
    power: float = 1

    @property
    def slot(self) -> float:
        return self.figure.width / self.days

    def x(self, day: date) -> float:
        return ((day - self.first_date).days + 0.5) * self.slot

    def y(self, rain_mm: float) -> float:
        return self.figure.height * (1 - math.pow(rain_mm / self.top_mm, self.power))

    def curve(self, dates: Sequence[date], values_mm: Sequence[float | None]) -> list[str]:
        """A line through the values, broken where one is missing."""
        runs = groupby(zip(dates, values_mm, strict=False), key=lambda pair: pair[1] is None)
        return [
            line([(self.x(day), self.y(mm)) for day, mm in run if mm is not None])
            for is_missing, run in runs
            if not is_missing
        ]

    def bars(
        self, dates: Sequence[date], values_mm: Sequence[float | None], *, width: float
    ) -> list[str]:
        """`width` is a share of a day's slot."""
        width *= self.slot
        return [
            box(self.x(day) - width / 2, self.y(mm), width, self.figure.height - self.y(mm))
            for day, mm in zip(dates, values_mm, strict=True)
            if mm
        ]

    def shade_missing(self, dates: Sequence[date], values_mm: Sequence[float | None]) -> None:
        pairs = zip(dates, values_mm, strict=False)
        self.figure.draw("missing", self.bands(day for day, mm in pairs if mm is None))

    def bands(self, dates: Iterable[date]) -> list[str]:
        """Boxes of full height behind each run of these days."""
        runs = groupby(enumerate(dates), key=lambda pair: pair[1].toordinal() - pair[0])
        spans = [[day for _, day in run] for _, run in runs]
        return [
            box(self.x(days[0]) - self.slot / 2, 0, len(days) * self.slot, self.figure.height)
            for days in spans
        ]

    def rule(self, levels_mm: Iterable[float]) -> None:
        """Grid lines with their amounts, and the base line."""
        for level_mm in (0, *levels_mm):
            y = self.y(level_mm)
            self.figure.draw(
                "grid" if level_mm else "axis", [line([(0, y), (self.figure.width, y)])]
            )
            self.figure.write(f"{level_mm:,g}", 0, y, anchor="end", style="level")

    def mark_date(self, day: date, text: str, *, style: str = "") -> None:
        x, bottom = self.x(day), self.figure.height
        self.figure.draw("axis", [line([(x, bottom), (x, bottom - 3)])])
        self.figure.write(text, x, bottom, style=f"date {style}".strip())


def round_levels(top_mm: float) -> list[float]:
    """Up to four round levels, the last at or above the amount."""
    magnitude = 10.0 ** math.floor(math.log10(top_mm / 4))
    step = next(each * magnitude for each in (1, 2, 2.5, 5, 10) if 4 * each * magnitude >= top_mm)
    return [step * number for number in range(1, math.ceil(top_mm / step) + 1)]


def line(points: Sequence[Point]) -> str:
    """With round caps, a line of one point is a dot that stays round however it is stretched."""
    rounded = [point for point, _ in groupby((round(x, 1), round(y, 1)) for x, y in points)]
    # A dry month, or a border clipped at a map's frame, needs only its two ends.
    corners = [
        point
        for before, point, after in zip(rounded, rounded[1:], rounded[2:], strict=False)
        if not (before[0] == point[0] == after[0] or before[1] == point[1] == after[1])
    ]
    data = "M" + "L".join(f"{x:g} {y:g}" for x, y in [rounded[0], *corners, *rounded[1:][-1:]])
    return data if len(rounded) > 1 else f"{data}h.1"


def polygon(points: Sequence[Point]) -> str:
    return f"{line(points)}z"


def box(left: float, top: float, width: float, height: float) -> str:
    return f"M{left:.1f} {top:.1f}h{width:.1f}v{height:.1f}h{-width:.1f}z"
