"""The sentences. None is a warning or an all-clear, and each names its day."""

from collections.abc import Mapping, Sequence
from itertools import takewhile

from forecaster.geography.districts import STATE
from forecaster.rain.classes import EVENT_MM, HEAVY_MM, MODERATE_MM, RAINY_MM
from forecaster.report import formats
from forecaster.report.summaries.accuracy import MIN_JUDGED_DAYS, Scores, Window
from forecaster.report.summaries.forecasts import OFFICIAL, Forecast
from forecaster.report.summaries.observed import Reading
from forecaster.verification.scorecard import REFERENCE_MODEL
from forecaster.words import counted, listed

EVENT_NAMES = {
    "p_rainy": "a rainy day",
    "p_moderate": "moderate or heavier rain",
    "p_heavy": "heavy rain",
}
# RMSEs closer than this are a draw.
LEVEL_PERCENT = 3


def class_name(forecast: Forecast) -> str:
    label = forecast.intensity.label
    return f"{label} rain" if forecast.intensity.from_mm else label


def span(forecast: Forecast) -> str:
    """The range in mm, with no unit."""
    return "–".join(dict.fromkeys(map(formats.rough_mm, (forecast.low_mm, forecast.high_mm))))


def chance_to_mention(forecast: Forecast) -> str | None:
    """The gravest event with a notable chance, unless the class named already says as much.

    Whoever hears of moderate rain wants the chance of heavy rain, however small.
    """
    if forecast.intensity.from_mm == MODERATE_MM and forecast.p_heavy is not None:
        return "p_heavy"
    for chance, from_mm in reversed(EVENT_MM.items()):
        if forecast.is_notable(chance) and from_mm > forecast.intensity.from_mm:
            return chance
    return None


def district_sentence(name: str, today: Forecast, outlook: Forecast) -> str:
    until = _until(today)
    if today.is_climatological:
        return (
            f"With no recent readings there is no real forecast for {name} {until}: "
            "the figures show only what is usual for the time of year."
        )
    sentence = f"{class_name(today).capitalize()} is expected in {name} {until}"
    if chance := chance_to_mention(today):
        joint = "with" if today.intensity.from_mm >= RAINY_MM else "but there is"
        sentence += f", {joint} {_a_chance(getattr(today, chance))} of {EVENT_NAMES[chance]}"
    if outlook.intensity.from_mm > today.intensity.from_mm and outlook.forecast_mm >= RAINY_MM:
        sentence += f"; {class_name(outlook)} is expected in the 24 hours after"
    return f"{sentence}."


def state_sentence(today: Mapping[str, Forecast], outlook: Mapping[str, Forecast]) -> str:
    live = {name: each for name, each in today.items() if not each.is_climatological}
    if not live:
        any_one = next(iter(today.values()))
        return district_sentence(STATE, any_one, any_one)
    ranked = sorted(live, key=lambda name: live[name].risk, reverse=True)
    top = live[ranked[0]]
    floor_mm = min(top.intensity.from_mm, HEAVY_MM)
    named = list(takewhile(lambda name: live[name].intensity.from_mm >= floor_mm, ranked))
    what = class_name(top)
    if live[named[-1]].intensity != top.intensity:
        what = f"heavy to {what}"
    if floor_mm >= RAINY_MM:
        where = listed(named, at_most=5 if floor_mm > RAINY_MM else 3, rest="other districts")
        moderate = [each for each in live.values() if each.intensity.from_mm == MODERATE_MM]
        if floor_mm == HEAVY_MM and moderate:
            where += f", and moderate rain in {len(moderate)} more,"
    else:
        where = (
            STATE if len(live) == len(today) else listed(ranked, at_most=3, rest="other districts")
        )
        what = "Little or no rain" if floor_mm else "No rain"
    sentence = f"{what.capitalize()} is expected in {where} {_until(top)}"
    later = {name: outlook[name] for name in live}
    sentence += f"{_graver_outlook(later, top) or _highest_chance(live, floor_mm)}."
    if unread := [name for name in today if name not in live]:
        sentence += (
            f" There is no real forecast for {listed(unread, at_most=2, rest='other districts')}."
        )
    return sentence


