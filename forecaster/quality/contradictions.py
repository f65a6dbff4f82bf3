"""Sources that contradict each other: which of them to doubt."""

import numpy as np

from forecaster.geography.grids import Rain
from forecaster.quality.accounts import Account, Doubt
from forecaster.quality.extremes import EXTREME_MM
from forecaster.quality.points import Kind, Mask
from forecaster.quality.witnesses import DRY_MM, SUPPORT_SHARE, Witnesses
from forecaster.rain.classes import HEAVY_MM, MODERATE_MM, RAINY_MM
from forecaster.rain.days import MONSOON_MONTHS
from forecaster.rain.sources import GRID_SOURCES, OFFICE_SOURCES, SOURCE_NAMES, Source
from forecaster.rain.verdicts import Extent, Rule, Verdict

# IMD's products share most of their gauges, so they never truly disagree in this many districts.
MANY_DISTRICTS = 4
# Moderate rain is doubted only if it is denied in this many.
WIDESPREAD_DISTRICTS = 10
# A source denies an amount if it reads less than this share of it.
DENIAL_SHARE = 1 / 4
# Gauges that agree among themselves see local storms that a feed can miss, up to this average.
GAUGES_DENIED_FROM_MM = 150
# Both feeds overrule gauges that are off by this factor, and by a moderate day's rain.
OVERRULING_FACTOR = 2
# They overrule a whole file whose sum is off by this factor, as one in the wrong unit is.
WRONG_UNIT_FACTOR = 4
WRONG_UNIT_FROM_MM = 5
WRONG_UNIT_DISTRICTS = 3


def doubt_zeros_or_rain(dry: Account, witnesses: Witnesses) -> None:
    """One source is zero all over the state while one of IMD's shows rain in many districts."""
    rivals = [each for each in witnesses.others(dry) if each.source not in OFFICE_SOURCES]
    if Kind.GAUGES in dry.layers or not rivals:
        return
    dry_mm = dry.district_mm()
    for day in np.flatnonzero(~(dry_mm > 0).any(axis=1)).tolist():
        for wet in rivals:
            wet_mm = wet.layers[Kind.DISTRICTS].believed_mm[day]
            if ((dry_mm[day] == 0) & (wet_mm >= RAINY_MM)).sum() < MANY_DISTRICTS:
                continue
            if _is_rain_less_plausible(wet, dry, day, witnesses):
                why = f"{SOURCE_NAMES[dry.source]} is zero everywhere, which is the likelier"
                wet.doubt_day(day, Doubt(Verdict.UNCONFIRMED, Rule.CONTRADICTED, Extent.DAY, why))
            else:
                why = f"it is zero everywhere while {SOURCE_NAMES[wet.source]} shows rain"
                dry.doubt_day(day, Doubt(Verdict.SET_ASIDE, Rule.FALSE_ZEROS, Extent.DAY, why))


def _is_rain_less_plausible(wet: Account, dry: Account, day: int, witnesses: Witnesses) -> bool:
    """A third source decides, or else the guidance, or else the season."""
    days, layer = np.array([day]), wet.layers[Kind.DISTRICTS]
    is_wet = layer.believed_mm[day] >= RAINY_MM
    thirds = [each.district_mm(days) for each in witnesses.others(wet) if each is not dry]
    for said_mm in (*thirds, witnesses.guidance_mm(days)):
        is_heard = is_wet & np.isfinite(said_mm[0])
        if is_heard.any() and said_mm[0, is_heard].mean() >= DRY_MM:
            return False
        if is_heard.sum() >= MANY_DISTRICTS:
            return True
    is_in_season = wet.months[day] + 1 in MONSOON_MONTHS
    is_already_doubted = (layer.cause[day] >= 0).sum() >= MANY_DISTRICTS
    is_rare = (layer.sent_mm[day] >= _deniable_mm(wet)[day]).any()
    return bool(is_already_doubted or (is_rare and not is_in_season))


