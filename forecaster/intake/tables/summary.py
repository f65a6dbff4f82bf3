"""What a user should know of a file that loaded."""

import textwrap
from collections import Counter
from collections.abc import Sequence

from forecaster.geography.atlas import Atlas
from forecaster.intake.tables.validate import Validated
from forecaster.quality.gauge_means import gauges_needed
from forecaster.rain.gauges import KnownSite, Site
from forecaster.rain.readings import Finding
from forecaster.words import counted, listed

MAX_GAUGES_NAMED = 8


def table_remarks(tables: Sequence[Validated], repeats: int) -> list[str]:
    """What was passed over, since it could have been readings, as of a gauge called Sum."""
    counts = {
        "missing cells": sum(table.missing.total() for table in tables),
        "rows of other states left out": sum(table.foreign_rows for table in tables),
        "repeats counted once": repeats,
    }
    headers = [each.table.header for each in tables]
    passed_over = {
        "columns not read": [each.headings[at] for each in headers for at in each.other_columns],
        "rows taken for totals": [label for each in tables for label in each.table.total_labels],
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


def findings_in(tables: Sequence[Validated], sites: Sequence[Site]) -> list[Finding]:
    findings = [
        Finding(
            "misplaced gauge",
            f"{site.name or site.code} is said to be in {site.district}, but its coordinates, "
            f"{site.latitude:g} N {site.longitude:g} E, lie outside it",
        )
        for site in sites
        if site.is_misplaced
    ]
    if count := sum(table.wet_fillers for table in tables):
        detail = f"{count:,} amounts stand on days that their month lacks, and are not readings"
        findings.append(Finding("no such day", f"{detail}; check the year"))
    blanks = sum(n for each in tables for text, n in each.missing.items() if not text.strip("- "))
    if blanks and not any((table.accepted["rain_mm"] == 0).any() for table in tables):
        detail = (
            f"it has {counted(blanks, 'cell')} with a dash or nothing, and not one zero. Those "
            "count as missing, not dry; where no rain fell, write 0 or NIL and import it again"
        )
        findings.append(Finding("no zeros", detail))
    return findings
