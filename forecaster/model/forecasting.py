"""Forecasts from any model, in one shape."""

from collections.abc import Sequence
from datetime import date

import numpy as np
import pandas as pd

from forecaster.model import headlines
from forecaster.model.catalogue import Model, raw_model
from forecaster.model.climatology import bias_correction, usual_rain
from forecaster.model.distribution import QUANTILES, spread_figures
from forecaster.model.features import WINDOW_DAYS
from forecaster.model.guided_inputs import NO_RUN, area_guidance
from forecaster.model.known_readings import NO_READING, known_on
from forecaster.model.predictors import Cases
from forecaster.rain.calendar import year_of
from forecaster.rain.classes import EVENT_MM, INTENSITIES
from forecaster.rain.days import LEAD_DAYS, MAX_DELAY_DAYS
from forecaster.rain.guidance import GuidanceRun
from forecaster.rain.history import History

HISTORY_DAYS = WINDOW_DAYS + MAX_DELAY_DAYS


def forecast(
    models: Sequence[Model],
    history: History,
    issue_dates: Sequence[date],
    *,
    delay_days: int,
    is_live: bool = False,
    runs: Sequence[GuidanceRun] = (),
) -> pd.DataFrame:
    """A row for each model, issue date, place and lead, from what was known at that delay.

    Figures that a model does not give are NaN. Where a place's newest reading is over three
    days old, every rain-only model but `zero` gives the climatological forecast. Each weather
    model among `runs` also gets rows of its raw rain, wherever it had a run that was known.
    """
    cases = cases_of(
        models[0], history, issue_dates, delay_days=delay_days, is_live=is_live, runs=runs
    )
    models = [*models, *map(raw_model, cases.guidance.models)]
    first_date = np.datetime64(history.first_date, "s")
    day = np.timedelta64(1, "D")
    is_read = cases.newest_day != NO_READING
    labels = {
        "area_set": pd.Categorical([each.area.area_set for each in history.places])[cases.place],
        "area": pd.Categorical([each.area.name for each in history.places])[cases.place],
        "place": pd.Categorical([each.name for each in history.places])[cases.place],
        "issue_date": first_date + cases.issue_day * day,
        "lead_days": cases.lead_days,
        "target_date": cases.target_date.astype("datetime64[s]"),
        "newest_reading_date": np.where(
            is_read, first_date + cases.newest_day * day, np.datetime64("NaT")
        ),
    }
    tables = [pd.DataFrame(labels | _columns(model, cases), copy=False) for model in models]
    if runs:
        tables = [table.dropna(subset="forecast_mm") for table in tables]
    which = np.repeat(np.arange(len(models)), [len(table) for table in tables])
    return pd.concat(tables, ignore_index=True).assign(
        model=pd.Categorical([model.name for model in models])[which],
        model_version=pd.Categorical([model.version for model in models])[which],
    )


def cases_of(
    model: Model,
    history: History,
    issue_dates: Sequence[date],
    *,
    delay_days: int,
    is_live: bool = False,
    runs: Sequence[GuidanceRun] = (),
) -> Cases:
    issue_days = np.array([(each - history.first_date).days for each in issue_dates], np.intp)
    known = known_on(history, issue_days, delay_days=delay_days, is_live=is_live)
    issue, place, lead = np.indices((len(issue_days), len(history.places), len(LEAD_DAYS))).reshape(
        3, -1
    )
    newest_day = known.newest_day[issue, place]
    newest_day[issue_days[issue] - newest_day >= HISTORY_DAYS] = NO_READING
    # With no reading to go by, expect a live one, and those are never coarse.
    is_coarse = np.pad(history.is_coarse, ((0, 1), (0, 0)))[newest_day, place]
    return Cases(
        history,
        known.morning,
        usual_rain(history, model.gauge_climatology),
        place,
        issue_days[issue],
        np.array(LEAD_DAYS)[lead],
        newest_day,
        is_coarse,
        correction=np.where(is_coarse, 1, bias_correction(history.place_areas)[place]),
        guidance=area_guidance(runs, history.place_areas, issue_dates, is_live=is_live),
    )


def _columns(model: Model, cases: Cases) -> dict[str, object]:
    prediction = cases.prediction_of(model.predict)
    figures = {"forecast_mm": prediction.forecast_mm}
    if prediction.chances is None:
        figures |= dict.fromkeys(
            [*QUANTILES, *EVENT_MM, "p_local_heavy"], np.full(len(cases.place), np.nan)
        )
    else:
        figures |= spread_figures(prediction.chances, prediction.scale)
        own_cells = cases.history.place_areas.own_cells.sum(axis=0)[cases.place]
        local = headlines.local_heavy_chances(prediction.chances, prediction.scale, own_cells)
        figures["p_local_heavy"] = np.maximum(local, figures["p_heavy"])
    figures = {
        name: values.round(2 if name.endswith("_mm") else 3) for name, values in figures.items()
    }
    typical_mm = figures["forecast_mm" if prediction.chances is None else "median_mm"]
    headline = headlines.headline_classes(
        figures, typical_mm, cases.lead_days, prediction.is_climatological
    )
    labels = pd.Index([each.label for each in INTENSITIES])
    return {
        "is_climatological": prediction.is_climatological,
        "in_training": np.isin(year_of(cases.target_date), list(model.seen_years))
        | prediction.was_fitted,
        "guidance_run_at": np.full(len(typical_mm), NO_RUN)
        if prediction.run_at is None
        else prediction.run_at,
        **figures,
        "p_wet_three_days": headlines.wet_three_days_chances(figures).round(3),
        "intensity": pd.Categorical.from_codes(headlines.class_numbers(typical_mm), labels),
        "headline_class": pd.Categorical.from_codes(headline, labels),
    }
