"""Observed rain, in English. Every amount comes with its date and any doubt about it."""

from collections.abc import Sequence

from forecaster.rain.days import USUAL_DELAY_DAYS
from forecaster.rain.verdicts import DoubtedReading
from forecaster.report import formats
from forecaster.report.summaries.gauges import GaugeReading
from forecaster.report.summaries.news import AreaNews, downpours
from forecaster.report.summaries.observed import Reading
from forecaster.words import listed


def already_fallen(place: AreaNews) -> str:
    """A sentence on an area's own heavy rain, or its districts'; empty if there was none."""
    if not (reading := place.downpour):
        return fallen_in(place.districts)
    return (
        f"{reading.intensity.label.capitalize()} rain has already fallen: "
        f"{formats.rough_mm(reading.rain_mm)} mm{_caveat(reading)} in the 24 hours "
        f"{_until(reading)}."
    )


def fallen_in(districts: Sequence[AreaNews]) -> str:
    """A sentence on the districts that have just had heavy rain, or nothing."""
    fallen = downpours(districts)
    clauses = []
    for rain_date in dict.fromkeys(reading.rain_date for _, reading in fallen):
        that_day = [pair for pair in fallen if pair[1].rain_date == rain_date]
        names = [f"{area.title} ({_amount(reading)})" for area, reading in that_day]
        where = listed(names, at_most=4, rest="other districts")
        clauses.append(f"in {where} in the 24 hours {_until(that_day[0][1])}")
    return f"Heavy rain has already fallen {', and '.join(clauses)}." if fallen else ""


def wettest_in_brief(places: Sequence[AreaNews]) -> str:
    """For a subject or a short text; empty if no heavy rain has fallen."""
    if not (fallen := downpours(places)):
        return ""
    area, reading = fallen[0]
    amount = formats.rough_mm(reading.rain_mm)
    return f"{amount} mm fell in {area.title}{_caveat(reading)} {_until(reading)}"


def freshness(place: AreaNews, *, has_gauges: bool = False) -> str:
    """How old the readings are and where they came from."""
    if (newest := place.newest) is None:
        if has_gauges:
            return "Its usable gauges are too few to give an average."
        return "There is no reading from the past year."
    age = {0: "this morning’s", USUAL_DELAY_DAYS: "1 day old, as is usual"}.get(
        newest.age_days, f"{newest.age_days} days old"
    )
    source = _caveat(newest) or f" from {formats.source_name(newest.source)}"
    sentence = f"The newest reading, {formats.mm(newest.rain_mm)} mm{source}, is {age}"
    if place.today.is_climatological:
        return f"{sentence}: too old to forecast from."
    return f"{sentence}{': the forecast is weaker than usual' if place.is_late else ''}."


def wettest_gauges(readings: Sequence[GaugeReading]) -> str:
    named = [
        f"{each.gauge} ({each.district}) {formats.mm(each.rain_mm)} mm on "
        f"{formats.short_date(each.rain_date)}"
        for each in readings
    ]
    return f"Wettest gauges: {'; '.join(named)}." if named else ""


def unconfirmed(readings: Sequence[DoubtedReading]) -> str:
    named = [
        f"{formats.rough_mm(each.rain_mm)} mm, {each.place}, {formats.short_date(each.rain_date)}"
        for each in readings[:2]
    ]
    if readings[2:]:
        named.append(f"and {len(readings) - 2} more")
    return f"Unconfirmed, and left out of every figure: {'; '.join(named)}." if named else ""


def _amount(reading: Reading) -> str:
    return ", ".join(filter(None, [f"{formats.rough_mm(reading.rain_mm)} mm", reading.caveat]))


def _caveat(reading: Reading) -> str:
    return f" ({reading.caveat})" if reading.caveat else ""


def _until(reading: Reading) -> str:
    return f"to 08:30 on {formats.short_date(reading.rain_date)}"