def doubt_denied_rain(account: Account, witnesses: Witnesses) -> None:
    """Rain of which the other sources, or for lack of them the guidance, show no sign."""
    mean_mm = account.district_mm()
    is_heavy = mean_mm >= _deniable_mm(account)
    is_wet = is_heavy if Kind.GAUGES in account.layers else mean_mm >= MODERATE_MM
    days = np.flatnonzero(is_heavy.any(axis=1) | (is_wet.sum(axis=1) >= WIDESPREAD_DISTRICTS))
    if not days.size:
        return
    mean_mm, read_mm = mean_mm[days], witnesses.denial_mm(account, days)
    is_unforeseen = np.isnan(read_mm) & witnesses.was_forecast_dry(days) & (mean_mm >= EXTREME_MM)
    is_denied = is_wet[days] & ((read_mm < DENIAL_SHARE * mean_mm) | is_unforeseen)
    is_denied &= ~(witnesses.support_mm(account, days) >= SUPPORT_SHARE * mean_mm)
    is_spoilt = is_denied.sum(axis=1) >= WIDESPREAD_DISTRICTS
    is_spoilt |= (is_denied & is_heavy[days]).sum(axis=1) >= MANY_DISTRICTS
    is_due = is_denied & (is_heavy[days] | is_spoilt[:, None])
    for row, district in sorted(np.argwhere(is_due).tolist(), key=lambda at: -mean_mm[*at]):
        day, why = int(days[row]), "no weather model foresaw rain there"
        if not is_unforeseen[row, district]:
            why = f"{witnesses.named(account, day)} had only {read_mm[row, district]:.0f} mm there"
        if is_spoilt[row]:
            why = f"it has {mean_mm[row, district]:.0f} mm in {_name(account, district)}, but {why}"
            account.doubt_day(day, Doubt(Verdict.UNCONFIRMED, Rule.CONTRADICTED, Extent.DAY, why))
        else:
            extent = Extent.DISTRICT if Kind.GAUGES in account.layers else Extent.READING
            doubt = Doubt(Verdict.UNCONFIRMED, Rule.CONTRADICTED, extent, why)
            account.doubt_district(day, district, doubt)


def doubt_dry_districts(table: Account, witnesses: Witnesses) -> None:
    """A zero in a table must not hide heavy rain that a grid is believed to show."""
    for grid in witnesses.others(table):
        if grid.cell_layers:
            grid_mm = grid.district_mm()
            is_false = (table.district_mm() == 0) & (grid_mm >= HEAVY_MM)
            for day, district in np.argwhere(is_false).tolist():
                why = f"{SOURCE_NAMES[grid.source]} has {grid_mm[day, district]:.0f} mm there"
                doubt = Doubt(Verdict.UNCONFIRMED, Rule.FALSE_ZEROS, Extent.READING, why)
                table.doubt_district(day, district, doubt)


def overrule_gauges(gauges: Account, witnesses: Witnesses) -> None:
    """Gauges stop leading where IMD's table and grid both say otherwise."""
    feeds_mm = _both_feeds(witnesses)
    if feeds_mm is None:
        return
    mean_mm = gauges.district_mm()
    # Whichever feed is nearer to the gauges, or the gauges themselves if they lie between.
    imd_mm = np.clip(mean_mm, feeds_mm.min(axis=0), feeds_mm.max(axis=0))
    more_mm, less_mm = np.maximum(mean_mm, imd_mm), np.minimum(mean_mm, imd_mm)
    is_off = (more_mm >= OVERRULING_FACTOR * less_mm) & (more_mm - less_mm >= MODERATE_MM)
    is_spoilt = _is_file_spoilt(mean_mm, imd_mm, is_off)
    for day in np.flatnonzero(is_spoilt).tolist():
        is_both = np.isfinite(imd_mm[day])
        why = _against_imd(mean_mm[day, is_both].mean(), imd_mm[day, is_both].mean())
        gauges.doubt_day(day, Doubt(Verdict.UNCONFIRMED, Rule.CONTRADICTED, Extent.DAY, why))
    for day, district in np.argwhere(is_off & ~is_spoilt[:, None]).tolist():
        why = _against_imd(mean_mm[day, district], imd_mm[day, district])
        doubt = Doubt(Verdict.UNCONFIRMED, Rule.CONTRADICTED, Extent.DISTRICT, why)
        gauges.doubt_district(day, district, doubt)


def _both_feeds(witnesses: Witnesses) -> Rain | None:
    """(2, days, districts): the table, and the best grid that has a figure."""
    by_source = {account.source: account for account in witnesses.accounts}
    grids = [by_source[source].district_mm() for source in GRID_SOURCES if source in by_source]
    if not grids or Source.DISTRICT_TABLE not in by_source:
        return None
    grid_mm = grids[0]
    for lesser_mm in grids[1:]:
        grid_mm = np.where(np.isnan(grid_mm), lesser_mm, grid_mm)
    return np.stack([by_source[Source.DISTRICT_TABLE].district_mm(), grid_mm])


def _is_file_spoilt(mean_mm: Rain, imd_mm: Rain, is_off: Mask) -> Mask:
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


def _deniable_mm(account: Account) -> Rain:
    """(days, districts): heavy rain, or half the season's record where that is less."""
    from_mm = np.minimum(account.region.districts.records_mm / 2, HEAVY_MM)
    if Kind.GAUGES in account.layers:
        from_mm = np.full_like(from_mm, GAUGES_DENIED_FROM_MM)
    return np.asarray(from_mm[account.months])


def _name(account: Account, district: int) -> str:
    return account.region.atlas.districts.names[district]
