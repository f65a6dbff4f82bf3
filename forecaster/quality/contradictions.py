"""Sources that contradict each other: which of them to doubt."""

import numpy as np

from forecaster.geography.grids import Mask, Rain
from forecaster.quality.cross_check import DRY_MM, SUPPORT_SHARE, CrossCheck
from forecaster.quality.extremes import EXTREME_MM
from forecaster.quality.points import PointKind
from forecaster.quality.source_readings import Doubt, SourceReadings
from forecaster.rain.classes import HEAVY_MM, MODERATE_MM, RAINY_MM
from forecaster.rain.days import MONSOON_MONTHS
from forecaster.rain.sources import GRID_SOURCES, OFFICE_SOURCES, SOURCE_NAMES, Source
from forecaster.rain.verdicts import Extent, Rule, Verdict

# IMD's products share most of their gauges, so they never truly disagree in this many districts.
MANY_DISTRICTS = 4
# Moderate rain is doubted only if other sources deny it in this many districts.
WIDESPREAD_DISTRICTS = 10
# A source denies an amount if it reads less than this share of it.
DENIAL_SHARE = 1 / 4
# A feed can miss a local storm, so one feed alone does not deny a gauge average below this.
GAUGES_DENIED_FROM_MM = 150
# Both feeds overrule gauges that are off by this factor, and by a moderate day's rain.
OVERRULING_FACTOR = 2
# They overrule a whole file whose sum is off by this factor, as one in the wrong unit is.
WRONG_UNIT_FACTOR = 4
WRONG_UNIT_FROM_MM = 5
WRONG_UNIT_DISTRICTS = 3


def doubt_zeros_or_rain(dry: SourceReadings, cross_check: CrossCheck) -> None:
    """One source is zero all over the state while one of IMD's shows rain in many districts."""
    rivals = [each for each in cross_check.others(dry) if each.source not in OFFICE_SOURCES]
    if dry.is_gauges or not rivals:
        return
    dry_mm = dry.district_mm()
    for day in np.flatnonzero(~(dry_mm > 0).any(axis=1)).tolist():
        for wet in rivals:
            wet_mm = wet.layers[PointKind.DISTRICTS].believed_mm[day]
            if ((dry_mm[day] == 0) & (wet_mm >= RAINY_MM)).sum() < MANY_DISTRICTS:
                continue
            if _is_rain_less_plausible(wet, dry, day, cross_check):
                why = f"{SOURCE_NAMES[dry.source]} is zero everywhere, which is the likelier"
                wet.doubt_day(day, Doubt(Verdict.UNCONFIRMED, Rule.CONTRADICTED, Extent.DAY, why))
            else:
                why = f"it is zero everywhere while {SOURCE_NAMES[wet.source]} shows rain"
                dry.doubt_day(day, Doubt(Verdict.SET_ASIDE, Rule.FALSE_ZEROS, Extent.DAY, why))


def _is_rain_less_plausible(
    wet: SourceReadings, dry: SourceReadings, day: int, cross_check: CrossCheck
) -> bool:
    """A third source decides, or else the guidance, or else the season."""
    days, layer = np.array([day]), wet.layers[PointKind.DISTRICTS]
    is_wet = layer.believed_mm[day] >= RAINY_MM
    thirds = [each.district_mm(days) for each in cross_check.others(wet) if each is not dry]
    for third_mm in (*thirds, cross_check.guidance_mm(days)):
        is_compared = is_wet & np.isfinite(third_mm[0])
        if is_compared.any() and third_mm[0, is_compared].mean() >= DRY_MM:
            return False
        if is_compared.sum() >= MANY_DISTRICTS:
            return True
    is_in_season = wet.months[day] + 1 in MONSOON_MONTHS
    is_already_doubted = (layer.cause[day] >= 0).sum() >= MANY_DISTRICTS
    is_rare = (layer.sent_mm[day] >= _deniable_mm(wet)[day]).any()
    return bool(is_already_doubted or (is_rare and not is_in_season))


def doubt_denied_rain(readings: SourceReadings, cross_check: CrossCheck) -> None:
    """Rain of which the other sources, or for lack of them the guidance, show no sign."""
    mean_mm = readings.district_mm()
    is_heavy = mean_mm >= _deniable_mm(readings)
    is_wet = is_heavy if readings.is_gauges else mean_mm >= MODERATE_MM
    days = np.flatnonzero(is_heavy.any(axis=1) | (is_wet.sum(axis=1) >= WIDESPREAD_DISTRICTS))
    if not days.size:
        return
    mean_mm, read_mm = mean_mm[days], cross_check.denial_mm(readings, days)
    is_unforeseen = np.isnan(read_mm) & cross_check.was_forecast_dry(days) & (mean_mm >= EXTREME_MM)
    is_denied = is_wet[days] & ((read_mm < DENIAL_SHARE * mean_mm) | is_unforeseen)
    is_denied &= ~(cross_check.support_mm(readings, days) >= SUPPORT_SHARE * mean_mm)
    is_bad_day = is_denied.sum(axis=1) >= WIDESPREAD_DISTRICTS
    is_bad_day |= (is_denied & is_heavy[days]).sum(axis=1) >= MANY_DISTRICTS
    is_due = is_denied & (is_heavy[days] | is_bad_day[:, None])
    for row, district in sorted(np.argwhere(is_due).tolist(), key=lambda at: -mean_mm[*at]):
        day, why = int(days[row]), "no weather model foresaw rain there"
        if not is_unforeseen[row, district]:
            others = cross_check.other_names(readings, day)
            why = f"{others} had only {read_mm[row, district]:.0f} mm there"
        if is_bad_day[row]:
            name = readings.region.atlas.districts.names[district]
            why = f"it has {mean_mm[row, district]:.0f} mm in {name}, but {why}"
            readings.doubt_day(day, Doubt(Verdict.UNCONFIRMED, Rule.CONTRADICTED, Extent.DAY, why))
        else:
            extent = Extent.DISTRICT if readings.is_gauges else Extent.READING
            doubt = Doubt(Verdict.UNCONFIRMED, Rule.CONTRADICTED, extent, why)
            readings.doubt_district(day, district, doubt)


