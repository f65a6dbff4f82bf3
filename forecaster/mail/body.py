"""What a forecast message says, as paragraphs that the text and the HTML part both print.

The sentences are the reports' own, so that it cannot contradict the PDFs that it carries.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from forecaster.geography.areas import STATE, AreaKind
from forecaster.mail.audience import PlannedMessage
from forecaster.rain.classes import HEAVY_MM, intensity_of
from forecaster.rain.days import DAY, IST
from forecaster.rain.issues import Issue
from forecaster.rain.risk import WET_THREE_DAYS_MM
from forecaster.report import formats
from forecaster.report.figures.shades import headline_shade
from forecaster.report.summaries import observed_wording, wording
from forecaster.report.summaries.day import AreaReport, DayReport
from forecaster.report.summaries.forecasts import Forecast
from forecaster.report.summaries.gauges import WETTEST_OF_STATE, GaugeReading
from forecaster.report.summaries.news import AreaNews, with_districts
from forecaster.words import counted

# A reader of more districts than this gets one summary of them.
MAX_DISTRICT_SECTIONS = 2
MAX_CHANGES = 10
MAX_HINDI_TEXTS = 3

CAUTION = (
    "Amounts are averages over the area; single places can get much more. This is guidance, not "
    "a warning or an all-clear: for warnings see IMD, mausam.imd.gov.in. The full reports are "
    "attached."
)

Style = Literal["masthead", "heading", "lead", "notice", "plain", "hindi", "small", "table"]


@dataclass(frozen=True)
class Row:
    label: str
    outcome: str
    details: str
    shade: str
    """Its name in templates/palette.html."""


@dataclass(frozen=True)
class Paragraph:
    style: Style
    text: str
    items: Sequence[str] = ()
    rows: Sequence[Row] = ()


def forecast_body(
    report: DayReport, places: Sequence[AreaReport], planned: PlannedMessage
) -> list[Paragraph]:
    """`places` are the reader's, the gravest first; with none, the message is about the state."""
    districts = [place for place in places if place.area.kind == AreaKind.DISTRICT]
    summed_up = districts if len(districts) > MAX_DISTRICT_SECTIONS else []
    body = [Paragraph("masthead", _masthead(report))]
    if planned.replaces or planned.changes:
        body.append(_what_changed(planned))
    for place in places:
        if place not in summed_up:
            body += _area(report, place)
        elif place is summed_up[0]:
            body += _districts(report, summed_up)
    body += _state(report, is_main=not places)
    body += [Paragraph("small", f"Note: {notice}") for notice in report.issue.notices]
    credits = report.credits_for([place.area for place in places], in_full=False)
    body += [Paragraph("small", CAUTION), Paragraph("small", " ".join(credits))]
    return [paragraph for paragraph in body if paragraph.text.strip()]


def heaviest_gauge(report: DayReport, places: Sequence[AreaReport]) -> GaugeReading | None:
    """Of today and yesterday in these areas, if it had heavy rain."""
    wettest = _wettest_gauges(report, places)
    is_heavy = wettest and intensity_of(wettest[0].rain_mm).from_mm >= HEAVY_MM
    return wettest[0] if is_heavy else None


def _masthead(report: DayReport) -> str:
    issue = report.issue
    labels = {
        "SIMULATED, not real weather. ": report.is_simulated,
        "Hindcast, made after the event. ": report.is_hindcast,
    }
    prefix = "".join(label for label, applies in labels.items() if applies)
    office = f" from {report.office}" if report.office else ""
    revision = f", revision {issue.revision} at {_time(issue)}" if issue.revision > 1 else ""
    return f"{prefix}Rain guidance of {formats.full_date(issue.issue_date)}{office}{revision}"


def _what_changed(planned: PlannedMessage) -> Paragraph:
    items = [str(change) for change in planned.changes[:MAX_CHANGES]]
    if more := planned.changes[MAX_CHANGES:]:
        items.append(f"And {counted(len(more), 'other change')}.")
    if not (earlier := planned.replaces):
        return Paragraph("notice", "Correction of an earlier day’s message:", items)
    if not items:
        return Paragraph("plain", f"This replaces the message of {_time(earlier)}.")
    return Paragraph("notice", f"What changed since {_time(earlier)}:", items)


def _area(report: DayReport, place: AreaReport) -> Iterator[Paragraph]:
    lead, *rest = wording.area_sentences(replace(place, districts=()))
    if place.has_graver_district:
        lead, rest = wording.state_sentences(place.districts)[0], [lead, *rest]
    yield Paragraph("lead", lead)
    yield Paragraph("plain", " ".join(rest))
    yield Paragraph("notice", f"{place.already_fallen} {place.context}".strip())
    yield Paragraph("plain", observed_wording.wettest_gauges(_wettest_gauges(report, [place])))
    yield Paragraph("plain", observed_wording.unconfirmed(place.unconfirmed))
    if place.area.kind == AreaKind.CATCHMENT:
        yield Paragraph("plain", _water(place))
    yield _by_district(place.districts)
    if not place.today.is_climatological:
        rows = [_day_row(day) for day in place.days]
        yield Paragraph("table", f"{place.area.title}: each day from 08:30 to 08:30", rows=rows)
        yield Paragraph("plain", _wet_three_days(place))
    yield Paragraph("hindi", place.hindi_line)
    yield Paragraph("small", f"{place.freshness} {place.weakness}".strip())


