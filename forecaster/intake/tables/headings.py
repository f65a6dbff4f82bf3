"""What a column's heading says that it holds."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache

from forecaster.geography.districts import name_key
from forecaster.intake.options import DateOrder, Interval, Role
from forecaster.intake.tables.dates import Stamp, parse_stamp
from forecaster.intake.tables.values import units_in, without_unit

_STATION = (
    "(rain(fall)?|rg|weather|met|वर्षा)?(gauge|gage|guage|मापी|मापक)?"
    "(station|stn|gauge|gage|guage|site|location|cent(re|er)|observatory"
    "|स्टेशन|केंद्र|केन्द्र|मापी|गेज|स्थान|स्थल)s?"
)
# Whole headings, less their spaces and the word "name". Where several fit, the earlier wins.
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
        "(dated?|dt)(rain(fall)?|observation|reading|(and)?time)?(ist)?(ddmmyy(yy)?|yyyymmdd)?"
        "|दिनांक|तारीख़?|तिथि|dinank|tari[kq]h?",
        "timestamp(ist)?|data(acquisition)?time|(obs|observation)time|(observed|recorded)(at|on)",
        "(rain)?day|dd|दिन",
    ),
    Role.YEAR: ("year|yr|yyyy|वर्ष|साल",),
    Role.MONTH: ("(year)?months?(year|no)?|mon|mn|mo|माह|महीना|मास",),
    Role.TIME: ("(time|hour|hr)(ist)?|समय",),
    Role.UNIT: ("(rain(fall)?)?units?|इकाई",),
    Role.NORMAL: ("dailynormal",),
    Role.CATEGORY: ("dailycategory",),
}
_RAIN = re.compile(r"rain(fall)?|precip(itation)?|prcp|pcp|ppt|rf|rr|varsha|वर्षा|बारिश|बरसात")
_AMOUNT = re.compile(r"(daily|data)?(actual|value|amount|reading|observed|depth|total)")
_TODAY = re.compile(r"todays?|daily|(last|past)?24(h|hrs?|hours?)|आज")
_ONE_DAY = re.compile(r"daily|today|todays|24|दैनिक|आज")
_OTHER_THAN_RAIN = re.compile(
    r"normal|cum(ulative|m)?|season(al)?|week(ly)?|month(ly)?|annual|year(ly)?|progressive|since"
    r"|till|upto|previous|yesterday|departure|dep|deviation|percent(age)?|%|category|class|days"
    r"|forecast|flag|quality|type|status|remarks?|intensity|duration|सामान्य|संचयी"
    r"|वर्ष|मासिक|साप्ताहिक|वार्षिक"
    r"|temp(erature)?|tmax|tmin|humidity|rh|wind|evaporation|pressure"
)
_RUNNING_TOTAL = re.compile(
    r"cumulative|progressive|so far|to date|संचयी|(अब|आज) तक|जून से"
    r"|(since|from|w\.?e\.?f\.?) (0?1(st)?[ ./-]+(jun|jan|0?[16]\b)|(jun|jan)\w* 0?1(?!\d))"
    r"|since (jun|jan)",
    re.IGNORECASE,
)
_SUMMARY = re.compile(r"(sub|grand)?totals?|sum|average|avg|mean|maximum|योग|महायोग|कुल|औसत")
_NOT_A_PLACE = re.compile(
    r"(s|sl|sr|serial|row)?(no|n)|serial|sl|sr|count|min(imum)?|notes?|comments?|source|weekday"
    r"|(unnamed|indexlevel)\d*|क्रसं|क्रम(ांक)?|टिप्पणी|(east|west)?rajasthan"
)
_DAY_NUMBER = re.compile(r"(?:day|d|d?rf|दिन)?[ _-]?(\d\d?)(?:\.0)?(?:st|nd|rd|th)?", re.IGNORECASE)
_AROUND_NAME = re.compile(
    r"(?<![^\W_])(rain(fall)?|precip(itation)?|daily|on|at)(?![^\W_])|वर्षा", re.IGNORECASE
)


def words_of(text: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", text).lower()
    return re.findall(r"\d+|%|[a-z]+|[\u0900-\u0963]+", spaced)


def is_summary(text: str) -> bool:
    """The label of a total or an average, which is not a reading."""
    words = words_of(text)
    return words == ["max"] or any(map(_SUMMARY.fullmatch, words))


def is_running_total(text: str) -> bool:
    return bool(_RUNNING_TOTAL.search(text))


@lru_cache(maxsize=1000)
def role_of(heading: str) -> tuple[Role, int] | None:
    """The role, and how doubtful it is: 0 for the plainest headings."""
    words = words_of(re.sub(r"[(\[].*[)\]]", "", heading))
    kept = [word for word in words if word not in {"name", "of", "the", "का", "की", "नाम"}] or words
    # A heading in both languages is known by its English half.
    for key in filter(None, ("".join(kept), "".join(filter(str.isascii, kept)))):
        for role, patterns in _PATTERNS.items():
            for doubt, pattern in enumerate(patterns):
                if re.fullmatch(pattern, key):
                    return role, doubt
    return _rain_role(heading)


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


def day_of(heading: str, order: DateOrder) -> Stamp | None:
    """The date, day or month that heads a column of readings."""
    text = bare_name(heading)
    if match := _DAY_NUMBER.fullmatch(text):
        return Stamp(day=int(match[1])) if 1 <= int(match[1]) <= 31 else None
    stamp = parse_stamp(text, order)
    return stamp if stamp and stamp.month else None


def is_like_date(heading: str) -> bool:
    return sum(map(str.isdigit, heading)) > 1 and is_place(heading) and " to " not in heading


def is_place(heading: str) -> bool:
    """Whether a column beside the dates can be a gauge's or a district's."""
    role = role_of(heading)
    return bool(
        bare_name(heading)
        and (not role or role[0] == Role.RAIN)
        and not is_summary(heading)
        and not any(map(_OTHER_THAN_RAIN.fullmatch, words_of(heading)))
        and not _NOT_A_PLACE.fullmatch(name_key(bare_name(heading)))
    )


def bare_name(heading: str) -> str:
    """The Kota of "Kota rainfall (mm)"."""
    return " ".join(_AROUND_NAME.sub("", without_unit(heading)).split()).strip(" _:-")


def interval_of(heading: str) -> Interval | None:
    words = words_of(heading)
    if any(map(_ONE_DAY.fullmatch, words)):
        return Interval.DAILY
    return Interval.HOURLY if {"hourly", "hour", "hr"} & set(words) else None


def _rain_role(heading: str) -> tuple[Role, int] | None:
    words = words_of(without_unit(heading))
    if any(map(_OTHER_THAN_RAIN.fullmatch, words)) or is_running_total(heading):
        return None
    key = "".join(words)
    if _TODAY.fullmatch(key):
        return Role.RAIN, 1
    if any(map(_RAIN.fullmatch, words)) or _RAIN.fullmatch(key.removeprefix("daily")):
        if interval_of(heading) or "actual" in words:
            return Role.RAIN, 0
        return Role.RAIN, 2 if is_summary(heading) else 1
    is_unit_alone = units_in(heading) and not without_unit(heading)
    return (Role.RAIN, 3) if _AMOUNT.fullmatch(key) or is_unit_alone else None
