"""All the tables of one file as one set of readings, in which each counts once."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np
import pandas as pd

from forecaster.errors import ForecasterError
from forecaster.geography.districts import STATE
from forecaster.intake.options import TableOptions
from forecaster.intake.tables.checks import rejected_rows
from forecaster.intake.tables.dates import NO_TIME
from forecaster.intake.tables.entries import Entries, read_entries
from forecaster.intake.tables.layouts import find_tables, no_table_error
from forecaster.intake.tables.placing import Area, Spot
from forecaster.intake.tables.remarks import findings_in, gauge_remarks, table_remarks
from forecaster.intake.tables.sheets import Sheet
from forecaster.rain.days import READING_TIME
from forecaster.rain.gauges import GaugeRegister, KnownSite, Site
from forecaster.rain.readings import Finding
from forecaster.rain.sources import Source

MINUTES_A_DAY = 1440
READING_MINUTE = 60 * READING_TIME.hour + READING_TIME.minute
# Repeats that differ by no more than rounding are one reading.
SAME_MM = 0.051


@dataclass(frozen=True)
class TableReadings:
    sites: Sequence[Site]
    gauge_days: pd.DataFrame
    """site (an index into the sites), rain_date and rain_mm, in date order."""
    gauge_hours: pd.DataFrame
    """The same, with ended_at and lists_dry_hours."""
    district_days: pd.DataFrame
    """district, rain_date, rain_mm and normal_mm."""
    district_source: Source
    rejected: pd.DataFrame
    """sheet, row_number, place, rain_date, value, reason and detail."""
    refused_sheets: Sequence[str]
    span: tuple[date, date] | None
    """The first and last rain day; None if every reading was set aside."""
    layouts: Sequence[str]
    remarks: Sequence[str]
    findings: Sequence[Finding]

    def digest(self) -> str:
        """Tells one reading of a file from another that options or a later day made different."""
        names = [(site.district, site.name, site.code) for site in self.sites]
        frames = self.gauge_days, self.gauge_hours, self.district_days
        sums = [(len(rows), round(rows["rain_mm"].sum(), 1)) for rows in frames]
        districts = sorted(self.district_days["district"].unique())
        return hashlib.sha256(
            json.dumps([str(self.span), names, districts, sums]).encode()
        ).hexdigest()


def read_tables(
    sheets: Sequence[Sheet], options: TableOptions, known: Sequence[KnownSite] = (), *, today: date
) -> TableReadings:
    """Errors say what is wrong; the caller says with which file."""
    register = GaugeRegister(known)
    tables, skipped, refused_sheets = _read_sheets(sheets, options, register, today)
    spots = [spot for table in tables for spot in table.spots]
    entries, conflicts, repeats = _once_each(tables, spots)
    rejected = [*(rows for table in tables for rows in table.rejected), conflicts]
    if entries.empty and not sum(map(len, rejected)):
        is_foreign = any(table.foreign_rows for table in tables)
        raise ForecasterError(f"it holds no readings{f' of {STATE}' if is_foreign else ''}.")
    is_hour = entries["minute"].to_numpy() != NO_TIME
    is_gauge = np.array([isinstance(spot, Site) for spot in spots])[entries["spot"]]
    days = entries["date"].to_numpy() + (entries["minute"].to_numpy() > READING_MINUTE)
    span = (_as_date(days.min()), _as_date(days.max())) if len(days) else None
    entries["rain_date"] = (days * np.int64(86400)).view("datetime64[s]")
    sites, entries["site"] = _sites_in_use(entries, spots, register, span[1] if span else today)
    is_imd_table = all(table.is_imd_table for table in tables)
    return TableReadings(
        sites,
        entries.loc[is_gauge & ~is_hour, ["site", "rain_date", "rain_mm"]],
        _hours(entries[is_hour]),
        _district_days(entries[~is_gauge], spots),
        Source.DISTRICT_TABLE if is_imd_table else Source.OFFICE_TABLE,
        pd.concat(rejected).sort_values(["sheet", "row_number"], kind="stable", ignore_index=True),
        refused_sheets,
        span,
        list(dict.fromkeys(table.description for table in tables)),
        [*table_remarks(tables, repeats=repeats), *skipped, *gauge_remarks(sites, known)],
        findings_in(tables, sites),
    )


def _read_sheets(
    sheets: Sequence[Sheet], options: TableOptions, register: GaugeRegister, today: date
) -> tuple[list[Entries], list[str], list[str]]:
    """The tables, a remark on each sheet that has none, and why any sheet was refused."""
    found = [find_tables(sheet, options) for sheet in sheets]
    if not any(found):
        raise no_table_error(sheets)
    tables: list[Entries] = []
    remarks, refusals = [], []
    for sheet, on_sheet in zip(sheets, found, strict=True):
        try:
            read = [read_entries(table, options, register, today=today) for table in on_sheet]
        except ForecasterError as error:
            refusals.append(f"sheet {sheet.name!r}: {error}" if len(sheets) > 1 else str(error))
            continue
        tables += filter(None, read)
        if not on_sheet and sheet.codes.any():
            remarks.append(f"no table of rain on sheet {sheet.name!r}")
    if not tables:
        raise ForecasterError(refusals[0] if refusals else "it has a header but no readings.")
    return tables, remarks, refusals


def _once_each(tables: list[Entries], spots: list[Spot]) -> tuple[pd.DataFrame, pd.DataFrame, int]:
    """The entries in date order, those that contradict each other, and the count of repeats."""
    starts = np.cumsum([0, *(len(table.spots) for table in tables)], dtype=np.int32)
    entries = pd.concat(
        [
            table.accepted.assign(spot=table.accepted["spot"] + start)
            for table, start in zip(tables, starts, strict=False)
        ],
        ignore_index=True,
    )
    names = [spot.gauge_id if isinstance(spot, Site) else spot for spot in spots]
    numbers = {name: number for number, name in enumerate(names)}
    key = entries["date"].to_numpy(np.int64) * (MINUTES_A_DAY + 2) + entries["minute"].to_numpy()
    key *= len(spots)
    key += np.array([numbers[name] for name in names], np.int32)[entries["spot"]]
    order = np.argsort(key, kind="stable")
    key = key[order]
    is_repeat = np.append(False, key[1:] == key[:-1])[: len(key)]
    is_conflict = np.zeros(len(key), bool)
    if is_repeat.any():
        rain_mm, firsts = entries["rain_mm"].to_numpy()[order], np.flatnonzero(~is_repeat)
        spread_mm = np.fmax.reduceat(rain_mm, firsts) - np.fmin.reduceat(rain_mm, firsts)
        is_conflict = (spread_mm > SAME_MM)[np.cumsum(~is_repeat) - 1]
        # Of IMD's "no data" and a figure for the same day, the figure is the reading.
        order = order[np.lexsort((np.isnan(rain_mm), key))]
    conflicts = _conflicts(entries.take(order[is_conflict]), tables)
    kept = entries.drop(columns="row_number").take(order[~is_repeat & ~is_conflict])
    return kept, conflicts, int(np.sum(is_repeat & ~is_conflict))


def _conflicts(entries: pd.DataFrame, tables: list[Entries]) -> pd.DataFrame:
    sheets = [table.table.sheet.name for table in tables for _ in table.labels]
    places = [str(label) for table in tables for label in table.labels]
    return rejected_rows(
        sheet=np.array(sheets, object)[entries["spot"]],
        row_number=entries["row_number"].to_numpy(),
        place=np.array(places, object)[entries["spot"]],
        rain_date=entries["date"].to_numpy().astype("datetime64[D]"),
        value=entries["rain_mm"].map("{:g}".format).to_numpy(object),
        reason="conflict",
        detail="the file gives conflicting amounts for one place and time",
    )


def _sites_in_use(
    entries: pd.DataFrame, spots: list[Spot], register: GaugeRegister, last_date: date
) -> tuple[list[Site], pd.Series]:
    """The distinct sites that have readings, and each entry's index among them."""
    sites: dict[Site, int] = {}
    numbers = np.full(len(spots), -1, np.int32)
    for at in np.flatnonzero(np.bincount(entries["spot"])):
        if isinstance(spot := spots[at], Site):
            numbers[at] = sites.setdefault(register.locate(spot, until=last_date), len(sites))
    return list(sites), pd.Series(numbers[entries["spot"]], entries.index, copy=False)


def _hours(entries: pd.DataFrame) -> pd.DataFrame:
    minutes = entries["date"].to_numpy(np.int64) * MINUTES_A_DAY + entries["minute"].to_numpy()
    ended_at = (60 * minutes).view("datetime64[s]")
    hours = entries[["site", "rain_date", "rain_mm"]]
    return hours.assign(ended_at=ended_at, lists_dry_hours=bool((hours["rain_mm"] == 0).any()))


def _district_days(entries: pd.DataFrame, spots: list[Spot]) -> pd.DataFrame:
    """A former district that comes in parts, as Barmer and Balotra, takes their mean."""
    names = np.array([spot.district if isinstance(spot, Area) else "" for spot in spots], object)
    return (
        entries.reindex(columns=["rain_date", "rain_mm", "normal_mm"])
        .assign(district=names[entries["spot"]])
        .groupby(["district", "rain_date"], as_index=False, sort=False)
        .mean()
    )


def _as_date(days_since_1970: int) -> date:
    return date.fromisoformat(str(np.datetime64(int(days_since_1970), "D")))
