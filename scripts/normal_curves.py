"""Compute warehouse/areas/district_normals.csv: a smooth daily normal for each district.

    python scripts/normal_curves.py MONTHLY.csv BULLETIN.csv 2026-08-07 \\
        > warehouse/areas/district_normals.csv

The curve preserves IMD's monthly district normals. Those are of an older period than IMD now
uses, so the whole months of the season that the bulletin covers are first scaled until the season
to the bulletin's date matches its 1971-2020 normal.
"""

import sys
from datetime import date

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from forecaster.geography.areas import DISTRICTS_33, STATE, shipped_gazetteer

COMMON_YEAR = pd.date_range("2001-01-01", "2001-12-31")
MONTHS = [month.upper() for month in COMMON_YEAR.strftime("%b").unique()]
JUNE = 6


def smooth_curve(monthly_mm: NDArray[np.float64]) -> NDArray[np.float64]:
    """Blur, then restore each month's total, until the steps between months are gone."""
    month = COMMON_YEAR.month.to_numpy() - 1
    first_days = np.flatnonzero(COMMON_YEAR.day == 1)
    curve = np.ones((len(month), *monthly_mm.shape[1:]))
    for _ in range(2000):
        curve = (np.roll(curve, 1, axis=0) + curve + np.roll(curve, -1, axis=0)) / 3
        curve *= (monthly_mm / np.add.reduceat(curve, first_days))[month]
    return curve


def updated_curve(
    monthly_mm: NDArray[np.float64], season_mm: float, to_date: date
) -> NDArray[np.float64]:
    in_season = (COMMON_YEAR.month >= JUNE) & (COMMON_YEAR.date <= to_date.replace(year=2001))
    monthly_mm = monthly_mm.copy()
    for _ in range(4):
        monthly_mm[JUNE - 1 : to_date.month - 1] *= (
            season_mm / smooth_curve(monthly_mm)[in_season].sum()
        )
    return smooth_curve(monthly_mm)


def by_district(table: pd.DataFrame, name_column: str) -> pd.DataFrame:
    """The monthly table cuts long names short, so take the nearest."""
    gazetteer = shipped_gazetteer()
    areas = (gazetteer.nearest(name, sets=[DISTRICTS_33]) for name in table[name_column])
    return table.set_index(pd.Index([area and area.name for area in areas]))


if __name__ == "__main__":
    monthly, bulletin = pd.read_csv(sys.argv[1]), pd.read_csv(sys.argv[2])
    monthly = by_district(monthly[monthly["STATE_UT_NAME"] == STATE.upper()], "DISTRICT")
    bulletin = by_district(bulletin[bulletin["record_type"] == "DISTRICT"], "district")
    curves = pd.DataFrame(
        {
            name: updated_curve(
                monthly[MONTHS].loc[name].to_numpy(float),
                bulletin["season_normal"][name],
                date.fromisoformat(sys.argv[3]),
            )
            for name in sorted(bulletin.index)
        },
        index=pd.MultiIndex.from_arrays(
            [COMMON_YEAR.month, COMMON_YEAR.day], names=["month", "day"]
        ),
    )
    with_leap_day = pd.concat([curves, curves.loc[[(2, 28)]].rename(index={28: 29}, level="day")])
    with_leap_day.sort_index().to_csv(sys.stdout, float_format="%.3f")
