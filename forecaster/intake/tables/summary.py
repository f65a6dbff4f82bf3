"""What a user should know of a file that loaded."""

import textwrap
from collections import Counter
from collections.abc import Sequence

import pandas as pd

from forecaster.geography.atlas import Atlas
from forecaster.intake.tables.reshape import LongTable
from forecaster.intake.tables.validate import IMPOSSIBLE_DAY_MM
from forecaster.quality.gauge_means import gauges_needed
from forecaster.rain.gauges import KnownSite, Site
from forecaster.rain.readings import Finding
from forecaster.words import counted, listed

MAX_GAUGES_NAMED = 8


def table_remarks(
    tables: Sequence[LongTable], kept: pd.DataFrame, taken: pd.DataFrame
) -> list[str]:
    """What was passed over, since it could have been readings, as of a gauge called Sum."""
    foreign = taken[(taken["reason"] == "other state") & taken["rain_mm"].notna()]
    counts = {
        "missing cells": (taken["reason"] == "missing").sum() + kept["rain_mm"].isna().sum(),
        "rows of other states left out": len(foreign.drop_duplicates(["sheet", "row_number"])),
        "repeats counted once": (taken["reason"] == "repeat").sum(),
    }
    passed_over = {
        "columns not read": [
            name for each in tables for name in each.header.other_headings.values()
        ],
        "rows taken for totals": [label for each in tables for label in each.total_labels],
    }
    return [f"{what}: {count:,}" for what, count in counts.items() if count] + [
        f"{what}: {textwrap.shorten(', '.join(dict.fromkeys(filter(None, names))), 80)}"
        for what, names in passed_over.items()
        if any(names)
    ]


def gauge_remarks(sites: Sequence[Site], known: Sequence[KnownSite], atlas: Atlas) -> list[str]:
    """New gauges, which may be old ones respelt, and the districts that still have too few."""
    stored = {each.site.gauge_id: each.site for each in known if not each.is_withdrawn}
    read = {site.gauge_id: site for site in sites}
    new = [f"{s.name or s.code} ({s.district})" for key, s in read.items() if key not in stored]
    remarks = [f"new gauges: {listed(new, at_most=MAX_GAUGES_NAMED)}"] if new and stored else []
    counts = Counter(site.district for site in (stored | read).values())
    needed = dict(zip(atlas.districts.names, gauges_needed(atlas.districts), strict=True))
    districts = sorted({site.district for site in sites} & set(needed))
    for lacking, purpose in ((1, "outrank IMD"), (2, "give a figure")):
        if names := [name for name in districts if needed[name] - counts[name] == lacking]:
            remarks.append(f"too few gauges to {purpose}: {', '.join(names)}")
    return remarks


def findings_in(sites: Sequence[Site], kept: pd.DataFrame, taken: pd.DataFrame) -> list[Finding]:
    findings = [
        Finding(
            "misplaced gauge",
            f"{site.name or site.code} is said to be in {site.district}, but its coordinates, "
            f"{site.latitude:g} N {site.longitude:g} E, lie outside it",
        )
        for site in sites
        if site.is_misplaced
    ]
    fillers_mm = taken.loc[taken["reason"] == "no such day", "rain_mm"]
    if count := fillers_mm.between(0, IMPOSSIBLE_DAY_MM, "neither").sum():
        detail = f"{count:,} amounts stand on days that their month lacks, and are not readings"
        findings.append(Finding("no such day", f"{detail}; check the year"))
    missing = taken.loc[taken["reason"] == "missing", "value"]
    blanks = sum(count for text, count in Counter(missing).items() if not text.strip("- "))
    if blanks and not (kept["rain_mm"] == 0).any():
        detail = (
            f"it has {counted(blanks, 'cell')} with a dash or nothing, and not one zero. Those "
            "count as missing, not dry; where no rain fell, write 0 or NIL and import it again"
        )
        findings.append(Finding("no zeros", detail))
    return findings
