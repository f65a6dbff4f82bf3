"""The state report's last section: how complete and fresh its readings and guidance are."""

from collections.abc import Iterator, Sequence

from forecaster.report import formats
from forecaster.report.summaries import observed_wording
from forecaster.report.summaries.day import AreaReport, DayReport
from forecaster.words import counted, listed

MAX_DISTRICTS_NAMED = 12


def data_health(report: DayReport) -> list[str]:
    guidance = [model.sentence for model in report.guidance]
    lines = [
        *_newest_readings(report),
        _missing_readings(report.districts),
        observed_wording.unconfirmed(report.unconfirmed),
        *(guidance or ["No weather model’s run is held for these days."]),
        _gauges(report.districts),
    ]
    return list(filter(None, lines))


def _newest_readings(report: DayReport) -> Iterator[str]:
    for rain_date, source, number in report.newest_readings:
        yield (
            f"{counted(number, 'district')}: newest reading {formats.short_date(rain_date)} "
            f"{rain_date.year}, from {formats.source_name(source)}."
        )
    if stale := [each for each in report.districts if each.is_stale]:
        where = "any district" if len(stale) == len(report.districts) else _names(stale)
        yield f"No recent reading in {where}."


def _missing_readings(districts: Sequence[AreaReport]) -> str:
    recent = districts[0].recent
    first, last = map(formats.short_date, (recent.first_date, recent.due_date))
    if missing := sum(each.missing_days for each in districts):
        due = recent.due_days * len(districts)
        return f"{missing} of the {due} district readings due from {first} to {last} are missing."
    return f"No district reading due from {first} to {last} is missing."


def _gauges(districts: Sequence[AreaReport]) -> str:
    gauges = [each.gauges for each in districts if each.gauges]
    if not gauges:
        return ""
    silent = sum(len(each.silent) for each in gauges)
    where = _names([each for each in districts if each.gauges and each.gauges.silent])
    silence = f"{silent} silent, in {where}" if silent else "none is silent"
    total = counted(sum(each.expected for each in gauges), "gauge")
    return f"{total} in {counted(len(gauges), 'district')}; {silence}."


def _names(districts: Sequence[AreaReport]) -> str:
    return listed([each.area.name for each in districts], at_most=MAX_DISTRICTS_NAMED)
