"""What a column's heading says that it holds."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache

from forecaster.geography.areas import name_key
from forecaster.intake.tables.values import unit_in, without_unit
from forecaster.rain.table_options import Role

_STATION = (
    "(rain(fall)?|rg|weather|met|वर्षा)?(gauge|gage|guage|मापी|मापक)?"
    "(station|stn|gauge|gage|guage|site|location|cent(re|er)|observatory"
    "|स्टेशन|केंद्र|केन्द्र|मापी|गेज|स्थान|स्थल)s?"
)
# Whole headings, less their spaces and idle words. Where several fit, the earlier wins.
_PATTERNS = {
    Role.STATE: ("state(ut)?|राज्य", "(met)?subdiv(ision)?"),
    Role.DISTRICT: ("districts?|distt?|zil+a|jil+a|ज़?िल[ाे]",),
    Role.GAUGE: (
        _STATION,
        "place|name|नाम",
        "village|town|city|गांव|ग्राम",
        "tehsil|block|तहसील|उपखं?ड|उपखण्ड",
    ),
    Role.CODE: (f"({_STATION})(id|code|index|कोड)|code|कोड", f"({_STATION})?(id|no|number|index)"),
    Role.LATITUDE: ("lat(itude)?(deg(rees)?|dd)?n?|अक्षांश",),
    Role.LONGITUDE: ("(lon|lng|long(itude)?)(deg(rees)?|dd)?e?|देशांतर|देशान्तर",),
    Role.DATE: (
        "(rain(fall)?|obs|observ(ation|ed)|reading|record(ed)?|data|measurement)?"
        "(dated?|dt)(rain(fall)?|observation|reading|(and)?time)?(ddmmyy(yy)?|yyyymmdd)?"
        "|दिनांक|तारीख़?|तिथि|dinank|tari[kq]h?",
        "timestamp|data(acquisition)?time|(obs|observation)time|(observed|recorded)(at|on)",
        "(rain)?day|dd|दिन",
    ),
    Role.YEAR: ("year|yr|yyyy|वर्ष|साल",),
    Role.MONTH: ("(year)?months?(year|no)?|mon|mn|mo|माह|महीना|मास",),
    Role.TIME: ("time|hour|hr|समय",),
    Role.UNIT: ("(rain(fall)?)?(units?|uom)|इकाई",),
    Role.NORMAL: ("dailynormal",),
    Role.CATEGORY: ("dailycategory",),
}
_IDLE_WORDS = {"name", "of", "the", "in", "ist", "utc", "gmt", "का", "की", "नाम"}
_RAIN = re.compile(
    r"\b(daily)?(rain(fall)?|precip(itation)?|prcp|pcp|ppt|rf|rr|varsha)\b|वर्षा|बारिश|बरसात"
    r"|^(todays?|daily|(last |past )?24 (h|hrs?|hours?)|आज)$"
)
_AMOUNT = re.compile(r"(daily |data )?(actual|value|amount|reading|observed|depth|total)")
_NOT_RAIN = re.compile(
    r"\b(normal|previous|yesterday|last year|departure|dep|deviation|percent(age)?|category|class"
    r"|days|forecast|flags?|qc|quality|attributes|type|status|remarks?|intensity|duration|rate"
    r"|temp(erature)?|tmax|tmin|humidity|rh|wind|evaporation|pressure|lpa|est)\b"
    r"|^max\w* rain|%|सामान्य|गत वर्ष"
)
_LONG_PERIOD = re.compile(
    r"\b(a?c?cum+(ulat\w+)?|progressive|running|season(al)?|week(ly)?|fortnight(ly)?|month(ly)?"
    r"|annual|year(ly)?|so far|to date|ytd|(since|till|up ?to)(?! 0?8 [03]0| 0?8 am| 0830)"
    r"|(from|w ?e ?f) (0?1 (st )?(jun|jan|0?[16]\b)\w*|(jun|jan)\w* 0?1)"
    r"|(48|72|96|120) (h|hrs?|hours?)|([2-9]|[1-9]\d|two|three|five|seven|ten) days?)\b"
    r"|संचयी|(अब|आज) तक|जून से|मासिक|साप्ताहिक|वार्षिक|वर्ष( |$)"
)
_ONE_DAY = re.compile(r"\b(daily|todays?|da(y|te) ?wise|24 (h|hrs?|hours?))\b|दैनिक|24 घ|आज(?! तक)")
_SUMMARY = re.compile(
    r"\b((sub|grand)?totals?|sum|average|avg|mean|maximum)\b|^max$|(^| )(योग|महायोग|कुल|औसत)( |$)"
)
_NOT_A_PLACE = re.compile(
    r"(s|sl|sr|serial|row)?(no|n)|serial|sl|sr|count|min(imum)?|notes?|comments?|source|weekday"
    r"|(unnamed|indexlevel)\d*|क्रसं|क्रम(ांक)?|टिप्पणी|(east|west)?rajasthan"
)
_AROUND_NAME = re.compile(
    r"(?i)(?<![^\W_])(rain(fall)?|precip(itation)?|daily|on|at)(?![^\W_])|वर्षा"
)


def plain_words(text: str) -> str:
    """In lower case with one space between, whether it was camelCase or punctuated."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", text).lower()
    return " ".join(re.findall(r"\d+|%|[a-z]+|[\u0900-\u0963]+", spaced))


