"""The Hindi text that an officer forwards. It is read alone, so it has its own caveats.

It is model-translated, in the vocabulary of Rajasthan's bulletins, and says what the English does.
"""

from collections.abc import Sequence
from datetime import date

from forecaster.rain.classes import HEAVY_MM
from forecaster.rain.days import DAY
from forecaster.rain.sources import Source
from forecaster.report import formats
from forecaster.report.summaries import wording
from forecaster.report.summaries.forecasts import Forecast
from forecaster.report.summaries.news import (
    AreaNews,
    Group,
    downpours,
    leading_groups,
    likeliest_heavy_in_places,
    with_districts,
)

STATE = "राजस्थान"
MONTHS = (
    *("जनवरी", "फ़रवरी", "मार्च", "अप्रैल", "मई", "जून"),
    *("जुलाई", "अगस्त", "सितंबर", "अक्टूबर", "नवंबर", "दिसंबर"),
)
DRY_OUTCOMES = {
    "dry": "मौसम शुष्क रहने का अनुमान",
    "mainly dry": "मौसम मुख्यतः शुष्क रहने का अनुमान",
    "little or no rain": "मौसम शुष्क रहने या बहुत हल्की वर्षा का अनुमान",
}
CAVEATS = {
    Source.FEW_GAUGES: "बहुत कम वर्षामापी; सही औसत नहीं",
    Source.DISTRICT_FIGURES: "ज़िलों के औसत से अनुमानित",
}
SIMULATED = "काल्पनिक आँकड़े (SIMULATED)।"
HINDCAST = "बाद में की गई गणना (hindcast)।"
SEE_IMD = "चेतावनी के लिए मौसम विभाग (IMD) देखें।"
NAMED_AREAS = 3


def area_text(place: AreaNews) -> str:
    first, today = place.leading_day, place.today
    sentences = [f"{_window(first)} {_outcome(first)}{_other_chances(first)}"]
    if first != today:
        sentences.append(f"उससे पहले {_until(today)} {_outcome(today)}{_in_places(today)}")
    if later := [each for each in place.later_risks if each != first]:
        more = f"; {len(later) - 1} अन्य दिन भी जोखिम" if later[1:] else ""
        sentences.append(f"{_window(later[0])} {_outcome(later[0])}{more}")
    groups = (each for each in leading_groups(place.districts) if each.forecast.is_at_risk)
    by_district = [_group_sentence(each) for each in groups]
    if place.has_graver_district:
        sentences = [*by_district, f"पूरे संभाग में {sentences[0]}", *sentences[1:]]
    else:
        sentences += by_district
    return _text(place.area.hindi_title, sentences, [place])


def state_text(districts: Sequence[AreaNews]) -> str:
    today = districts[0].today
    sentences = [_group_sentence(each) for each in leading_groups(districts)]
    if somewhere := likeliest_heavy_in_places(districts):
        sentences.append(
            f"{_until(today)} कहीं-कहीं भारी वर्षा की संभावना {somewhere.area.hindi_title} में सबसे अधिक "
            f"({formats.chance(somewhere.today.p_local_heavy)})"
        )
    if unread := sum(each.today.is_climatological for each in districts):
        sentences.append(f"{unread} ज़िलों का पूर्वानुमान उपलब्ध नहीं है")
    if unread == len(districts):
        sentences = [f"{_window(today)} {_outcome(today)}"]
    return _text(STATE, sentences, districts)


def _text(name: str, sentences: Sequence[str], places: Sequence[AreaNews]) -> str:
    labels = [SIMULATED] * places[0].is_simulated + [HINDCAST] * places[0].is_hindcast
    news = filter(None, [*sentences, _fallen(with_districts(places)), _weakness(places)])
    return " ".join([*labels, f"{name}:", *(f"{each}।" for each in news), SEE_IMD])


def _outcome(forecast: Forecast) -> str:
    if forecast.is_climatological:
        return "का पूर्वानुमान उपलब्ध नहीं है, क्योंकि ताज़ा आँकड़े नहीं मिले"
    return _title(forecast) + _bracketed_chance(forecast)


def _title(forecast: Forecast) -> str:
    if forecast.is_dry:
        return DRY_OUTCOMES[wording.class_name(forecast)]
    what = forecast.headline_class.hindi_label
    if forecast.is_moderate_or_heavier:
        what = "मध्यम या अधिक वर्षा"
    return f"{what} का अनुमान" if forecast.is_expected else f"{what} संभव"


def _bracketed_chance(forecast: Forecast, noun: str = "संभावना ") -> str:
    if not wording.headline_chance(forecast):
        return ""
    if forecast.headline_class.from_mm > HEAVY_MM:
        noun = "भारी या अधिक की संभावना "
    return f" ({noun}{_chance(forecast, forecast.headline_chance)})"


def _other_chances(forecast: Forecast) -> str:
    shower = f"; हल्की या अधिक वर्षा की संभावना {_chance(forecast, forecast.p_rainy)}"
    return (shower if forecast.is_dry and forecast.may_shower else "") + _in_places(forecast)


def _in_places(forecast: Forecast) -> str:
    text = f"; कहीं-कहीं भारी वर्षा की संभावना {_chance(forecast, forecast.p_local_heavy)}"
    return text if forecast.may_be_heavy_in_places else ""


def _chance(forecast: Forecast, probability: float | None) -> str:
    return wording.day_chance(forecast, probability).replace("about", "लगभग")


def _group_sentence(group: Group) -> str:
    forecast = group.forecast
    if forecast.is_dry:
        return f"{_window(forecast)} {_title(forecast)}"
    names = [
        area.hindi_title + _bracketed_chance(day, "" if position else "संभावना ")
        for position, (area, day) in enumerate(group.members[:NAMED_AREAS])
    ]
    rest = f" और {len(group.members) - len(names)} अन्य" if group.members[NAMED_AREAS:] else ""
    more = f"; {group.others_at_risk} अन्य में भी जोखिम" if group.others_at_risk else ""
    return f"{_window(forecast)} {', '.join(names)}{rest} में {_title(forecast)}{more}"


def _fallen(places: Sequence[AreaNews]) -> str:
    if not (fallen := downpours(places)):
        return ""
    area, reading = fallen[0]
    caveat = f" ({CAVEATS[reading.source]})" if reading.caveat else ""
    return (
        f"{area.hindi_title} में {_date(reading.rain_date)} सुबह 8:30 तक "
        f"{formats.rough_mm(reading.rain_mm)} मिमी वर्षा हो चुकी है{caveat}"
    )


def _weakness(places: Sequence[AreaNews]) -> str:
    reasons = {
        "आँकड़े पुराने": any(each.is_late for each in places),
        "मौसम मॉडल के बिना": any(each.is_unguided for each in places),
    }
    why = ", ".join(reason for reason, applies in reasons.items() if applies)
    return why and f"पूर्वानुमान सामान्य से कम भरोसेमंद ({why})"


def _window(forecast: Forecast) -> str:
    return f"{_date(forecast.target_date - DAY)} सुबह 8:30 से {_until(forecast)}"


def _until(forecast: Forecast) -> str:
    return f"{_date(forecast.target_date)} सुबह 8:30 तक"


def _date(day: date) -> str:
    return f"{day.day} {MONTHS[day.month - 1]}"
