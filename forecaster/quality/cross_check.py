"""Checking one source against the others and the guidance: what supports or denies its rain."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np

from forecaster.geography.grids import Indices, Mask, Rain
from forecaster.quality.points import Region
from forecaster.quality.source_readings import SourceReadings
from forecaster.rain.classes import RAINY_MM
from forecaster.rain.sources import OFFICE_SOURCES, SOURCE_NAMES

# Another source or the guidance supports an amount if it has this share of it.
SUPPORT_SHARE = 1 / 3
# A single gauge or cell counts for its whole district at this share of its amount.
WETTEST_POINT_SHARE = 1 / 2
DRY_MM = 1


@dataclass(frozen=True)
class CrossCheck:
    """Amounts are of (the days asked for, districts), and NaN where no other source has one."""

    region: Region
    sources: Sequence[SourceReadings]
    read_guidance: Callable[[], Rain]
    """(days, districts), from the wettest model. Most days raise no question, and never read it."""

    def others(self, judged: SourceReadings) -> list[SourceReadings]:
        return [each for each in self.sources if each is not judged]

    def support_mm(self, judged: SourceReadings, days: Indices) -> Rain:
        """The most that anything else shows in each district or around it."""
        amounts = [self.guidance_mm(days)]
        for other in self.others(judged):
            amounts.append(self.region.around(other.district_mm(days)))
            amounts.append(WETTEST_POINT_SHARE * other.wettest_mm(days))
        return np.asarray(reduce(np.fmax, amounts))

    def denial_mm(self, judged: SourceReadings, days: Indices) -> Rain:
        """The most that the other sources read in each district or around it.

        An office's file may be in the wrong unit, so it counts here only where it is dry.
        """
        denial_mm = np.full((len(days), len(self.region.districts.district)), np.nan, np.float32)
        for other in self.others(judged):
            read_mm = self.region.around(other.district_mm(days))
            if other.source in OFFICE_SOURCES:
                read_mm[read_mm >= DRY_MM] = np.nan
            denial_mm = np.fmax(denial_mm, read_mm)
        return denial_mm

    def guidance_mm(self, days: Indices) -> Rain:
        return self.region.around(self._guidance_mm[days])

    def was_forecast_dry(self, days: Indices) -> Mask:
        return self.guidance_mm(days) < RAINY_MM

    def other_names(self, judged: SourceReadings, day: int) -> str:
        """The names of the other sources that have readings for a day."""
        days = np.array([day])
        return " and ".join(
            SOURCE_NAMES[other.source]
            for other in self.others(judged)
            if np.isfinite(other.district_mm(days)).any()
        )

    @cached_property
    def _guidance_mm(self) -> Rain:
        return self.read_guidance()
