"""Whether a table's amounts are each one day's measured rain, to judge by all that is beside them.

What could change their meaning is understood, or else named to the user.
"""

import re
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from forecaster.errors import ForecasterError
from forecaster.geography.areas import name_key
from forecaster.intake.tables.cells import Texts
from forecaster.intake.tables.dates import MONTHS
from forecaster.intake.tables.headers import Indices, Layout
from forecaster.intake.tables.headings import (
    is_summary,
    names_long_period,
    names_one_day,
    names_other_than_rain,
    plain_words,
)
from forecaster.intake.tables.reshape import LongTable, Mask
from forecaster.intake.tables.titles import is_one_rain_day
from forecaster.intake.tables.values import unit_in, without_unit
from forecaster.rain.calendar import Dates
from forecaster.rain.table_options import Role, TableOptions

# Daily rain falls from one day to the next about as often as it rises; a running total, by a slip.
RISES_PER_SLIP = 10
RISES_PER_SLIP_IF_TITLED = 4
# Steps without a fall that mark a running total, in a table of such series and among daily ones.
TELLING_STEPS = 5
TELLING_STEPS_ALONE = 12
# Without a title to say so, it takes this many evenly spaced dates to make a series of totals.
SERIES_DATES = 3
HEAVY_MM = 64.5

_UNLESS_DAILY = "Only if each amount is one day's measured rain, give --interval daily"
_NOT_MEASURED = re.compile(
    r"\b(model(led|ed)?(?! town)|forecasts?|predict\w+|simulat\w+|reanalysis|era 5|satellite|imerg"
    r"|gpm|trmm|chirps|gfs|wrf|interpolated|estimate[ds]?|expected|anomal\w+)\b|पूर्वानुमान|अनुमानित"
)
_FAULTY = re.compile(
    r"\b(not (work|function|read|receiv|record|report|observ|measur|avail)\w*|non function\w*"
    r"|out of (order|service)|no (data|reading|report)|faulty?|defective|broken|damaged|choked"
    r"|blocked|leak\w*|overflow\w*|stolen|repair|maintenance|offline|suspect|doubtful|invalid"
    r"|absent|missing)\b|खराब|ख़राब|बंद( |$)|अप्राप्त"
)
_TOTAL = re.compile(r"\b(a?c?cumm?(ulat\w+)?|progressive|ipc|gpc|[2-9] days)\b|संचयी")
_QUALIFIER = re.compile(
    r"\b(remarks?|notes?|comments?|flags?|qc|qa|[qm]flag|quality|status|valid\w*|(data)?type|kind"
    r"|description|parameter|variable|element|measure|statistic|condition|(time)?zone|tz|scale"
    r"|factor|multiplier)\b|टिप्पणी|विवरण|स्थिति|प्रकार"
)
_PERIOD = re.compile(
    r"(accumulation |reporting |time )?(period|duration|interval|frequency|step)( \w+)?"
    r"|(no of |number of )?(days|hours)|(date )?(from|start)( date)?|अवधि"
)
_HARMLESS = re.compile(
    r"ok(ay)?|good|fine|valid(ated)?|verified|checked|approved|confirmed|correct(ed)?|revised|final"
    r"|provisional|raw|pass(ed)?|yes|y|true|0|working|functional|active|operational|normal|received"
    r"|reported|observed|recorded|measured|actual|daily|hourly|24|h|hrs?|hours?|ist|asia|kolkata"
    r"|manual|auto(matic)?|telemetr\w+|standard|ordinary|self|recording|srg|org|srrg|arg|aws|mps|mpm"
    r"|insat|gprs|gauge|raingauge|station|district|state|tehsil|dam|imd|wrd|revenue|data|reading"
    r"|rain(fall|y|ed)?|rf|prcp|precip\w*|mm|na|nan|null|none|nil|dry|wet|trace|very|extremely|rather|light"
    r"|moderate|heavy|drizzl\w+|showers?|thunder\w*|storm|hail\w*|lightning|cloud\w*|clear|sunny"
    r"|overcast|wind\w*|fog\w*|flood\w*|night|overnight|morning|evening|afternoon|continuous"
    r"|at|in|the|with|and|of|by|ठीक|सही|सामान्य|वर्षा|बारिश|हल्की|मध्यम|भारी|अति|बूंदाबांदी|शून्य|दैनिक"
)
_REPORT_NAME = re.compile(
    r"week\w*|fortnight\w*|month\w*|annual|year\w*|season\b|\w+ days|मासिक|साप्ताहिक|वार्षिक"
)
_MONTH = "|".join(MONTHS)
_SPAN = re.compile(
    rf"(\d|\b(st|nd|rd|th|{_MONTH})) (to|से) (\d|{_MONTH})|\b(between|total)\b|कुल"
    rf"|\b\d\d? \d\d? ({_MONTH})\b|\d ({_MONTH})( \d{{4}})? \d\d? ({_MONTH})\b"
    r"|(\d\d? \d\d? \d\d(\d\d)?) \d\d? \d\d? \d\d|monsoon( \w+){0,3} as o[nf]"
    rf"|rain\w* (during|for|in) ({_MONTH})( \d{{4}})?$"
)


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
        if _NOT_MEASURED.search(words) or (is_normal and "rain" in words):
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
    if re.search(r"(?i)[(\[_ ](m|met(re|er)s|ft|feet|cents|points)[)\]]?$", without_unit(heading)):
        raise ForecasterError(f"its column {heading!r} is not in mm, cm or inches. Convert it.")
    if heading.upper() == "PRCP" and not options.unit:
        raise ForecasterError("NOAA gives PRCP in inches, tenths or mm. Say which with --unit.")
    bracketed = " ".join(re.findall(r"[(\[](.*?)[)\]]", without_unit(heading)))
    is_plain = (
        names_one_day(bracketed) or re.search("0?8[.:]?30", bracketed) or _is_harmless(bracketed)
    )
    if (names_other_than_rain(heading) or not is_plain or "/h" in heading) and not options.interval:
        raise ForecasterError(f"its column {heading!r} may not hold a day's rain. {_UNLESS_DAILY}.")


