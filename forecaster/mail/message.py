"""The forecast message: the news in the subject, enough in the body, the PDFs attached."""

from collections.abc import Sequence
from email.message import EmailMessage

from forecaster.geography.districts import STATE
from forecaster.mail.audience import Letter
from forecaster.mail.mailer import Mailer
from forecaster.report import formats
from forecaster.report.documents.folders import STATE_PAGE, day_folder
from forecaster.report.documents.pages import Templates
from forecaster.report.summaries import wording
from forecaster.report.summaries.day import DayReport, DistrictReport
from forecaster.words import listed


def forecast_message(
    mailer: Mailer, templates: Templates, report: DayReport, letter: Letter
) -> EmailMessage:
    places = [report.district(a.name) for a in letter.areas if a.area_set == "districts-33"]
    places.sort(key=_urgency, reverse=True)
    issue = report.issue
    message = mailer.new_message(
        letter.delivery.address,
        _subject(report, places),
        templates.text("mail/forecast.txt", report=report, places=places),
        identity=f"{issue.issue_date} {issue.mail_topic}",
    )
    html = templates.text("mail/forecast.html", report=report, places=places)
    message.add_alternative(html, subtype="html")
    for name in (STATE_PAGE, *(place.district.slug for place in places)):
        pdf = (day_folder(mailer.home.reports, issue.issue_date) / f"{name}.pdf").read_bytes()
        message.add_attachment(pdf, "application", "pdf", filename=f"{name}.pdf")
    return message


def _urgency(place: DistrictReport) -> tuple[float, ...]:
    return (not place.today.is_climatological, *place.today.risk)


def _subject(report: DayReport, places: Sequence[DistrictReport]) -> str:
    """The gravest forecast among the reader's districts, in the few words that a phone shows."""
    top = max(places or report.districts, key=_urgency)
    today = top.today
    alike = [
        place.district.name
        for place in places or report.districts
        if place.today.intensity == today.intensity and not place.today.is_climatological
    ]
    where = STATE if len(alike) == len(report.districts) else listed(alike, at_most=3)
    if today.is_climatological:
        news = f"No recent readings for {top.district.name if places else STATE}: climatology only"
    else:
        news = f"{wording.class_name(today).capitalize()} expected in {where}"
        if chance := wording.chance_to_mention(today):
            percent = formats.chance(getattr(today, chance))
            news += f", {percent} chance of {wording.EVENT_NAMES[chance]}"
    wettest = max(places or report.districts, key=lambda place: place.downpour_mm or 0)
    if wettest.downpour_mm:
        news = f"{formats.rough_mm(wettest.downpour_mm)} mm fell in {wettest.district.name}. {news}"
    labels = {
        "SIMULATED": report.is_simulated,
        "Hindcast": report.is_hindcast,
        "Revised": report.issue.revision > 1,
    }
    prefix = "".join(f"{label}: " for label, applies in labels.items() if applies)
    return f"{prefix}{news} (to 08:30 on {formats.short_date(today.target_date)})"
