"""What the other sources and the guidance say of the days that one source is judged on."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np

from forecaster.geography.grids import Rain
from forecaster.quality.accounts import Account
from forecaster.quality.points import Indices, Mask, Region
from forecaster.rain.classes import RAINY_MM
from forecaster.rain.sources import OFFICE_SOURCES, SOURCE_NAMES

# Another source or the guidance supports an amount if it has this share of it.
SUPPORT_SHARE = 1 / 3
# One wet gauge or cell speaks for its district with this share of its amount.
WETTEST_POINT_SHARE = 1 / 2
DRY_MM = 1


@dataclass(frozen=True)
class Witnesses:
    """Amounts are of (the days asked for, districts), and NaN where nobody spoke."""

    region: Region
    accounts: Sequence[Account]
    read_guidance: Callable[[], Rain]
    """(days, districts), from the wettest model. Most days raise no question, and never read it."""

    def others(self, judged: Account) -> list[Account]:
        return [account for account in self.accounts if account is not judged]

    def support_mm(self, judged: Account, days: Indices) -> Rain:
        """The most that anything else shows in each district or around it."""
        amounts = [self.guidance_mm(days)]
        for other in self.others(judged):
            amounts.append(self.region.around(other.district_mm(days)))
            amounts.append(WETTEST_POINT_SHARE * other.wettest_mm(days))
        return np.asarray(reduce(np.fmax, amounts))

    def denial_mm(self, judged: Account, days: Indices) -> Rain:
        """The most that the other sources read there. An office's file may be in the wrong unit,
        so it denies rain only by being dry."""
        denial_mm = np.full((len(days), len(self.region.districts.home)), np.nan, np.float32)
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

    def named(self, judged: Account, day: int) -> str:
        """The other sources that spoke of a day."""
        days = np.array([day])
        spoke = [each for each in self.others(judged) if np.isfinite(each.district_mm(days)).any()]
        return " and ".join(SOURCE_NAMES[account.source] for account in spoke)

    @cached_property
    def _guidance_mm(self) -> Rain:
        return self.read_guidance()
