"""A table's district averages, on whichever map it uses, as figures for the areas that we keep."""

import pandas as pd

from forecaster.geography.areas import DISTRICTS_33, DISTRICTS_41
from forecaster.geography.places import DistrictFinder


def on_both_maps(rows: pd.DataFrame, finder: DistrictFinder) -> pd.DataFrame:
    """area_set, district, rain_date, rain_mm and normal_mm, from rows without the first.

    A former district that comes in parts, as Barmer and Balotra, takes their plain mean; a part
    with several parents counts in none. From the first day on which a table has one of the eight
    new districts it is by the 41, and also gives the redrawn districts their own figures.
    """
    rows = rows.reindex(columns=["district", "rain_date", "rain_mm", "normal_mm"])
    parents = {name: finder.former_districts(name) for name in rows["district"].unique()}
    sole_parent = {name: each[0] for name, each in parents.items() if len(each) == 1}
    former = (
        rows.assign(district=rows["district"].map(sole_parent))
        .groupby(["district", "rain_date"], as_index=False, sort=False)
        .mean()
    )
    redrawn = [area.name for area in finder.atlas.of_set(DISTRICTS_41) if area.former_districts]
    since = rows.loc[rows["district"].isin(finder.new_districts), "rain_date"].min()
    new = rows[rows["district"].isin(redrawn) & (rows["rain_date"] >= since)]
    return pd.concat(
        [former.assign(area_set=DISTRICTS_33), new.assign(area_set=DISTRICTS_41)], ignore_index=True
    )