def doubts(table: LongTable, options: TableOptions) -> Iterator[Texts]:
    """For each column or note that bears on the amounts: why each row is in doubt, or ""."""
    header, ignored = table.header, set(map(name_key, options.ignore))
    for column in header.other_columns:
        heading = header.headings[column]
        words = plain_words(heading)
        is_period = header.layout == Layout.READING_ROWS and bool(_PERIOD.fullmatch(words))
        qualifies = is_period or bool(_QUALIFIER.search(words))
        # Among other measurements, "missing" speaks of that column alone.
        if qualifies or not (names_other_than_rain(heading) or is_summary(heading)):
            is_strict = qualifies and name_key(heading) not in ignored
            yield table.parse(column, partial(_doubt, heading, qualifies, is_strict), object)
    if Role.UNIT in table.texts:
        yield table.parse(Role.UNIT, _doubt_unit, object)
    for note in (*table.titles, *table.notes):
        words = plain_words(note)
        if Role.GAUGE in table.texts and (_FAULTY.search(words) or _NOT_MEASURED.search(words)):
            yield table.parse(Role.GAUGE, partial(_doubt_named, note), object)


def _doubt(heading: str, qualifies: bool, is_strict: bool, text: str) -> str:
    if not qualifies and text[:1].isdigit() and text[-1:].isdigit():
        return ""
    words, says = plain_words(text), f"the column {heading or 'without a heading'!r} says {text!r}"
    if _FAULTY.search(words):
        return f"{says}, so the amount is taken as missing"
    if _NOT_MEASURED.search(words):
        return f"{says}, so the amount was not measured"
    if _TOTAL.search(words) or (qualifies and names_long_period(text)):
        return f"{says}, so the amount is a total and not one day's rain"
    is_one_step = re.fullmatch("1( 0| d| day| h| hr| hour)?|day", words)
    if not is_strict or _is_harmless(text) or (is_one_step and _PERIOD.match(plain_words(heading))):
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
    words = re.sub("^n a$|no rain", "nil", plain_words(text)).split()
    return all(map(_HARMLESS.fullmatch, words)) if words else not text.strip("-. ")


def count_steps(place: Indices, at: Dates, rain_mm: NDArray[np.float64]) -> pd.DataFrame:
    """By place: how often its amounts rise, fall and stay level above zero, and their range."""
    is_read = np.isfinite(rain_mm) & ~np.isnat(at)
    order = np.flatnonzero(is_read)[np.lexsort((at[is_read].view(np.int64), place[is_read]))]
    place, at, rain_mm = place[order], at[order], rain_mm[order]
    change = np.diff(rain_mm, prepend=np.nan)
    change[1:][(place[1:] != place[:-1]) | (at[1:] == at[:-1])] = np.nan
    steps = {"rises": change > 0, "falls": change < 0, "level": (change == 0) & (rain_mm > 0)}
    amounts = pd.Series(rain_mm).groupby(place)
    return pd.DataFrame(steps).groupby(place).sum().assign(least=amounts.min(), most=amounts.max())