def is_summary(text: str) -> bool:
    """The label of a total or an average, which is not a reading."""
    return bool(_SUMMARY.search(plain_words(text)))


def names_long_period(text: str) -> bool:
    return bool(_LONG_PERIOD.search(plain_words(text)))


def names_one_day(text: str) -> bool:
    return bool(_ONE_DAY.search(plain_words(text)))


def names_other_than_rain(heading: str) -> bool:
    return bool(_NOT_RAIN.search(plain_words(heading))) or names_long_period(heading)


@lru_cache(maxsize=1000)
def role_of(heading: str) -> tuple[Role, int] | None:
    """The role, and how doubtful it is: 0 for the plainest headings."""
    words = plain_words(re.sub(r"[(\[].*[)\]]", "", heading)).split()
    kept = [word for word in words if word not in _IDLE_WORDS] or words
    # A heading in both languages is known by its English half.
    for key in filter(None, ("".join(kept), "".join(filter(str.isascii, kept)))):
        for role, patterns in _PATTERNS.items():
            for doubt, pattern in enumerate(patterns):
                if re.fullmatch(pattern, key):
                    return role, doubt
    bare = plain_words(without_unit(heading))
    if names_other_than_rain(heading):
        return None
    if _RAIN.search(bare):
        is_plain = re.search("daily|hourly|actual|दैनिक", bare) or names_one_day(bare)
        return Role.RAIN, 0 if is_plain and " " in bare else 2 if is_summary(heading) else 1
    return (Role.RAIN, 3) if _AMOUNT.fullmatch(bare) or (unit_in(heading) and not bare) else None


def find_roles(headings: Sequence[str], named: Mapping[Role, str]) -> dict[Role, list[int]]:
    """The columns that fit each role best."""
    fitting: dict[Role, dict[int, int]] = {}
    chosen = {name_key(heading): (role, -1) for role, heading in named.items()}
    for column, heading in enumerate(headings):
        if found := chosen.get(name_key(heading)) or role_of(heading):
            fitting.setdefault(found[0], {})[column] = found[1]
    # Beside a name, "ID" or "No" may be a mere count of rows, which changes from file to file.
    if Role.GAUGE in fitting and min(fitting.get(Role.CODE, {}).values(), default=0) > 0:
        del fitting[Role.CODE]
    if Role.DATE not in fitting and Role.TIME in fitting:
        fitting[Role.DATE] = fitting.pop(Role.TIME)
    return {
        role: [column for column, doubt in doubts.items() if doubt == min(doubts.values())]
        for role, doubts in fitting.items()
    }


def is_place(heading: str) -> bool:
    """Whether a column beside the dates can be a gauge's or a district's."""
    role, name = role_of(heading), bare_name(heading)
    is_other = is_summary(heading) or names_other_than_rain(heading) or (role and role[0] != "rain")
    return bool(name) and not is_other and not _NOT_A_PLACE.fullmatch(name_key(name))


def bare_name(heading: str) -> str:
    """The Kota of "Kota rainfall (mm)"."""
    return " ".join(_AROUND_NAME.sub("", without_unit(heading)).split()).strip(" _:-")
