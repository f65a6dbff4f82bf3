"""Heavy rain that a forecast reported, and that has since been doubted, rejected or corrected."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date

from forecaster.geography.areas import Area
from forecaster.mail.changes import Change, lowered_reading
from forecaster.rain.days import DAY, MAX_DELAY_DAYS
from forecaster.rain.issues import Issue
from forecaster.store.connection import Database
from forecaster.store.outlooks import HeavyRain, read_heavy_rain

# A forecast is corrected for as long as IMD goes on revising its grid.
CORRECTED_SPAN = 7 * DAY
# While the feeds are late, a message leads with heavy rain that is up to this old.
NEWS_SPAN = MAX_DELAY_DAYS * DAY
# A figure stands while this share of it does, since a better source always differs a little.
STANDING_SHARE = 2 / 3

# By area, rain day and gauge; the area's average has no gauge.
Readings = dict[tuple[Area, date, str | None], HeavyRain]


@dataclass(frozen=True)
class Corrections:
    """Of the forecasts of the week up to `today`."""

    db: Database
    today: date
    _readings: dict[int, Readings] = field(default_factory=dict)

    def owed(
        self,
        sent: Sequence[Issue],
        latest: Issue,
        areas: Sequence[Area],
        *,
        averages_of: Sequence[Area] = (),
    ) -> list[Change]:
        """What `latest` takes back from a reader who was `sent` these forecasts, oldest first.

        It covers the averages and gauges of `areas`, and the averages alone of `averages_of`.
        """
        if not sent or not (stood := self._as_of(sent[-1])):
            return []
        own = {area.original: area for area in areas}
        named = {area.original: area for area in averages_of} | own
        changes = []
        for key in stood:
            original, rain_date, gauge = key
            area = (own if gauge else named).get(original)
            issues = [each for each in sent if each.issue_date <= rain_date + NEWS_SPAN]
            told = [self._as_of(each).get(key) for each in issues] if area else []
            heavy = [each for each in told if each and each.is_heavy]
            if area and heavy and _stands(heavy[-1], stood[key]):
                now = self._as_of(latest).get(key)
                if not _stands(heavy[-1], now):
                    changes.append(lowered_reading(area, heavy[-1], now))
        return sorted(changes, key=lambda change: -change.rain_mm)

    def _as_of(self, issue: Issue) -> Readings:
        if issue.batch_id not in self._readings:
            span = self.today - CORRECTED_SPAN - NEWS_SPAN, self.today
            found = read_heavy_rain(self.db, *span, issue.batch_id, share=STANDING_SHARE)
            self._readings[issue.batch_id] = {
                (area, each.rain_date, each.gauge): each for area, each in found
            }
        return self._readings[issue.batch_id]


def with_corrections(corrections: Sequence[Change], changes: Sequence[Change]) -> list[Change]:
    """The corrections first, and then the changes that they do not already tell."""
    corrected = {(each.area, each.rain_date) for each in corrections}
    return [
        *corrections,
        *(c for c in changes if c.is_graver or (c.area, c.rain_date) not in corrected),
    ]


def _stands(told: HeavyRain, now: HeavyRain | None) -> bool:
    return now is not None and now.rain_mm >= STANDING_SHARE * told.rain_mm