def running_totals(steps: pd.DataFrame, *, is_hourly: bool) -> Indices:
    """The places whose amounts only ever rise, for longer than a gathering storm's do."""
    # Tipping buckets often repeat an amount from hour to hour, but a day's rain seldom does.
    telling = steps["rises"] + steps["level"] * (1 if is_hourly else 2)
    is_rising = (steps["rises"] >= 2) & (RISES_PER_SLIP * steps["falls"] <= steps["rises"])
    all_rise = RISES_PER_SLIP * steps["falls"].sum() <= steps["rises"].sum()
    # In mid-season a few days tell, as each adds little to a large sum.
    is_large = (steps["least"] >= HEAVY_MM) & (steps["most"] < 1.5 * steps["least"])
    all_large = len(steps) > 1 and is_large.all() and (telling >= 2).all() and steps["rises"].any()
    if all_rise and not is_hourly and (all_large or telling[is_rising].mean() >= TELLING_STEPS):
        return steps.index.to_numpy()
    return steps.index[is_rising & (telling >= TELLING_STEPS_ALONE)].to_numpy()


def rising_totals_detail() -> str:
    return f"the amounts only ever rise, so they are running totals. {_UNLESS_DAILY}"


def refuse_totals(table: LongTable, rain_dates: Dates, steps: pd.DataFrame) -> None:
    """By its titles or the spacing of its dates, unless its heading says that it is daily."""
    header = table.header
    if any(map(names_one_day, header.rain_headings)):
        return
    days = pd.unique(rain_dates[~np.isnat(rain_dates)])
    lines = [
        line
        for line in (*table.titles, *(note for note in table.notes if " " in note))
        if not (names_one_day(line) or is_one_rain_day(line))
    ]
    is_register = header.layout in {Layout.MONTH_ROWS, Layout.MONTH_COLUMNS}
    if not is_register and (period := _period_between(np.sort(days), " ".join(lines).lower())):
        raise _totals_error("dates", period)
    others = [header.headings[column] for column in header.other_columns]
    has_total_column = any(
        (is_summary(each) or names_long_period(each)) and not re.search("(?i)normal|last|dep", each)
        for each in others
    )
    may_be_running = RISES_PER_SLIP_IF_TITLED * steps["falls"].sum() <= steps["rises"].sum()
    if has_total_column or not may_be_running or not steps["most"].any():
        return
    for line in lines:
        # Over several days, "weekly" or a span of dates is only the name of the report.
        words = re.sub(r"\byear\b|वर्ष ", "", plain_words(line))
        is_span = len(days) < 2 and (names_long_period(words) or _SPAN.search(words))
        if is_span or names_long_period(_REPORT_NAME.sub("", words)):
            raise _totals_error(f"line {line[:80]!r}", "running")


def _totals_error(evidence: str, kind: str) -> ForecasterError:
    return ForecasterError(
        f"to judge by its {evidence}, it holds {kind} totals, which cannot be used. Import each "
        f"day's own rain instead. {_UNLESS_DAILY}."
    )


def _period_between(days: Dates, title: str) -> str | None:
    """Weekly or monthly, if the dates are spaced as such totals are."""
    gaps, is_series = np.diff(days).astype(int), len(days) >= SERIES_DATES
    is_weekly = re.search("week|साप्ताहिक", title) or (is_series and gaps.min() == 7)
    if len(days) and is_weekly and (gaps % 7 == 0).all():
        return "weekly"
    # A month's total is dated by its first day, its last, or its middle.
    is_on_edge: Mask = (days - 1).astype("datetime64[M]") != (days + 1).astype("datetime64[M]")
    is_middle = np.isin((days - days.astype("datetime64[M]")).astype(int) + 1, (14, 15, 16))
    is_monthly = is_series and gaps.min() <= 31 and (is_on_edge | is_middle).all()
    is_monthly |= bool(re.search("monthly|month.?wise|मासिक|माहवार", title)) and is_on_edge.all()
    return "monthly" if len(days) and is_monthly and (gaps >= 28).all() else None
