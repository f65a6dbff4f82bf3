"""Each page's links to the same area's page of the days before and after it.

A page needs no script, so the link to a new day is written into the day before when it appears.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from datetime import date
from pathlib import Path
from urllib.parse import quote

from forecaster.files import replacing
from forecaster.report import formats
from forecaster.report.documents.folders import day_folder
from forecaster.report.documents.marked_parts import replace_part


def with_day_links(html: str, reports: Path, name: str, day: date, days: Sequence[date]) -> str:
    """`days` are those published, in order."""
    links = [
        f'<a rel="{"prev" if other < day else "next"}" href="../{other}/{quote(name)}">'
        f"{'Previous' if other < day else 'Next'}: {formats.short_date(other)}</a>"
        for other in _either_side(day, days)
        if (day_folder(reports, other) / name).is_file()
    ]
    return replace_part(html, "days", " ".join(links))


def link_adjacent_days(reports: Path, day: date, days: Sequence[date]) -> None:
    for other in _either_side(day, days):
        for path in sorted(day_folder(reports, other).glob("*.html")):
            html = path.read_bytes().decode(errors="replace")
            linked = with_day_links(html, reports, path.name, other, days)
            if linked != html:
                with replacing(path) as partial:
                    partial.write_bytes(linked.encode())


def _either_side(day: date, days: Sequence[date]) -> list[date]:
    return [*days[: bisect_left(days, day)][-1:], *days[bisect_right(days, day) :][:1]]
