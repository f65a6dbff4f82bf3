"""A forecast in English: a day's outcome, an area's headline, and the text to forward.

No sentence is a warning or an all-clear, each names its day, and each chance is its own area's.
"""

from collections.abc import Sequence

from forecaster.geography.areas import STATE, Area
from forecaster.rain.classes import HEAVY_MM, RAINY_MM, intensity_of
from forecaster.report import formats
from forecaster.report.summaries import observed_wording
from forecaster.report.summaries.forecasts import Forecast
from forecaster.report.summaries.news import (
    AreaNews,
    Group,
    leading_groups,
    likeliest_heavy_in_places,
    with_districts,
)
from forecaster.words import counted, listed

UNGUIDED = (
    "Made from past rain alone, with no weather model: the weaker kind of forecast, "
    "which can miss rain that has yet to begin."
)


def class_name(forecast: Forecast) -> str:
    """What the headline names."""
    if not forecast.is_dry:
        return f"{forecast.headline_class.label} rain"
    if forecast.headline_class.from_mm:
        return "little or no rain"
    return "mainly dry" if forecast.may_shower else "dry"


def likelihood(forecast: Forecast) -> str:
    return "expected" if forecast.is_expected else "possible"


def day_chance(forecast: Forecast, probability: float | None) -> str:
    """One of a day's chances, no more precise than its lead allows."""
    return formats.chance(probability) if forecast.is_precise else formats.rough_chance(probability)


def headline_chance(forecast: Forecast) -> str:
    """Empty if the day is dry, or there is no chance to give."""
    if forecast.is_dry or forecast.is_climatological or forecast.headline_chance is None:
        return ""
    return day_chance(forecast, forecast.headline_chance)


def headline_title(forecast: Forecast) -> str:
    if forecast.is_climatological:
        return "climatology only"
    name = class_name(forecast)
    return name if forecast.is_dry else f"{name} {likelihood(forecast)}"


def outcome(forecast: Forecast) -> str:
    """The title with its chance: "heavy rain possible (12%)", or "dry"."""
    return headline_title(forecast) + _bracketed_chance(forecast)


def initial_and_chance(forecast: Forecast) -> str:
    """For a map or a narrow cell: "H 12%". Empty if the day is dry or has no real forecast."""
    if forecast.is_dry or forecast.is_climatological:
        return ""
    initial = intensity_of(forecast.headline_event_mm).label[0].upper()
    return f"{initial} {headline_chance(forecast).removeprefix('about ')}".strip()


def span(forecast: Forecast) -> str:
    """The range in mm, with no unit."""
    return "–".join(dict.fromkeys(map(formats.rough_mm, forecast.range_mm or [None])))


def details(forecast: Forecast) -> str:
    """The figures behind an outcome, as sentences; empty if there are none worth giving."""
    if forecast.is_climatological:
        return ""
    amounts, chances = [], []
    if (amount_mm := forecast.amount_mm) is not None:
        amounts.append(f"about {formats.rough_mm(amount_mm)} mm ({intensity_of(amount_mm).label})")
    if forecast.range_mm:
        amounts.append(f"{span(forecast)} mm on 8 such days in 10")
    # For light rain, that chance is already the outcome's own.
    if forecast.may_shower and forecast.headline_class.from_mm != RAINY_MM:
        chances.append(f"of a rainy day {day_chance(forecast, forecast.p_rainy)}")
    if forecast.may_be_heavy_in_places:
        chances.append(f"of heavy rain in places {day_chance(forecast, forecast.p_local_heavy)}")
    parts = {"Average": amounts, "Chance": chances}
    return " ".join(f"{word} {', '.join(each)}." for word, each in parts.items() if each)


def risk_summary(place: AreaNews) -> str:
    """For a list of areas: the day that its headline opens with, and a graver one after it."""
    first = place.leading_day
    graver = [each for each in place.later_risks[:1] if each.gravity > first.gravity]
    return "; ".join(f"{outcome(each)} {_short_until(each)}" for each in (first, *graver))


def area_sentences(place: AreaNews) -> list[str]:
    """The headline, then whatever else an officer must not miss."""
    name, today, first = place.area.title, place.today, place.leading_day
    sentences = [_day_sentence(first, name, place.area.kind)]
    if first != today:
        chance = formats.chance(today.p_local_heavy)
        in_places = f", heavy rain in places {chance}" if today.may_be_heavy_in_places else ""
        sentences.append(f"Before that, {_short_until(today)}: {outcome(today)}{in_places}.")
    if later := [each for each in place.later_risks if each != first]:
        more = f", and a risk on {counted(len(later) - 1, 'other day')}" if later[1:] else ""
        also = "Also" if first != today else "Later"
        sentences.append(f"{also}: {outcome(later[0])} {_until(later[0])}{more}.")
    groups = (each for each in leading_groups(place.districts) if each.forecast.is_at_risk)
    by_district = [_group_sentence(each, everywhere=0) for each in groups]
    return [*by_district, *sentences] if place.has_graver_district else [*sentences, *by_district]


def state_sentences(districts: Sequence[AreaNews]) -> list[str]:
    groups = leading_groups(districts)
    if not groups:
        return [_day_sentence(districts[0].today, STATE)]
    sentences = [_group_sentence(each, len(districts)) for each in groups]
    if somewhere := likeliest_heavy_in_places(districts):
        sentences.append(
            f"The chance of heavy rain in places {_short_until(somewhere.today)} is highest in "
            f"{somewhere.area.title}, at {formats.chance(somewhere.today.p_local_heavy)}."
        )
    if unread := [each.area.title for each in districts if each.today.is_climatological]:
        where = listed(unread, at_most=2, rest="other districts")
        sentences.append(f"There is no real forecast for {where}.")
    return sentences


