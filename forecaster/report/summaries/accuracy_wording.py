"""The accuracy section's sentences. Each says how many days it rests on."""

from forecaster.rain.classes import MODERATE_MM, RAINY_MM
from forecaster.report import formats
from forecaster.report.summaries.accuracy import MIN_JUDGED_DAYS, Miss, Scores, Window
from forecaster.words import counted


def track_record(scores: Scores, unit: str = "day") -> str:
    """How often the headline named the rain that matters, and the big days that it missed."""
    counts = scores.events[MODERATE_MM]
    span = _span(scores.windows[-1]).capitalize()
    if wet := counts.hits + counts.misses:
        sentence = (
            f"{span}, moderate or heavier rain fell on {counted(wet, unit)}; the headline had "
            f"named it as expected or possible on {counts.hits or 'none'}"
        )
        if counts.false_alarms:
            sentence += f", and on {counted(counts.false_alarms, 'other')} when less fell"
    elif counts.false_alarms:
        sentence = (
            f"{span}, no moderate or heavier rain fell, though the headline named it on "
            f"{counted(counts.false_alarms, unit)}"
        )
    else:
        sentence = f"{span}, no moderate or heavier rain fell, and no headline named any"
    misses = [_miss(each, is_named=unit != "day") for each in scores.misses]
    biggest = (
        f" Biggest {'misses' if misses[1:] else 'miss'}: {'; '.join(misses)}." if misses else ""
    )
    return f"{sentence}.{biggest}"


def verdict(scores: Scores) -> str:
    """Whether the forecast has beaten climatology, over each window that can tell."""
    longest = scores.windows[-1]
    if longest.days < MIN_JUDGED_DAYS:
        return (
            f"Only {counted(longest.days, 'day')} can be scored so far: too few to say "
            "whether the forecast beats climatology, the usual rain for the date."
        )
    # A longer window that holds no more days has nothing to add.
    judged = {each.days: each for each in reversed(scores.windows) if each.can_be_judged}
    if not judged:
        return (
            "Too little rain to say whether the forecast beats climatology, the usual rain for "
            f"the date: {counted(longest.rainy_days, 'rainy day')} in the {longest.days} scored."
        )
    first, *later = reversed(judged.values())
    outcome = "beaten" if first.beats_climatology else "done no better than"
    if first.gain_percent < 0:
        outcome = "done worse than"
    return (
        f"{_span(first).capitalize()} the forecast has {outcome} climatology, the usual rain for "
        f"the date: its RMSE, an average error that stresses big misses, was {_compared(first)}"
        + "".join(f" ({_span(each)}, {_compared(each)})" for each in later)
        + "."
    )


def _span(window: Window) -> str:
    if window.days == window.window_days:
        return f"over the last {window.days} days"
    return f"over the {counted(window.days, 'day')} scored of the last {window.window_days}"


def _miss(miss: Miss, *, is_named: bool) -> str:
    where = f" in {miss.area.title}" if is_named else ""
    called = miss.named.label if miss.named.from_mm >= RAINY_MM else "dry"
    return (
        f"{formats.rough_mm(miss.rain_mm)} mm{where} on {formats.short_date(miss.rain_date)}, "
        f"called {called}"
    )


def _compared(window: Window) -> str:
    if not (gain := window.gain_percent):
        return "about the same"
    return f"{abs(gain)}% {'lower' if gain > 0 else 'higher'}"