def doubt_dry_districts(table: SourceReadings, cross_check: CrossCheck) -> None:
    """A zero in a table must not hide heavy rain that a grid is believed to show."""
    for grid in cross_check.others(table):
        if grid.cell_layers:
            grid_mm = grid.district_mm()
            is_false = (table.district_mm() == 0) & (grid_mm >= HEAVY_MM)
            for day, district in np.argwhere(is_false).tolist():
                why = f"{SOURCE_NAMES[grid.source]} has {grid_mm[day, district]:.0f} mm there"
                doubt = Doubt(Verdict.UNCONFIRMED, Rule.FALSE_ZEROS, Extent.READING, why)
                table.doubt_district(day, district, doubt)


def overrule_gauges(gauges: SourceReadings, cross_check: CrossCheck) -> None:
    """Gauges stop leading where IMD's table and grid both say otherwise."""
    feeds_mm = _both_feeds(cross_check)
    if feeds_mm is None:
        return
    mean_mm = gauges.district_mm()
    # Whichever feed is nearer to the gauges, or the gauges themselves if they lie between.
    imd_mm = np.clip(mean_mm, feeds_mm.min(axis=0), feeds_mm.max(axis=0))
    more_mm, less_mm = np.maximum(mean_mm, imd_mm), np.minimum(mean_mm, imd_mm)
    is_off = (more_mm >= OVERRULING_FACTOR * less_mm) & (more_mm - less_mm >= MODERATE_MM)
    is_bad_day = _is_whole_file_off(mean_mm, imd_mm, is_off)
    for day in np.flatnonzero(is_bad_day).tolist():
        is_both = np.isfinite(imd_mm[day])
        why = _against_imd(mean_mm[day, is_both].mean(), imd_mm[day, is_both].mean())
        gauges.doubt_day(day, Doubt(Verdict.UNCONFIRMED, Rule.CONTRADICTED, Extent.DAY, why))
    for day, district in np.argwhere(is_off & ~is_bad_day[:, None]).tolist():
        why = _against_imd(mean_mm[day, district], imd_mm[day, district])
        doubt = Doubt(Verdict.UNCONFIRMED, Rule.CONTRADICTED, Extent.DISTRICT, why)
        gauges.doubt_district(day, district, doubt)


def _both_feeds(cross_check: CrossCheck) -> Rain | None:
    """(2, days, districts): the table, and the best grid that has a figure."""
    by_source = {readings.source: readings for readings in cross_check.sources}
    grids = [by_source[source].district_mm() for source in GRID_SOURCES if source in by_source]
    if not grids or Source.DISTRICT_TABLE not in by_source:
        return None
    grid_mm = grids[0]
    for lesser_mm in grids[1:]:
        grid_mm = np.where(np.isnan(grid_mm), lesser_mm, grid_mm)
    return np.stack([by_source[Source.DISTRICT_TABLE].district_mm(), grid_mm])


def _is_whole_file_off(mean_mm: Rain, imd_mm: Rain, is_off: Mask) -> Mask:
    """(days,): most of the wet districts are off, or the sum is, so the rest cannot be trusted."""
    wetter_mm, off = np.maximum(mean_mm, imd_mm), is_off.sum(axis=1)
    is_mostly_off = (off >= 2) & (2 * off > (wetter_mm >= MODERATE_MM).sum(axis=1))
    sums_mm = np.nansum([np.where(np.isnan(imd_mm), 0, mean_mm), imd_mm], axis=2)
    is_scaled = sums_mm.max(axis=0) >= WRONG_UNIT_FACTOR * sums_mm.min(axis=0)
    is_wet = (wetter_mm >= WRONG_UNIT_FROM_MM).sum(axis=1) >= WRONG_UNIT_DISTRICTS
    return np.asarray(is_mostly_off | (is_scaled & is_wet))


def _against_imd(mean_mm: float, imd_mm: float) -> str:
    return (
        f"the gauges average {mean_mm:.0f} mm where IMD’s table and grid both have about "
        f"{imd_mm:.0f} mm, so check the file's unit and date"
    )


def _deniable_mm(readings: SourceReadings) -> Rain:
    """(days, districts): heavy rain, or half the season's record where that is less."""
    from_mm = np.minimum(readings.region.districts.records_mm / 2, HEAVY_MM)
    if readings.is_gauges:
        from_mm = np.full_like(from_mm, GAUGES_DENIED_FROM_MM)
    return np.asarray(from_mm[readings.months])