def _districts(report: DayReport, places: Sequence[AreaReport]) -> Iterator[Paragraph]:
    yield Paragraph("lead", f"{wording.subject(places, is_state=False)}.")
    yield Paragraph("notice", observed_wording.fallen_in(places))
    yield Paragraph("plain", observed_wording.wettest_gauges(_wettest_gauges(report, places)))
    yield Paragraph(
        "plain", observed_wording.unconfirmed([r for each in places for r in each.unconfirmed])
    )
    yield _by_district(places)
    in_the_news = [place for place in places if place.is_at_risk or place.downpour]
    for place in in_the_news[:MAX_HINDI_TEXTS] or places[:1]:
        yield Paragraph("hindi", place.hindi_line)
    yield Paragraph("small", wording.weakness(places))


def _state(report: DayReport, *, is_main: bool) -> Iterator[Paragraph]:
    lead, *rest = report.sentences
    if not is_main:
        yield Paragraph("heading", STATE)
        yield Paragraph("plain", f"{lead} {report.already_fallen}".strip())
        yield Paragraph("plain", report.drought)
        return
    yield Paragraph("lead", lead)
    yield Paragraph("plain", " ".join(rest))
    yield Paragraph("notice", f"{report.already_fallen} {report.context}".strip())
    yield Paragraph("plain", report.wettest_gauges_sentence)
    yield Paragraph("plain", observed_wording.unconfirmed(report.unconfirmed))
    yield Paragraph("notice", report.drought)
    yield Paragraph("hindi", report.hindi_line)
    yield _by_district(report.at_risk, title="Districts at risk")
    yield Paragraph("small", report.weakness)


def _by_district(places: Sequence[AreaNews], *, title: str = "By district") -> Paragraph:
    """One row each, the gravest first."""
    rows = [
        Row(
            place.area.title,
            wording.risk_summary(place),
            _in_places(place.leading_day),
            headline_shade(place.leading_day),
        )
        for place in sorted(places, key=lambda place: place.risk, reverse=True)
    ]
    return Paragraph("table", title if rows else "", rows=rows)


def _in_places(day: Forecast) -> str:
    if not day.may_be_heavy_in_places:
        return ""
    return f"Heavy rain in places: {wording.day_chance(day, day.p_local_heavy)}."


def _day_row(day: Forecast) -> Row:
    window = formats.short_window(day.target_date)
    return Row(window, wording.outcome(day), wording.details(day), headline_shade(day))


def _wet_three_days(place: AreaReport) -> str:
    chance, last = place.today.p_wet_three_days, place.days[2]
    if chance is None or all(day.is_dry for day in place.days[:3]):
        return ""
    return (
        f"The chance of a wet three days, {WET_THREE_DAYS_MM} mm or more by 08:30 on "
        f"{formats.weekday_date(last.target_date)}, is {wording.day_chance(last, chance)}."
    )


def _water(place: AreaReport) -> str:
    """A catchment's rain as volume, which is the unit that the engineer at its dam works in."""

    def amount(rain_mm: float) -> str:
        volume = formats.volume(place.volume_of(rain_mm))
        return f"{formats.rough_mm(rain_mm)} mm ({volume} million m³)"

    parts, total = [], place.totals[0]
    if total.rain_mm and not total.missing_days:
        until = formats.short_date(place.totals_date)
        parts.append(f"{amount(total.rain_mm)} fell in the {total.days} days to {until}")
    if any(not (day.is_dry or day.is_climatological) for day in place.days):
        to_come_mm = sum(day.forecast_mm for day in place.days)
        parts.append(f"roughly {amount(to_come_mm)} is forecast over {len(place.days)} days")
    return f"Rain on the catchment, not inflow: {'; '.join(parts)}." if parts else ""


def _wettest_gauges(report: DayReport, places: Sequence[AreaReport]) -> list[GaugeReading]:
    """Of today and yesterday. The state's list adds any that was wetter yesterday than today."""
    covered = [report.area(each.area) for each in with_districts(places)]
    districts = {each.area.name for each in covered if each.area.kind == AreaKind.DISTRICT}
    readings = [each for each in report.wettest_gauges if each.district in districts]
    for place in sorted(covered, key=lambda each: each.area.kind != AreaKind.DISTRICT):
        gauges = place.gauges
        if gauges and gauges.rain_date and gauges.rain_date >= report.issue.issue_date - DAY:
            readings += [
                GaugeReading(name, place.area.title, gauges.rain_date, rain_mm)
                for name, rain_mm in gauges.wettest
            ]
    distinct = {(each.gauge, each.rain_date, each.rain_mm): each for each in reversed(readings)}
    return sorted(distinct.values(), key=lambda each: -each.rain_mm)[:WETTEST_OF_STATE]


def _time(issue: Issue) -> str:
    return f"{issue.made_at.astimezone(IST):%H:%M}"
