"""The forecast message: the news in the subject, enough in the body, the PDFs attached."""

from collections.abc import Sequence
from dataclasses import replace
from email.message import EmailMessage

from forecaster.mail.audience import PlannedMessage
from forecaster.mail.body import forecast_body, heaviest_gauge
from forecaster.mail.mailer import Mailer
from forecaster.report import formats
from forecaster.report.documents.folders import STATE_PAGE, day_folder
from forecaster.report.documents.pages import Templates
from forecaster.report.summaries import observed_wording, wording
from forecaster.report.summaries.day import AreaReport, DayReport
from forecaster.report.summaries.news import AreaNews, with_districts


def forecast_message(
    mailer: Mailer, templates: Templates, report: DayReport, planned: PlannedMessage
) -> EmailMessage:
    # An area that the office added after the forecast was made has none until tomorrow.
    places = [report.area(area) for area in planned.areas if area in report]
    places.sort(key=lambda place: (place.downpour_mm or 0, place.risk), reverse=True)
    values = {"report": report, "places": places, "body": forecast_body(report, places, planned)}
    issue = report.issue
    message = mailer.new_message(
        planned.delivery.address,
        _subject(report, places, is_revised=planned.replaces is not None),
        templates.text("mail/forecast.txt", **values),
        identity=f"{issue.issue_date} {issue.mail_topic}",
    )
    message.add_alternative(templates.text("mail/forecast.html", **values), subtype="html")
    folder = day_folder(mailer.home.reports, issue.issue_date)
    for name in (*(place.area.slug for place in places), STATE_PAGE):
        pdf = (folder / f"{name}.pdf").read_bytes()
        message.add_attachment(pdf, "application", "pdf", filename=f"{name}.pdf")
    return message


def _subject(report: DayReport, places: Sequence[AreaReport], *, is_revised: bool) -> str:
    """Heavy rain at one gauge opens the subject when no area's average has been heavy."""
    labels = {
        "SIMULATED": report.is_simulated,
        "Hindcast": report.is_hindcast,
        "Revised": is_revised,
    }
    prefix = "".join(f"{label}: " for label, applies in labels.items() if applies)
    covered = places or report.districts
    gauge = heaviest_gauge(report, covered)
    if gauge and not observed_wording.wettest_in_brief(with_districts(covered)):
        prefix += (
            f"{formats.rough_mm(gauge.rain_mm)} mm fell at {gauge.gauge} ({gauge.district}) "
            f"to 08:30 on {formats.short_date(gauge.rain_date)}. "
        )
    named = [each for place in covered for each in _areas_for_subject(place)]
    return prefix + wording.subject(named, is_state=not places)


def _areas_for_subject(place: AreaReport) -> Sequence[AreaNews]:
    """A division is named as a whole, unless one of its districts has graver news."""
    if place.has_graver_district or any(each.downpour for each in place.districts):
        return place.districts
    return [replace(place, districts=())]
