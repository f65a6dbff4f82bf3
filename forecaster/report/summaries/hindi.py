"""The line that an officer forwards. It travels alone, so it carries its own caveats.

The Hindi is model-translated, in the vocabulary of Rajasthan's bulletins.
"""

from datetime import date

from forecaster.rain.classes import EVENT_MM
from forecaster.rain.days import DAY
from forecaster.report import formats
from forecaster.report.summaries.forecasts import Forecast
from forecaster.report.summaries.wording import chance_to_mention, span

MONTHS = (
    *("जनवरी", "फ़रवरी", "मार्च", "अप्रैल", "मई", "जून"),
    *("जुलाई", "अगस्त", "सितंबर", "अक्टूबर", "नवंबर", "दिसंबर"),
)
EVENT_NAMES = {
    "p_rainy": "हल्की या अधिक वर्षा",
    "p_moderate": "मध्यम या अधिक वर्षा",
    "p_heavy": "भारी वर्षा",
}
SIMULATED = "काल्पनिक आँकड़े (SIMULATED)।"
HINDCAST = "बीती तारीख़ के लिए बाद में की गई गणना (hindcast)।"
SEE_IMD = "चेतावनी के लिए मौसम विभाग (IMD) देखें।"


def line_to_forward(
    name: str, today: Forecast, outlook: Forecast, *, is_simulated: bool, is_hindcast: bool
) -> str:
    window = f"{_date(today.target_date - DAY)} सुबह 8:30 से {_date(today.target_date)} सुबह 8:30 तक"
    if today.is_climatological:
        news = (
            f"{name}: ताज़ा आँकड़े न होने से {window} का पूर्वानुमान उपलब्ध नहीं है। "
            f"इन दिनों ज़िले का सामान्य औसत {formats.rough_mm(today.forecast_mm)} मिमी प्रतिदिन है।"
        )
    else:
        news = (
            f"{name}: {window} {_expectation(today)}{_figures(today)}। "
            f"उसके बाद {_date(outlook.target_date)} सुबह 8:30 तक {_expectation(outlook)}।"
        )
    return " ".join([SIMULATED] * is_simulated + [HINDCAST] * is_hindcast + [news, SEE_IMD])


def _date(day: date) -> str:
    return f"{day.day} {MONTHS[day.month - 1]}"


def _expectation(forecast: Forecast) -> str:
    if not forecast.intensity.from_mm:
        return f"मौसम {forecast.intensity.hindi_label} रहने का अनुमान"
    return f"{forecast.intensity.hindi_label} का अनुमान"


def _figures(forecast: Forecast) -> str:
    chance = chance_to_mention(forecast)
    text = ""
    if forecast.intensity.from_mm:
        text = f", ज़िले का औसत लगभग {formats.rough_mm(forecast.forecast_mm)} मिमी"
        if forecast.high_mm:
            text += f" ({span(forecast)} मिमी)"
        # Failing a graver event, give the chance of the one that is expected.
        reached = [each for each in EVENT_MM if EVENT_MM[each] <= forecast.intensity.from_mm]
        chance = chance or (reached or ["p_rainy"])[-1]
    if chance and (probability := getattr(forecast, chance)) is not None:
        text += f"। {EVENT_NAMES[chance]} की संभावना {formats.chance(probability)}"
    return text
