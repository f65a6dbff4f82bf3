"""Maps of areas. Each prints its values, so that colour is never the only signal."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from forecaster.geography.areas import Area
from forecaster.report.figures.drawing import Figure, Link, polygon
from forecaster.report.figures.labels import LabelChoices, place_labels
from forecaster.report.figures.outlines import Outline, Points
from forecaster.report.figures.shades import DARK_SHADES

# A map's width in the size of its letters: on a phone or a third of a sheet, and when large.
SMALL_EMS, LARGE_EMS = 25, 48
# A close view is at least this many tiles high, and this much larger than its subject.
MIN_VIEW_TILES = 24
VIEW_MARGIN = 1.2
CLOSE_VIEW_SIZE = (270, 200)
MAX_NAME_LETTERS = 18
# A label keeps to the inner part of its area's tiles.
LABEL_SHARE = 0.7
# In a figure's units.
MIN_LABELLED_AREA = 450

Outlines = Mapping[Area, Outline]


@dataclass(frozen=True)
class Fill:
    style: str
    """One of the shades of templates/palette.html."""
    value: str = ""
    link: str = ""
    description: str = ""
    """What a pointer or a screen reader is told of a link, after the area's name."""


@dataclass(frozen=True)
class _View:
    figure: Figure
    corner: Points
    scale: float

    @property
    def size(self) -> Points:
        return np.array([self.figure.width, self.figure.height], float)

    def inside(self, points: Points) -> Points:
        """Those of these points that lie in the frame, in the figure's units."""
        moved = (points - self.corner) * self.scale
        return np.asarray(moved[((moved > 0) & (moved < self.size)).all(axis=1)])

    def shows(self, outline: Outline) -> bool:
        low, high = ((each - self.corner) * self.scale for each in _bounds([outline]))
        return bool((high > 0).all() and (low < self.size).all())

    def holds(self, outline: Outline) -> bool:
        return 0 < len(outline.tiles) == len(self.inside(outline.tiles))

    def shapes(self, outline: Outline) -> list[str]:
        """Whatever lies beyond the frame is clipped just outside it."""
        rings = ((ring - self.corner) * self.scale for ring in outline.rings)
        return [polygon(np.clip(ring, -20, self.size + 20).tolist()) for ring in rings]


def state_map(
    description: str, outlines: Outlines, fills: Mapping[Area, Fill], *, named: bool = True
) -> Figure:
    """A large map with names, which are shortened on a phone, or a small one of values alone."""
    low, high = _bounds(outlines.values())
    across, down = high - low + 2
    width = 520 if named else 240
    view = _View(Figure(description, width, round(width * down / across)), low - 1, width / across)
    _fill(view, outlines, fills)
    if named:
        _label(view, outlines, fills, LARGE_EMS, style="when-large")
        _label(view, outlines, fills, SMALL_EMS, style="when-small", with_values=False)
    else:
        _label(view, outlines, fills, SMALL_EMS, with_names=False)
    return view.figure


def close_map(
    description: str, outlines: Outlines, fills: Mapping[Area, Fill], focus: Outline
) -> Figure:
    """The land around an outline. Later areas lie over earlier ones, and are labelled first."""
    figure = Figure(description, *CLOSE_VIEW_SIZE)
    low, high = _bounds([focus])
    size = np.array(CLOSE_VIEW_SIZE)
    scale = min(*(size / (VIEW_MARGIN * (high - low))), figure.height / MIN_VIEW_TILES)
    view = _View(figure, (low + high - size / scale) / 2, scale)
    shown = {area: each for area, each in outlines.items() if view.shows(each)}
    _fill(view, shown, fills)
    figure.draw("focus", view.shapes(focus))
    _label(view, dict(reversed(shown.items())), fills, SMALL_EMS, is_close=True)
    return figure


def _fill(view: _View, outlines: Outlines, fills: Mapping[Area, Fill]) -> None:
    for area, outline in outlines.items():
        fill, shapes = fills[area], view.shapes(outline)
        view.figure.draw(fill.style, shapes)
        if fill.link:
            title = ": ".join(filter(None, [area.title, fill.description]))
            view.figure.links.append(Link(fill.link, title, "".join(shapes)))


def _label(
    view: _View,
    outlines: Outlines,
    fills: Mapping[Area, Fill],
    ems: int,
    *,
    style: str = "",
    with_names: bool = True,
    with_values: bool = True,
    is_close: bool = False,
) -> None:
    wanted = {}
    for area, outline in outlines.items():
        value = fills[area].value if with_values else ""
        texts = _texts(area.name, value, may_shorten=not is_close) if with_names else [value]
        points = view.inside(outline.tiles[: 1 + int(LABEL_SHARE * len(outline.tiles))])
        # A sliver at the edge of the frame gets no label.
        if all(texts) and (len(points) * view.scale**2 > MIN_LABELLED_AREA or view.holds(outline)):
            wanted[area] = LabelChoices(texts, points)
    # The smallest areas have the least choice of place.
    areas = list(wanted) if is_close else sorted(wanted, key=lambda each: len(wanted[each].points))
    placed = place_labels([wanted[area] for area in areas], view.size, view.figure.width / ems)
    for area, label in zip(areas, placed, strict=True):
        if label:
            text, (x, y) = label
            shade = fills[area].style if fills[area].style in DARK_SHADES else ""
            lines = f"lines-{len(text.splitlines())}"
            view.figure.write(text, x, y, style=f"{style} {lines}".strip(), on=shade)


def _texts(name: str, value: str, *, may_shorten: bool) -> Sequence[str]:
    name = name if len(name) <= MAX_NAME_LETTERS else f"{name[: MAX_NAME_LETTERS - 1]}…"
    names = [name.replace(" ", "\n", 1).replace("-", "-\n", 1)]
    if may_shorten:
        names += [f"{name[:letters].strip(' -')}." for letters in (5, 3) if len(name) > letters + 1]
    return [f"{each}\n{value}".strip() for each in names] + names[-1:]


def _bounds(outlines: Iterable[Outline]) -> tuple[Points, Points]:
    points = np.concatenate([ring for each in outlines for ring in each.rings])
    return points.min(axis=0), points.max(axis=0)