def subject(places: Sequence[AreaNews], *, is_state: bool) -> str:
    """The gravest news of these areas, in the few words that a phone shows."""
    places = with_districts(places)
    groups = leading_groups(places)
    parts = [
        f"{headline_title(each.forecast).capitalize()} in "
        f"{_where(each, len(places) if is_state else 0, at_most=3, rest='more')} "
        f"{_short_until(each.forecast)}"
        for each in groups
        if each is groups[0]
        or each.forecast.headline_class.from_mm > groups[0].forecast.headline_class.from_mm
    ]
    if not groups:
        where = STATE if is_state else listed([each.area.title for each in places], at_most=3)
        parts = [f"No recent readings for {where}: climatology only"]
    elif not groups[0].forecast.is_at_risk and (somewhere := likeliest_heavy_in_places(places)):
        chance = formats.chance(somewhere.today.p_local_heavy)
        where = f" in {somewhere.area.title}" if places[1:] else ""
        parts.append(f"Heavy rain in places{where}: {chance} chance")
    return ". ".join(filter(None, [observed_wording.wettest_in_brief(places), *parts]))


def weakness(places: Sequence[AreaNews]) -> str:
    return UNGUIDED if any(each.is_unguided for each in places) else ""


def short_text(place: AreaNews) -> str:
    """It is forwarded without the report, so it has its own caveats."""
    labels = {"SIMULATED, not real weather.": place.is_simulated, "HINDCAST.": place.is_hindcast}
    reasons = {"old readings": place.is_late, "no weather model": place.is_unguided}
    weaker = ", ".join(reason for reason, applies in reasons.items() if applies)
    wettest = observed_wording.wettest_in_brief(with_districts([place]))
    parts = [
        *(label for label, applies in labels.items() if applies),
        *area_sentences(place),
        wettest and f"{wettest}.",
        weaker and f"Weaker than usual: {weaker}.",
        "For warnings, follow IMD.",
    ]
    return " ".join(filter(None, parts))


def _day_sentence(forecast: Forecast, name: str, noun: str = "area") -> str:
    if forecast.is_climatological:
        return (
            f"With no recent readings there is no real forecast for {name} {_until(forecast)}: "
            "the figures show only what is usual for the time of year."
        )
    chances = []
    in_places = forecast.may_be_heavy_in_places
    is_heavy = forecast.headline_class.from_mm >= HEAVY_MM
    if chance := headline_chance(forecast):
        everywhere = f" {noun}-wide" if in_places and is_heavy else ""
        chances.append(f"{_a_or_an(chance)} chance{_of_what(forecast)}{everywhere}")
    elif forecast.may_shower:
        chances.append(f"{_a_or_an(day_chance(forecast, forecast.p_rainy))} chance of a rainy day")
    if in_places:
        of_what = "" if is_heavy else " of heavy rain"
        chances.append(
            f"{_a_or_an(day_chance(forecast, forecast.p_local_heavy))} chance{of_what} in places"
        )
    figures = f": {', and '.join(chances)}" if chances else ""
    what = _rain_noun(forecast).capitalize()
    return f"{what} is {likelihood(forecast)} in {name} {_until(forecast)}{figures}."


def _of_what(forecast: Forecast) -> str:
    """No chance is forecast of the classes above heavy."""
    return " of heavy rain or more" if forecast.headline_class.from_mm > HEAVY_MM else ""


def _rain_noun(forecast: Forecast) -> str:
    if forecast.is_moderate_or_heavier:
        return "moderate or heavier rain"
    name = class_name(forecast)
    return name if forecast.headline_class.from_mm else f"{name} weather"


def _group_sentence(group: Group, everywhere: int) -> str:
    forecast = group.forecast
    where = _where(group, everywhere, at_most=4, rest="other districts")
    sentence = f"{_rain_noun(forecast).capitalize()} is {likelihood(forecast)} in {where}"
    others = group.others_at_risk
    more = f"; {others} more {'is' if others == 1 else 'are'} at risk that day" if others else ""
    return f"{sentence} {_until(forecast)}{more}."


def _where(group: Group, everywhere: int, *, at_most: int, rest: str) -> str:
    """`everywhere` is how many districts make the state, which is named if all are dry."""
    if group.forecast.is_dry and group.areas == everywhere:
        return STATE
    names = [_named(area, day, is_first=not at) for at, (area, day) in enumerate(group.members)]
    return listed(names, at_most=at_most, rest=rest)


def _named(area: Area, forecast: Forecast, *, is_first: bool) -> str:
    return area.title + _bracketed_chance(forecast, " chance" if is_first else "")


def _bracketed_chance(forecast: Forecast, noun: str = "") -> str:
    if not (chance := headline_chance(forecast)):
        return ""
    return f" ({chance}{noun}{_of_what(forecast)})"


def _until(forecast: Forecast) -> str:
    return f"in the 24 hours to 08:30 on {formats.weekday_date(forecast.target_date)}"


def _short_until(forecast: Forecast) -> str:
    until = f"to 08:30 on {formats.short_date(forecast.target_date)}"
    return until if forecast.lead_days == 1 else f"in the day {until}"


def _a_or_an(chance: str) -> str:
    if chance.startswith("about"):
        return f"about {_a_or_an(chance.removeprefix('about '))}"
    return f"{'an' if chance.startswith(('8', '11%', '18%')) else 'a'} {chance}"