def freshness(newest: Reading | None, *, has_gauges: bool = False) -> str:
    if newest is None:
        if has_gauges:
            return "Its usable gauges are too few to give a district average."
        return "There is no reading from the past year."
    age = {0: "this morning’s", 1: "1 day old, as is usual"}.get(
        newest.age_days, f"{newest.age_days} days old"
    )
    amount, source = formats.mm(newest.rain_mm), formats.source_name(newest.source)
    sentence = f"The newest reading, {amount} mm from {source}, is {age}"
    if newest.is_recent_downpour:
        sentence = f"{newest.intensity.label.capitalize()} rain has already fallen. {sentence}"
    if newest.is_stale:
        return f"{sentence}: too old to forecast from."
    return f"{sentence}{': the forecast is weaker than usual' if newest.age_days > 1 else ''}."


def already_fallen(heavy: Mapping[str, float]) -> str:
    names = sorted(heavy, key=heavy.__getitem__, reverse=True)
    named = [f"{name} ({formats.rough_mm(heavy[name])} mm)" for name in names]
    where = listed(named, at_most=3, rest="other districts")
    return f"Heavy rain has already fallen in {where}." if heavy else ""


def verdict(scores: Scores) -> str:
    """Whether the forecast has beaten climatology, over each window that can tell."""
    longest = scores.windows[-1]
    if longest.days < MIN_JUDGED_DAYS:
        return (
            f"Only {counted(longest.days, 'day')} can be scored so far: too few to say "
            "whether the forecast beats climatology."
        )
    judged = _distinct([each for each in scores.windows if each.can_be_judged])
    if not judged:
        rainy = counted(longest.rainy_days, "rainy day")
        return (
            f"Too little rain to say whether the forecast beats climatology: {rainy} "
            f"in the {longest.days} scored."
        )
    first, *later = judged
    gain = _gain_percent(first)
    outcome = "beaten" if gain >= LEVEL_PERCENT else "done no better than"
    if gain <= -LEVEL_PERCENT:
        outcome = "done worse than"
    return (
        f"Over the last {first.window_days} days the forecast has {outcome} climatology: "
        f"its RMSE was {_compared(first)}"
        + "".join(f" (over {each.window_days} days, {_compared(each)})" for each in later)
        + "."
    )


def _until(forecast: Forecast) -> str:
    return f"in the 24 hours to 08:30 on {formats.weekday_date(forecast.target_date)}"


def _a_chance(probability: float) -> str:
    text = formats.chance(probability)
    return f"{'an' if text.startswith(('8', '11%', '18%')) else 'a'} {text} chance"


def _graver_outlook(outlook: Mapping[str, Forecast], today: Forecast) -> str:
    gravest = max(outlook.values(), key=lambda each: each.risk)
    if gravest.intensity.from_mm <= max(today.intensity.from_mm, RAINY_MM):
        return ""
    names = [name for name, each in outlook.items() if each.intensity == gravest.intensity]
    where = listed(names, at_most=2, rest="other districts")
    return f"; {class_name(gravest)} is expected in {where} in the 24 hours after"


def _highest_chance(live: Mapping[str, Forecast], named_mm: float) -> str:
    for chance, from_mm in reversed(EVENT_MM.items()):
        name = max(live, key=lambda each: getattr(live[each], chance) or 0)
        if live[name].is_notable(chance) and from_mm > named_mm:
            highest = formats.chance(getattr(live[name], chance))
            return f"; the chance of {EVENT_NAMES[chance]} is highest in {name}, at {highest}"
    return ""


def _distinct(windows: Sequence[Window]) -> list[Window]:
    """A longer window that holds no more days has nothing to add."""
    return [
        each
        for index, each in enumerate(windows)
        if not index or each.days > windows[index - 1].days
    ]


def _gain_percent(window: Window) -> int:
    ours, theirs = (window.errors[model].rmse_mm or 0 for model in (OFFICIAL, REFERENCE_MODEL))
    return round(100 * (theirs - ours) / max(theirs, 0.01))


def _compared(window: Window) -> str:
    gain = _gain_percent(window)
    if abs(gain) < LEVEL_PERCENT:
        return "about the same"
    return f"{abs(gain)}% {'lower' if gain > 0 else 'higher'}"
