"""The charts of the daily reports."""

from collections.abc import Sequence
from datetime import date

from forecaster.rain.classes import INTENSITIES, RAINY_MM
from forecaster.rain.days import DAY, date_range
from forecaster.rain.issues import Kind
from forecaster.report import formats
from forecaster.report.figures.drawing import Axes, Figure, line, round_levels
from forecaster.report.summaries.accuracy import TREND_DAYS, Trend
from forecaster.report.summaries.day import RECENT_DAYS, AreaReport
from forecaster.report.summaries.departures import Season
from forecaster.report.summaries.observed import Amounts
from forecaster.report.summaries.past_forecasts import OFFICIAL
from forecaster.verification.scorecard import REFERENCE_MODEL

LABELLED_PEAKS = 3
# Labels of bars nearer than this would touch.
LABEL_GAP_DAYS = 3


def recent_chart(place: AreaReport) -> Figure:
    """Thirty days of rain against what was forecast the day before.

    The scale is a square root ruled at IMD's classes, so that a shower and a flood both show.
    """
    recent = place.recent
    figure = Figure("Rain observed and forecast over the last 30 days", 400, 140)
    dates = date_range(recent.first_date, recent.first_date + (RECENT_DAYS - 1) * DAY)
    peak_mm = _peak(recent.observed_mm, *recent.forecast_mm.values())
    axes = Axes(figure, recent.first_date, RECENT_DAYS, max(1.25 * peak_mm, 25), power=0.5)
    axes.shade_missing(date_range(recent.first_date, recent.due_date), recent.observed_mm)
    _draw_observed(axes, dates, recent.observed_mm)
    for kind, values_mm in recent.forecast_mm.items():
        dots = [
            line([(axes.x(day), axes.y(mm))])
            for day, mm in zip(dates, values_mm, strict=True)
            if mm is not None
        ]
        figure.draw("dot", dots)
        figure.draw("hole", dots if kind == Kind.HINDCAST else [])
    for day in dates[-3::-8]:
        axes.mark_date(day, formats.short_date(day))
    return figure


def season_chart(season: Season) -> Figure:
    period = season.period
    figure = Figure("The season's running total against normal and last year", 400, 177)
    dates = date_range(period.first_date, period.last_date)
    # The curve is the one that the departure compares with.
    scale = 1 + season.bias_percent / 100 if season.is_bias_allowed else 1
    curves = {
        "last-year": season.running_last_year_mm,
        "normal": tuple(mm and scale * mm for mm in season.running_normal_mm),
        "main": season.running_mm,
    }
    levels = round_levels(max(_peak(*curves.values()), 10))
    axes = Axes(figure, period.first_date, len(dates), levels[-1])
    axes.shade_missing(dates, season.running_mm)
    axes.rule(levels)
    for style, values_mm in curves.items():
        figure.draw(style, axes.curve(dates, values_mm))
    if (end_mm := season.running_mm[-1]) is not None:
        figure.draw("end", [line([(axes.x(season.to_date), axes.y(end_mm))])])
    _mark_months(axes, dates)
    return figure


def trend_chart(trend: Trend) -> Figure | None:
    """None until there are enough days for a first point."""
    if all(each is None for each in trend.rmse_mm[OFFICIAL]):
        return None
    figure = Figure("Rolling 30-day RMSE of the forecast and of climatology", 690, 130)
    dates = date_range(trend.first_date, trend.first_date + (TREND_DAYS - 1) * DAY)
    levels = round_levels(max(_peak(*trend.rmse_mm.values()), 1))
    axes = Axes(figure, trend.first_date, TREND_DAYS, levels[-1])
    days = list(zip(dates, trend.kinds, strict=True))
    figure.draw("hindcast", axes.bands(day for day, kind in days if kind == Kind.HINDCAST))
    axes.rule(levels)
    for style, model in (("normal", REFERENCE_MODEL), ("main", OFFICIAL)):
        # One kind at a time, so that no line joins hindcasts to issued forecasts.
        for kind in Kind:
            pairs = zip(trend.rmse_mm[model], trend.kinds, strict=True)
            figure.draw(style, axes.curve(dates, [mm if of == kind else None for mm, of in pairs]))
    _mark_months(axes, dates)
    return figure


def _draw_observed(axes: Axes, dates: Sequence[date], observed_mm: Amounts) -> None:
    figure = axes.figure
    # A lower line would lie so near the base that their labels touched.
    lowest_mm = max(RAINY_MM, axes.top_mm / 60)
    axes.rule(each.from_mm for each in INTENSITIES if lowest_mm <= each.from_mm < axes.top_mm)
    read = {day: mm for day, mm in zip(dates, observed_mm, strict=True) if mm is not None}
    figure.draw("bar", axes.bars(dates, observed_mm, width=0.7))
    labelled: list[date] = []
    for day in sorted(read, key=read.__getitem__, reverse=True)[:LABELLED_PEAKS]:
        is_apart = all(abs(day - other).days > LABEL_GAP_DAYS for other in labelled)
        if read[day] >= RAINY_MM and is_apart:
            labelled.append(day)
            figure.write(formats.rough_mm(read[day]), axes.x(day), axes.y(read[day]), style="above")


def _mark_months(axes: Axes, dates: Sequence[date]) -> None:
    for day in dates[:-2]:
        if day.day == 1:
            axes.mark_date(day, formats.short_date(day))


def _peak(*series_mm: Sequence[float | None]) -> float:
    return max((mm for values_mm in series_mm for mm in values_mm if mm is not None), default=0)
