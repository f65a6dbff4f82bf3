"""The one stage that decides what to believe. It works on arrays, and knows nothing of the store.

The surest doubts come first, so that a reading which is plainly false supports no other.
"""

from collections.abc import Sequence

from forecaster.quality import contradictions, day_faults
from forecaster.quality.cross_check import CrossCheck
from forecaster.quality.extremes import doubt_extremes
from forecaster.quality.year_faults import YearFault, doubt_year


def judge(cross_check: CrossCheck, year_faults: Sequence[YearFault] = ()) -> None:
    """Run every check on every source, which records the doubts in its own readings."""
    sources = cross_check.sources
    for readings in sources:
        for fault in year_faults:
            if fault.source == readings.source:
                doubt_year(readings, fault)
    for step in (
        day_faults.doubt_faulty_days,
        day_faults.doubt_implausible_days,
        doubt_extremes,
        contradictions.doubt_zeros_or_rain,
        contradictions.doubt_denied_rain,
    ):
        for readings in sources:
            step(readings, cross_check)
    for readings in sources:
        if readings.is_table:
            contradictions.doubt_dry_districts(readings, cross_check)
    for readings in sources:
        if readings.is_gauges:
            contradictions.overrule_gauges(readings, cross_check)
