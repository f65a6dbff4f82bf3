"""The one stage that decides what to believe. It works on arrays, and knows nothing of the store.

The surest doubts come first, so that a reading which is plainly false supports no other.
"""

from collections.abc import Sequence

from forecaster.quality import contradictions, day_faults
from forecaster.quality.extremes import doubt_extremes
from forecaster.quality.points import Kind
from forecaster.quality.witnesses import Witnesses
from forecaster.quality.year_faults import YearFault, doubt_year


def judge(witnesses: Witnesses, year_faults: Sequence[YearFault] = ()) -> None:
    """Raise every doubt about the witnesses' accounts."""
    accounts = witnesses.accounts
    for account in accounts:
        for fault in year_faults:
            if fault.source == account.source:
                doubt_year(account, fault)
    for step in (
        day_faults.doubt_faulty_days,
        day_faults.doubt_implausible_days,
        doubt_extremes,
        contradictions.doubt_zeros_or_rain,
        contradictions.doubt_denied_rain,
    ):
        for account in accounts:
            step(account, witnesses)
    for account in accounts:
        if Kind.GAUGES not in account.layers and not account.cell_layers:
            contradictions.doubt_dry_districts(account, witnesses)
    for account in accounts:
        if Kind.GAUGES in account.layers:
            contradictions.overrule_gauges(account, witnesses)
