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
from forecaster.intake.tables.headings import (
    is_summary,
    names_long_period,
    names_other_than_rain,
    plain_words,
)
from forecaster.intake.tables.reshape import LongTable
from forecaster.intake.tables.totals import UNLESS_DAILY, names_span
from forecaster.intake.tables.values import unit_in, without_unit
from forecaster.rain.table_options import Role, TableOptions

_NOT_MEASURED = re.compile(
    r"\b(model(led|ed)?(?! town)|(?<!and )forecasts?|predict\w+|simulat\w+|reanalysis|era 5"
    r"|satellite|imerg|gpm|trmm|chirps|gfs|wrf|interpolated|estimate[ds]?|expected|anomal\w+)\b"
    r"|पूर्वानुमान|अनुमानित"
)
_FAULTY = re.compile(
    r"\b(not (work|function|read|receiv|record|report|observ|measur|avail)\w*|non function\w*"
    r"|out of (order|service)|no (data|reading|report)|faulty?|defective|broken|damaged|choked"
    r"|blocked|leak\w*|overflow\w*|stolen|repair|maintenance|offline|suspect|doubtful|invalid"
    r"|absent|missing)\b|खराब|ख़राब|बंद( |$)|अप्राप्त"
)
_TOTAL = re.compile(r"\b(a?c?cumm?(ulat\w+)?|progressive|ipc|gpc|[2-9] days)\b|संचयी")
_OTHER_UNIT = re.compile(r"\b(m|met(re|er)s|ft|feet|cents|points|hundredths|tenths|x \d+)$|dths of")
_OTHER_HOURS = re.compile(r"\b(?!(1|24|30|0?8[03]0|00) )\d+ (h|hrs?|hours?|hourly)\b")
_QUALIFIER = re.compile(
    r"\b(remarks?|notes?|comments?|flags?|qc|qa|[qm]flag|quality|status|valid\w*|(data)?type|kind"
    r"|description|parameter|variable|element|measure|statistic|condition|(time)?zone|tz|scale"
    r"|sensor|factor|multiplier)\b|टिप्पणी|विवरण|स्थिति|प्रकार"
)
_EQUIPMENT = "(station|gauge|site) type|type of (station|(rain ?)?gauge)"
_PERIOD = re.compile(
    r"(accumulation |reporting |time )?(period|duration|interval|frequency|step)( \w+)?"
    r"|(no of |number of )?(days|hours)|(date )?(from|start|to|end)( date)?|अवधि"
)
_HARMLESS = re.compile(
    r"ok(ay)?|good|fine|valid(ated)?|verified|checked|approved|confirmed|correct(ed)?|revised|final"
    r"|provisional|raw|pass(ed)?|yes|y|true|0|working|functional|active|operational|normal|received"
    r"|reported|observed|recorded|measured|actual|daily|hourly|day|24|h|hrs?|hours?|ist|asia|kolkata"
    r"|manual|auto(matic)?|telemetr\w+|standard|ordinary|self|recording|srg|org|srrg|arg|aws|mps|mpm"
    r"|insat|gprs|gauge|raingauge|station|district|state|tehsil|dam|imd|wrd|revenue|data|reading"
    r"|rain(fall|y|ed)?|rf|prcp|precip\w*|mm|na|nan|null|none|nil|dry|wet|trace|very|extremely|rather|light"
    r"|moderate|heavy|drizzl\w+|showers?|thunder\w*|storm|hail\w*|lightning|cloud\w*|clear|sunny"
    r"|overcast|wind\w*|fog\w*|flood\w*|night|overnight|morning|evening|afternoon|continuous"
    r"|at|in|the|with|and|of|by|ठीक|सही|सामान्य|वर्षा|बारिश|हल्की|मध्यम|भारी|अति|बूंदाबांदी|शून्य|दैनिक"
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
    if _OTHER_UNIT.search(plain_words(without_unit(heading))):
        raise ForecasterError(f"its column {heading!r} is not in mm, cm or inches. Convert it.")
    if heading.upper() == "PRCP" and not options.unit:
        raise ForecasterError("NOAA gives PRCP in inches, tenths or mm. Say which with --unit.")
    bracketed = " ".join(re.findall(r"[(\[](.*?)[)\]]", without_unit(heading)))
    is_plain = re.search("24 ?[hघ]|0?8[.:]?30", bracketed) or _is_harmless(bracketed)
    is_span = names_span(re.sub("(?i)total|कुल", "", heading))
    is_other = is_span or _OTHER_HOURS.search(plain_words(heading)) or "/h" in heading
    if (names_other_than_rain(heading) or is_other or not is_plain) and not options.interval:
        raise ForecasterError(f"its column {heading!r} may not hold a day's rain. {UNLESS_DAILY}.")


def doubts(table: LongTable, options: TableOptions) -> Iterator[Texts]:
    """For each column or note that bears on the amounts: why each row is in doubt, or ""."""
    header, ignored = table.header, set(map(name_key, options.ignore))
    for column in header.other_columns:
        heading = header.headings[column]
        words = plain_words(heading)
        is_period = header.layout == Layout.READING_ROWS and bool(_PERIOD.fullmatch(words))
        qualifies = is_period or bool(_QUALIFIER.search(re.sub(_EQUIPMENT, "", words)))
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
    words, says = (
        plain_words(text),
        f"{f'the column {heading!r}' if heading else 'a cell'} says {text!r}",
    )
    if _FAULTY.search(words):
        return f"{says}, so the amount is taken as missing"
    if _NOT_MEASURED.search(words):
        return f"{says}, so the amount was not measured"
    if _TOTAL.search(words) or (qualifies and names_long_period(text)):
        return f"{says}, so the amount is a total and not one day's rain"
    is_one_step = re.fullmatch("1( 0| d| day| h| hr| hour)?", words)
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
    words = re.sub("^n a$|no rain|(?<=ed )by .*|^d$", "nil", plain_words(text)).split()
    return all(map(_HARMLESS.fullmatch, words)) if words else not text.strip("-. ")
