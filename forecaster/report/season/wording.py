"""The season report's sentences."""

from forecaster.geography.areas import AreaKind
from forecaster.report import formats
from forecaster.report.season import drought
from forecaster.report.season.drought import TriggerReason
from forecaster.report.season.past_seasons import Ranking
from forecaster.report.season.summary import WHOLE_STATE, AreaSeason, SeasonReport
from forecaster.report.summaries.departures import Doubt, Season
from forecaster.words import counted, listed

# A rank is news when it is this near either end of the record.
NOTABLE_RANK = 5
# The record has some 66 years, so it cannot tell chances finer than this apart.
CHANCE_STEP_PERCENT = 5
WORST_NAMED, MOST_NAMED = 3, 6


def headline(report: SeasonReport) -> str:
    return " ".join(filter(None, [rain_sentence(report.state), trigger_sentence(report)]))


def area_sentences(report: SeasonReport) -> dict[str, str]:
    """By slug, for the mail of a reader who has asked for an area."""
    on_map = set(report.atlas.on_map(report.district_map))
    places = (each for each in report.areas if each.area in on_map)
    return {each.area.slug: f"{_area_sentence(each)} {_volume(each)}".strip() for each in places}


def rain_sentence(place: AreaSeason) -> str:
    season, ranking = place.season, place.ranking
    title = place.area.name if place.area == WHOLE_STATE else place.area.title
    name = season.period.name.lower()
    if season.doubt == Doubt.TOO_FEW_READINGS:
        missing = f"{season.total.missing_days} of its {counted(season.total.days, 'day')}"
        return f"The {name} season cannot be judged for {title}: readings are missing on {missing}."
    if season.percent is None:
        return (
            f"{title} has had {formats.mm(season.total.rain_mm)} mm since {_since(season)}. The "
            f"normal is only {formats.mm(season.normal_mm)} mm: too little to judge by."
        )
    against = _against_normal(season.percent)
    if season.is_over:
        sentence = f"{title} ended the {name} season with {against}"
    else:
        sentence = f"{title} has had {against} since {_since(season)}"
    if season.doubt:
        missing = counted(season.total.missing_days, "missing day")
        return f"{sentence} on the days with readings, but {missing} could explain that."
    if ranking and min(ranking.rank, ranking.years + 1 - ranking.rank) <= NOTABLE_RANK:
        sentence += f", the {rank(ranking)} years{'' if season.is_over else ' to this date'}"
    return f"{sentence}."


def trigger_sentence(report: SeasonReport) -> str:
    """Empty when the manual's trigger does not apply."""
    districts = report.districts
    if not drought.is_due(report.state.season):
        return ""
    met = [each for each in districts if each.trigger]
    unknown = sum(each.trigger is None for each in districts)
    if unknown == len(districts):
        return "No district has a verdict on drought."
    trigger = "the first drought trigger"
    if not met:
        sentence = f"No district {'is known to meet' if unknown else 'meets'} {trigger}"
    else:
        sentence = f"{_how_many(len(met), len(districts))} meet{'s' * (len(met) == 1)} {trigger}"
        # The manual's dry spell counts even in a wet season, which a reader must not take for one
        # that is short of rain.
        if not (short := sum(each.season.is_deficient for each in met)):
            sentence += ", by a dry spell alone"
        elif short < 0.75 * len(met):
            sentence += f", {short} of them in deficit"
    return sentence + (f"; missing days leave {unknown} without a verdict." if unknown else ".")


def what_next(report: SeasonReport) -> str:
    """What a reader asks after the headline: where it is worst, and how it will end."""
    sentences = [_worst(report), _outlook(report.state)]
    if not (season := report.state.season).period.is_monsoon:
        normal_mm = formats.rough_mm(season.running_normal_mm[-1])
        sentences.append(f"This is a dry season, with a normal of {normal_mm} mm in all.")
    if (rain := report.state.last_monsoon) and rain.departure:
        sentences.append(f"The last monsoon brought {_against_normal(rain.percent or 0)}.")
    return " ".join(filter(None, sentences))


def reason(place: AreaSeason) -> str:
    """Why the trigger is met, is not, or has no verdict."""
    season = place.season
    missing = f"{season.total.missing_days} of {counted(season.total.days, 'day')} missing"
    match place.trigger_reason:
        case TriggerReason.SEVERE_SHORTFALL | TriggerReason.DRY_SPELL:
            return _sentence(listed(_criteria_met(place)))
        case TriggerReason.NEITHER:
            return _sentence(_criteria_not_met(place))
        case TriggerReason.NOT_MONSOON:
            return "The trigger is for the monsoon only."
        case TriggerReason.NOT_YET_DUE:
            return "The monsoon is not yet due."
        case TriggerReason.TOO_FEW_READINGS:
            return f"{missing}: too many for a verdict."
        case TriggerReason.GAPS_HIDE_SHORTFALL:
            return f"{missing}, which could explain the shortfall."
        case TriggerReason.GAPS_HIDE_DRY_SPELL:
            return f"{missing}, so a dry spell cannot be ruled in or out."


