"""What there is to tell of an area, or of several, before it is put into English or Hindi."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from forecaster.geography.areas import Area
from forecaster.rain.days import USUAL_DELAY_DAYS
from forecaster.report.summaries.forecasts import Forecast
from forecaster.report.summaries.observed import Reading


@dataclass(frozen=True, kw_only=True)
class AreaNews:
    area: Area
    days: tuple[Forecast, ...]
    """By lead."""
    newest: Reading | None = None
    downpour: Reading | None = None
    """Heavy rain in its newest reading, or in yesterday's if that is this morning's."""
    districts: tuple["AreaNews", ...] = ()
    """A division's."""
    is_simulated: bool = False
    is_hindcast: bool = False

    @property
    def today(self) -> Forecast:
        """The next rain day, which began at 08:30 on the issue date."""
        return self.days[0]

    @property
    def later_risks(self) -> list[Forecast]:
        """The other days on which it is at risk: the gravest first, and of equals the sooner."""
        at_risk = [each for each in self.days[1:] if each.is_at_risk]
        return sorted(at_risk, key=lambda each: each.gravity, reverse=True)

    @property
    def is_at_risk(self) -> bool:
        return any(each.is_at_risk for each in self.days)

    @property
    def has_graver_district(self) -> bool:
        """It is a division, and one of its districts faces worse than its average does."""
        own = max(day.gravity for day in self.days)
        days = (day for each in self.districts for day in each.days)
        return any(day.is_at_risk and day.gravity > own for day in days)

    @property
    def leading_day(self) -> Forecast:
        """The day that its headline opens with: the next, unless only a later one is at risk."""
        return self.today if self.today.is_at_risk else next(iter(self.later_risks), self.today)

    @property
    def risk(self) -> tuple[float, ...]:
        """Sorts areas, the gravest last. A risk today outranks any further ahead."""
        return (self.today.is_at_risk, *self.leading_day.risk)

    @property
    def is_stale(self) -> bool:
        return self.newest is None or self.newest.is_stale

    @property
    def is_late(self) -> bool:
        """It has a real forecast, but one made from readings older than usual."""
        is_old = self.newest is None or self.newest.age_days > USUAL_DELAY_DAYS
        return is_old and not self.today.is_climatological

    @property
    def is_unguided(self) -> bool:
        return self.today.guidance_run_at is None and not self.today.is_climatological


@dataclass(frozen=True)
class Group:
    """The areas that share the gravest outcome on one day, the likeliest first."""

    members: tuple[tuple[Area, Forecast], ...]
    others_at_risk: int
    areas: int
    """How many were compared."""

    @property
    def forecast(self) -> Forecast:
        return self.members[0][1]


def leading_groups(places: Sequence[AreaNews]) -> list[Group]:
    """The gravest of the next day and, if graver still, of a later one, in the order to tell them.

    Empty if no area has a real forecast.
    """
    today = _gravest((each.area, each.today) for each in places)
    later = _gravest((each.area, day) for each in places for day in each.later_risks)
    if today is None or later is None or later.forecast.gravity <= today.forecast.gravity:
        return [group for group in [today or later] if group]
    return [today, later] if today.forecast.is_at_risk else [later, today]


def likeliest_heavy_in_places(places: Sequence[AreaNews]) -> AreaNews | None:
    """In the next rain day, if the chance is worth saying."""
    notable = (each for each in places if each.today.may_be_heavy_in_places)
    return max(notable, key=lambda each: each.today.p_local_heavy or 0, default=None)


def downpours(places: Iterable[AreaNews]) -> list[tuple[Area, Reading]]:
    """The wettest first."""
    fallen = [(each.area, each.downpour) for each in places if each.downpour]
    return sorted(fallen, key=lambda pair: -pair[1].rain_mm)


def with_districts(places: Iterable[AreaNews]) -> list[AreaNews]:
    """A division's average can hide a flood in one of its districts."""
    return list({one.area: one for each in places for one in (each, *each.districts)}.values())


def _gravest(forecasts: Iterable[tuple[Area, Forecast]]) -> Group | None:
    real = [pair for pair in forecasts if not pair[1].is_climatological]
    if not real:
        return None
    top = max((day for _, day in real), key=lambda day: (day.gravity, -day.lead_days))
    that_day = [pair for pair in real if pair[1].lead_days == top.lead_days]
    that_day.sort(key=lambda pair: pair[1].risk, reverse=True)
    members = tuple(pair for pair in that_day if pair[1].gravity == top.gravity)
    return Group(members, sum(day.is_at_risk for _, day in that_day[len(members) :]), len(that_day))
