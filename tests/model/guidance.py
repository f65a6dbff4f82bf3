"""Made-up guidance for cases, without runs or areas."""

import numpy as np

from forecaster.model.guided_inputs import NO_RUN, Guidance


def even_guidance(rain_mm_by_model, *, days_ahead=1.4):
    """Rain that is the same all around each place, so that smoothing leaves it alone."""
    rain_mm = np.array(list(rain_mm_by_model.values()), np.float32)
    days, run_at = (np.full(rain_mm.shape, each) for each in (days_ahead, NO_RUN))
    return Guidance(tuple(rain_mm_by_model), rain_mm, rain_mm, rain_mm, days, run_at)