def rank(ranking: Ranking) -> str:
    """From the nearer end: 'driest of 66', '3rd wettest of 67'."""
    from_wettest = ranking.years + 1 - ranking.rank
    place, end = min((ranking.rank, "driest"), (from_wettest, "wettest"))
    return f"{_ordinal(place) if place > 1 else ''} {end} of {ranking.years}".strip()


def rough_chance(probability: float | None) -> str:
    if probability is None:
        return formats.MISSING
    step = CHANCE_STEP_PERCENT
    percent = step * round(100 * probability / step)
    return f"<{step}%" if percent == 0 else f">{100 - step}%" if percent == 100 else f"{percent}%"


def spi_class(spi: float) -> str:
    classes = ((2, "extremely"), (1.5, "severely" if spi < 0 else "very"), (1, "moderately"))
    degree = next((name for bound, name in classes if abs(spi) >= bound), None)
    return f"{degree} {'dry' if spi < 0 else 'wet'}" if degree else "near normal"


def _area_sentence(place: AreaSeason) -> str:
    if not drought.is_due(place.season) or place.trigger_reason == TriggerReason.TOO_FEW_READINGS:
        return rain_sentence(place)
    verdict = {True: "is met", False: "is not met", None: "has no verdict"}[place.trigger]
    return f"{rain_sentence(place)} The first drought trigger {verdict}. {reason(place)}"


def _volume(place: AreaSeason) -> str:
    season = place.season
    if place.area.kind != AreaKind.CATCHMENT or season.percent is None:
        return ""
    fallen, normal = (
        formats.volume(place.volume_of(rain_mm))
        for rain_mm in (season.total.rain_mm, season.shown_normal_mm)
    )
    days = " on the days with readings" if season.total.missing_days else ""
    return (
        f"Rain on the catchment{days}, not inflow: {fallen} million m³, against a normal {normal}."
    )


def _worst(report: SeasonReport) -> str:
    """Outside the monsoon a district without rain is no news."""
    met = sorted(
        (each.season.percent or 0, each.area.name) for each in report.districts if each.trigger
    )
    if 0 < len(met) <= MOST_NAMED:
        return f"The trigger is met in {listed(_with_departures(met), at_most=MOST_NAMED)}."
    short = sorted(
        (each.season.percent or 0, each.area.name)
        for each in report.districts
        if each.season.is_deficient and drought.is_due(each.season)
    )
    return (
        f"Furthest below normal: {listed(_with_departures(short[:WORST_NAMED]))}." if short else ""
    )


def _with_departures(districts: list[tuple[int, str]]) -> list[str]:
    return [f"{name} ({formats.departure(percent)})" for percent, name in districts]


def _outlook(state: AreaSeason) -> str:
    if state.deficit_chance is None:
        return ""
    deficit, normal = rough_chance(state.deficit_chance), rough_chance(1 - state.deficit_chance)
    return f"The state’s chance of ending in deficit is {deficit}; at normal or above, {normal}."


def _criteria_met(place: AreaSeason) -> list[str]:
    criteria, departure, spell = [], place.season.departure, place.dry_spell
    if departure and (place.season.percent or 0) <= drought.LARGE_DEFICIT_PERCENT:
        criteria.append("no rain" if departure.code == "NR" else "large deficit")
    if departure and place.spi is not None and place.spi < drought.SEVERE_SPI:
        criteria.append(f"SPI under {drought.SEVERE_SPI}")
    if len(spell) >= drought.DRY_SPELL_WEEKS:
        first, last = map(formats.short_date, (spell[0].first_date, spell[-1].last_date))
        is_running = drought.is_running(spell, place.season)
        criteria.append(
            f"dry spell since {first}" if is_running else f"dry spell {first} to {last}"
        )
    return criteria


def _criteria_not_met(place: AreaSeason) -> str:
    shortfall = "deficit not large" if place.season.is_deficient else "no deficit"
    if place.season.doubt == Doubt.GAPS_COULD_EXPLAIN_IT:
        shortfall = "no large deficit on the days read"
    if place.season.doubt == Doubt.SMALL_NORMAL:
        shortfall = "normal too small to judge"
    if len(place.dry_spell) >= drought.LIGHT_SOIL_WEEKS:
        return f"{shortfall}; {len(place.dry_spell)} dry weeks count only on light soils"
    return f"{shortfall} and no dry spell"


def _against_normal(percent: int) -> str:
    if percent == -100:
        return "no rain"
    if percent > formats.MAX_SHOWN_PERCENT:
        return "many times its normal rain"
    if not percent:
        return "its normal rain"
    return f"{abs(percent)}% {'less' if percent < 0 else 'more'} rain than normal"


def _how_many(count: int, districts: int) -> str:
    return f"All {count} districts" if count == districts else f"{count} of {districts} districts"


def _since(season: Season) -> str:
    return f"1 {season.period.first_date:%B}"


def _ordinal(number: int) -> str:
    ending = "th" if 10 < number < 14 else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return f"{number}{ending}"


def _sentence(words: str) -> str:
    return f"{words[0].upper()}{words[1:]}."
