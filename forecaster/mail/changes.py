"""What differs between two revisions that a reader would act on. Amounts that drift do not."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import date

from forecaster.geography.areas import Area
from forecaster.rain.classes import RAINY_MM, intensity_of
from forecaster.rain.risk import is_risk
from forecaster.rain.sources import CAVEATS
from forecaster.report.formats import rough_mm, short_date
from forecaster.store.outlooks import Headline, HeavyRain, Outlook

Outlooks = Mapping[Area, Outlook]


@dataclass(frozen=True)
class Change:
    area: Area
    text: str
    is_graver: bool
    is_risk: bool
    """It tells of heavy rain that has fallen, or of moderate or heavier rain to come."""
    rain_mm: float
    """What fell, or the least amount of the class that is now named."""
    rain_date: date | None = None
    """Of the reading, if it is about one."""

    def __str__(self) -> str:
        return f"{self.area.title}: {self.text}."


def changes_between(before: Outlooks, after: Outlooks, areas: Iterable[Area]) -> list[Change]:
    """The gravest first. An area that either revision lacks has none."""
    changes = []
    for area in areas:
        old, new = before.get(area.original), after.get(area.original)
        if old and new:
            changes += [*_in_readings(area, old, new), *_in_forecast(area, old, new)]
    return sorted(changes, key=lambda change: (not change.is_graver, -change.rain_mm))


def is_at_risk(outlook: Outlook) -> bool:
    """Heavy rain has just fallen, or one of the five days has a headline of moderate or worse."""
    return bool(outlook.fallen) or any(is_risk(day.intensity) for day in outlook.days)


def lowered_reading(area: Area, earlier: HeavyRain, later: HeavyRain | None) -> Change:
    if later:
        return Change(area, _fell(later, earlier), False, True, later.rain_mm, later.rain_date)
    text = f"the reading of {rough_mm(earlier.rain_mm)} mm {_where_and_when(earlier)}"
    return Change(
        area, f"{text} no longer stands", False, False, earlier.rain_mm, earlier.rain_date
    )


def _in_readings(area: Area, old: Outlook, new: Outlook) -> Iterator[Change]:
    was, now = (
        {(each.rain_date, bool(each.gauge)): each for each in outlook.fallen}
        for outlook in (old, new)
    )
    rises = {key: _class_mm(now.get(key)) - _class_mm(was.get(key)) for key in {*was, *now}}
    for key, rise in sorted(rises.items()):
        (rain_date, is_gauge), earlier, later = key, was.get(key), now.get(key)
        # A gauge adds nothing to the news of an average that has moved the same way.
        if not rise or (is_gauge and rise * rises.get((rain_date, False), 0) > 0):
            continue
        if earlier and rise < 0:
            yield lowered_reading(area, earlier, later)
        elif later:
            yield Change(area, _fell(later, earlier), True, True, later.rain_mm, rain_date)


def _fell(reading: HeavyRain, earlier: HeavyRain | None) -> str:
    text = f"{rough_mm(reading.rain_mm)} mm fell {_where_and_when(reading)}"
    return f"{text}, not {rough_mm(earlier.rain_mm)} mm" if earlier else text


def _in_forecast(area: Area, old: Outlook, new: Outlook) -> Iterator[Change]:
    """The first day's headline, and the gravest of the later days that is at risk."""
    was, now = old.days[0], new.days[0]
    if _gravity(was) != _gravity(now) or was.is_climatological != now.is_climatological:
        yield _change(area, was, now, is_graver=_gravity(now) > _gravity(was))
    pairs = list(zip(old.days[1:], new.days[1:], strict=False))
    worst_was, worst_now = (max(_gravity(pair[side]) for pair in pairs) for side in (0, 1))
    if worst_was[0] != worst_now[0]:
        side = int(worst_now > worst_was)
        pair = max(pairs, key=lambda pair: _gravity(pair[side]))
        if is_risk(pair[side].intensity):
            yield _change(area, *pair, is_graver=worst_now > worst_was)


def _change(area: Area, was: Headline, now: Headline, *, is_graver: bool) -> Change:
    text = f"now {_words(now)} to 08:30 on {short_date(now.target_date)} (was {_words(was)})"
    return Change(area, text, is_graver, is_risk(now.intensity), now.intensity.from_mm)


def _gravity(day: Headline) -> tuple[float, bool]:
    """Less than a rainy day counts as dry, and only a risk is graver for being expected."""
    if day.is_climatological or day.intensity.from_mm < RAINY_MM:
        return 0, False
    return day.intensity.from_mm, day.is_expected and is_risk(day.intensity)


def _words(day: Headline) -> str:
    if day.is_climatological:
        return "climatology only"
    if day.intensity.from_mm < RAINY_MM:
        return "little or no rain"
    return f"{day.intensity.label} rain {'expected' if day.is_expected else 'possible'}"


def _class_mm(reading: HeavyRain | None) -> float:
    return intensity_of(reading.rain_mm).from_mm if reading else 0


def _where_and_when(reading: HeavyRain) -> str:
    average = f"({CAVEATS[reading.source]})" if reading.source in CAVEATS else "on average"
    where = f"at the {reading.gauge} gauge" if reading.gauge else average
    return f"{where} in the day to 08:30 on {short_date(reading.rain_date)}"
