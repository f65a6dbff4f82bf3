"""Filling the templates. A file of the same name in the home's templates folder comes first."""

import base64
import mimetypes
import traceback
from collections.abc import Iterator
from functools import cached_property
from importlib.resources import files
from pathlib import Path

import jinja2
from markupsafe import Markup

from forecaster.errors import ForecasterError
from forecaster.geography.areas import STATE, AreaKind
from forecaster.rain import classes, risk
from forecaster.report import formats
from forecaster.report.documents.folders import STATE_PAGE
from forecaster.report.documents.marked_parts import for_paper
from forecaster.report.documents.pdf import Page, open_pdf_printer
from forecaster.report.figures import charts, shades
from forecaster.report.figures.day_maps import DayMaps
from forecaster.report.summaries import accuracy, accuracy_wording, observed_wording, wording
from forecaster.report.summaries.data_health import data_health
from forecaster.report.summaries.day import DayReport
from forecaster.report.summaries.departures import Doubt
from forecaster.report.summaries.past_forecasts import OFFICIAL
from forecaster.words import counted, listed

FILTERS = (
    formats.mm,
    formats.rough_mm,
    formats.volume,
    formats.chance,
    formats.departure,
    formats.score,
    formats.short_date,
    formats.weekday_date,
    formats.full_date,
    formats.rain_window,
    formats.short_window,
    counted,
    listed,
    formats.age,
    formats.short_class,
    formats.source_name,
    formats.model_name,
    wording.class_name,
    wording.headline_title,
    wording.headline_chance,
    wording.initial_and_chance,
    wording.day_chance,
    wording.outcome,
    wording.details,
    wording.span,
    observed_wording.unconfirmed,
    accuracy_wording.track_record,
    accuracy_wording.verdict,
    data_health,
    shades.rain_shade,
    shades.headline_shade,
)
GLOBALS = {
    "charts": charts,
    "shades": shades,
    "classes": classes,
    "risk": risk,
    "Doubt": Doubt,
    "STATE": STATE,
    "STATE_PAGE": STATE_PAGE,
    "OFFICIAL": OFFICIAL,
    "DRAW_PERCENT": accuracy.DRAW_PERCENT,
    "TREND_WINDOW_DAYS": accuracy.TREND_WINDOW_DAYS,
}
AREA_TEMPLATES = {
    AreaKind.DISTRICT: "district.html",
    AreaKind.DIVISION: "division.html",
    AreaKind.CATCHMENT: "catchment.html",
    AreaKind.OWN: "district.html",
}


class Templates:
    def __init__(self, overrides: Path) -> None:
        self._overrides = overrides
        self._folders = [overrides, Path(str(files("forecaster.templates")))]
        ours = jinja2.FileSystemLoader(self._folders[1])
        self._environment = jinja2.Environment(
            # The prefix lets an override extend the template that it stands in for.
            loader=jinja2.ChoiceLoader(
                [
                    jinja2.FileSystemLoader(self._folders, encoding="utf-8-sig"),
                    jinja2.PrefixLoader({"default": ours}),
                ]
            ),
            autoescape=jinja2.select_autoescape(disabled_extensions=["txt", "css"], default=True),
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            auto_reload=False,
        )
        self._environment.filters |= {each.__name__: each for each in FILTERS}
        self._environment.globals |= GLOBALS | {"asset": self._asset}

    def text(self, template: str, /, **values: object) -> str:
        """Fill a template. Values are escaped as HTML, except in .txt and .css templates."""
        try:
            return self._environment.get_template(template).render(values)
        except Exception as error:
            if not self._is_overridden:
                raise
            is_missing = isinstance(error, jinja2.TemplateNotFound)
            cause = f"there is no template {error}" if is_missing else error
            raise ForecasterError(
                f"A template override failed, in {self._place_of(error)}: {cause}. "
                "Correct it (it must be saved as UTF-8), or remove it to use the standard one."
            ) from error

    def page(self, template: str, name: str, /, **values: object) -> Page:
        """Fill a template that extends page.html."""
        html = self.text(template, stylesheet=Markup(self._stylesheet), **values)
        return Page(name, html, self._stylesheet)

    @cached_property
    def _stylesheet(self) -> str:
        return self.text("paper.css") + "\n" + self.text("office.css")

    @property
    def _is_overridden(self) -> bool:
        return self._overrides.is_dir() and not self._overrides.samefile(self._folders[1])

    def _place_of(self, error: Exception) -> str:
        """Jinja puts the lines of templates into the traceback."""
        frames = traceback.extract_tb(error.__traceback__)
        theirs = [each for each in frames if Path(each.filename).is_relative_to(self._overrides)]
        return (
            f"{theirs[-1].filename}, line {theirs[-1].lineno}" if theirs else str(self._overrides)
        )

    def _asset(self, name: str) -> str:
        """A file of the templates folder as an address that holds it, so a page needs no other."""
        path = (self._overrides / name).resolve()
        if not (path.is_relative_to(self._overrides.resolve()) and path.is_file()):
            raise ValueError(f"asset {name!r} is not a file in {self._overrides}")
        media_type = mimetypes.guess_type(name)[0] or "application/octet-stream"
        return f"data:{media_type};base64,{base64.b64encode(path.read_bytes()).decode()}"


def daily_pages(report: DayReport, templates: Templates) -> Iterator[Page]:
    """The state's page comes first: it takes longest, so it must not be the last to start."""
    values = {"report": report, "maps": DayMaps(report)}
    yield templates.page("state.html", STATE_PAGE, **values)
    for each in report.areas:
        yield templates.page(AREA_TEMPLATES[each.area.kind], each.area.slug, place=each, **values)


def render_document(template: str, overrides: Path, /, **values: object) -> tuple[str, bytes]:
    """One template that extends page.html, as HTML and as PDF."""
    with open_pdf_printer(max_workers=1) as printer:
        page = Templates(overrides).page(template, Path(template).stem, **values)
        return page.html, printer.submit(for_paper(page)).result()
