"""Whether a table's amounts are each one day's measured rain, to judge by all that is beside them.

What could change their meaning is understood, or else named to the user.
"""

import re
from collections.abc import Iterator, Sequence
from functools import partial

from forecaster.errors import ForecasterError
from forecaster.geography.areas import name_key
from forecaster.intake.tables.cells import Texts
from forecaster.intake.tables.headers import Layout
from forecaster.intake.tables.reshape import LongTable
from forecaster.intake.tables.totals import UNLESS_DAILY, names_span
from forecaster.intake.tables.values import unit_in, without_unit
from forecaster.intake.tables.vocabulary import mentions, plain_words, says_only, without
from forecaster.rain.table_options import Role, TableOptions


def refuse_unfit_headings(table: LongTable, options: TableOptions) -> None:
    """No option turns a forecast, a normal or an unknown unit into a reading."""
    header = table.header
    if noaa := next((h for h in header.headings if h.upper() == "PRCP_ATTRIBUTES"), None):
        raise ForecasterError(
            f"its column {noaa!r} marks it as NOAA's GSOD or GHCN, whose amounts are in inches or "
            "tenths, with flags, fillers and days of their own. Import a table of the sound "
            "readings in mm instead."
        )
    for line in (*header.rain_headings, *table.titles):
        words = plain_words(line)
        is_normal = re.search(r"\bnormals?\b", words) and not re.search("actual|and|with", words)
        is_normal = is_normal and not any("normal" in each.lower() for each in header.headings)
        if mentions(line, "not_measured") or (is_normal and "rain" in words):
            raise ForecasterError(
                f"{line[:80]!r} says that its amounts were not measured, and only readings can be "
                "used. If they were measured, take those words out."
            )
    if header.layout == Layout.READING_ROWS:
        _refuse_unfit_column(header.rain_headings, options)


def _refuse_unfit_column(headings: Sequence[str], options: TableOptions) -> None:
    heading, *rivals = headings
    if heading in rivals:
        raise ForecasterError(
            f"it has several columns headed {heading!r}. If they are tables side by side, put one "
            "under the other; if not, give each its own heading."
        )
    if rivals:
        raise ForecasterError(
            f"it has several columns of rain: {', '.join(map(repr, headings))}. Name the one that "
            "holds one day's rain at one place with --column rain=HEADING."
        )
    if mentions(without_unit(heading), "other_unit"):
        raise ForecasterError(f"its column {heading!r} is not in mm, cm or inches. Convert it.")
    if heading.upper() == "PRCP" and not options.unit:
        raise ForecasterError("NOAA gives PRCP in inches, tenths or mm. Say which with --unit.")
    bracketed = " ".join(re.findall(r"[(\[](.*?)[)\]]", without_unit(heading)))
    is_plain = re.search("24 ?[hघ]|0?8[.:]?30", bracketed) or _is_harmless(bracketed)
    is_span = names_span(re.sub("(?i)total|कुल", "", heading))
    is_other = mentions(heading, "not_rain", "long_period", "other_hours") or "/h" in heading
    if (is_span or is_other or not is_plain) and not options.interval:
        raise ForecasterError(f"its column {heading!r} may not hold a day's rain. {UNLESS_DAILY}.")


def doubts(table: LongTable, options: TableOptions) -> Iterator[Texts]:
    """For each column or note that bears on the amounts: why each row is in doubt, or ""."""
    header, ignored = table.header, set(map(name_key, options.ignore))
    for column, heading in header.other_headings.items():
        is_period = header.layout == Layout.READING_ROWS and says_only(heading, "period")
        qualifies = is_period or mentions(without(heading, "equipment"), "qualifier")
        # Among other measurements, "missing" speaks of that column alone.
        if qualifies or not mentions(heading, "not_rain", "long_period", "summary"):
            is_strict = qualifies and name_key(heading) not in ignored
            yield table.parse(column, partial(_doubt, heading, qualifies, is_strict), object)
    if Role.UNIT in table.texts:
        yield table.parse(Role.UNIT, _doubt_unit, object)
    for note in (*table.titles, *table.notes):
        if Role.GAUGE in table.texts and mentions(note, "faulty", "not_measured"):
            yield table.parse(Role.GAUGE, partial(_doubt_named, note), object)


def _doubt(heading: str, qualifies: bool, is_strict: bool, text: str) -> str:
    if not qualifies and text[:1].isdigit() and text[-1:].isdigit():
        return ""
    says = f"the column {heading!r} says {text!r}" if heading else f"a cell says {text!r}"
    if mentions(text, "faulty"):
        return f"{says}, so the amount is taken as missing"
    if mentions(text, "not_measured"):
        return f"{says}, so the amount was not measured"
    if mentions(text, "total") or (qualifies and mentions(text, "long_period")):
        return f"{says}, so the amount is a total and not one day's rain"
    is_one_step = says_only(text, "one_step") and mentions(heading, "period")
    if not is_strict or is_one_step or _is_harmless(text):
        return ""
    return (
        f"{says}, which is not understood; only if it does not bear on the amount, give "
        f"--ignore {heading!r}"
    )


def _doubt_unit(text: str) -> str:
    is_known = not plain_words(text) or (unit_in(text) and without_unit(text) in {"", "/day"})
    return "" if is_known else f"the unit {text!r} is not mm, cm or inches"


def _doubt_named(note: str, gauge: str) -> str:
    name = plain_words(gauge)
    is_named = len(name) > 2 and gauge != note and f" {name} " in f" {plain_words(note)} "
    return f"a note says {note[:80]!r}; blank the cells that it means, and delete it" * is_named


def _is_harmless(text: str) -> bool:
    return not without(text, "harmless") if plain_words(text) else not text.strip("-. ")
