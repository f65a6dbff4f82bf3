"""The three steps over all the tables of one file, giving readings in which each counts once."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime

import numpy as np
import pandas as pd

from forecaster.errors import ForecasterError
from forecaster.geography.areas import STATE
from forecaster.geography.places import DistrictFinder
from forecaster.intake.district_averages import on_both_maps
from forecaster.intake.tables.cells import Sheet, read_sheets
from forecaster.intake.tables.headers import HEADER_SEARCH_ROWS, find_tables
from forecaster.intake.tables.placing import ENCODING_ADVICE, Place, Placer
from forecaster.intake.tables.reshape import reshape
from forecaster.intake.tables.summary import findings_in, gauge_remarks, table_remarks
from forecaster.intake.tables.validate import Sieve, Validated, validate
from forecaster.rain.gauges import GaugeRegister, KnownSite, Site
from forecaster.rain.readings import Finding
from forecaster.rain.sources import Source
from forecaster.rain.table_options import TableOptions
from forecaster.words import counted

# Repeats that differ by no more than rounding are one reading.
SAME_MM = 0.051
REJECTED_COLUMNS = ["sheet", "row_number", "place", "rain_date", "value", "reason", "detail"]


@dataclass(frozen=True)
class TableReadings:
    sites: Sequence[Site]
    gauge_days: pd.DataFrame
    """site (an index into the sites), rain_date and rain_mm, in date order."""
    gauge_hours: pd.DataFrame
    """The same, with ended_at and lists_dry_hours."""
    district_days: pd.DataFrame
    """area_set, district, rain_date, rain_mm and normal_mm."""
    district_source: Source
    rejected: pd.DataFrame
    """Has the REJECTED_COLUMNS."""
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
        summary = json.dumps([str(self.span), names, districts, sums])
        return hashlib.sha256(summary.encode()).hexdigest()

    def describe(self) -> str:
        """The layout, unit, dates and counts."""
        hours, districts = self.gauge_hours, self.district_days
        parts = [" and ".join(self.layouts), " to ".join(map(str, dict.fromkeys(self.span or ())))]
        if self.sites:
            count = counted(len(self.gauge_days) + len(hours), "reading")
            gauges = counted(len({site.gauge_id for site in self.sites}), "gauge")
            places = counted(len({s.new_district or s.district for s in self.sites}), "district")
            parts.append(f"{count} of {gauges} in {places}")
        if days := len(hours.drop_duplicates(["site", "rain_date"])):
            parts.append(f"hours summed into {counted(days, 'rain day')}")
        if len(districts := districts.drop_duplicates(["district", "rain_date"])):
            places = counted(districts["district"].nunique(), "district")
            parts.append(f"{counted(districts['rain_mm'].count(), 'reading')} of {places}")
        return "; ".join([*filter(None, parts), f"{len(self.rejected):,} set aside", *self.remarks])


def read_tables(
    content: bytes,
    options: TableOptions,
    finder: DistrictFinder,
    known: Sequence[KnownSite] = (),
    *,
    now: datetime,
) -> TableReadings:
    """Errors say what is wrong; the caller says with which file."""
    placer = Placer(finder, GaugeRegister(known))
    tables, skipped, refused_sheets = _validate_sheets(content, options, placer, now)
    places = [place for table in tables for place in table.places]
    rows, twins = _once_each(tables, places)
    taken = pd.concat([*(each for table in tables for each in table.sieve.taken), *twins])
    rejected = taken[taken["detail"] != ""].assign(place=lambda rows: rows["label"])
    rejected = rejected[REJECTED_COLUMNS].astype(dict.fromkeys(["sheet", "place", "value"], str))
    is_read = rows["rain_mm"].notna()
    if not is_read.any() and rejected.empty:
        is_foreign = (taken["reason"] == "other state").any()
        raise ForecasterError(f"it holds no readings{f' of {STATE}' if is_foreign else ''}.")
    dates = rows["rain_date"]
    span = (dates.min().date(), dates.max().date()) if is_read.any() else None
    sites, rows["site"] = _sites(rows, places, placer.register, span[1] if span else now.date())
    is_gauge, is_hour = rows["site"] >= 0, rows["ended_at"].notna()
    hours = rows.loc[is_hour, ["site", "rain_date", "rain_mm", "ended_at"]]
    districts = rows[~is_gauge & bool(span)]
    districts = districts.assign(district=np.array(places, object)[districts["place"]])
    remarks = table_remarks([each.table for each in tables], rows, taken)
    return TableReadings(
        sites,
        rows.loc[is_gauge & ~is_hour, ["site", "rain_date", "rain_mm"]],
        hours.assign(lists_dry_hours=bool((hours["rain_mm"] == 0).any())),
        on_both_maps(districts, finder),
        Source.DISTRICT_TABLE if all(t.is_imd_table for t in tables) else Source.OFFICE_TABLE,
        rejected.sort_values(["sheet", "row_number"], kind="stable", ignore_index=True),
        refused_sheets,
        span,
        list(dict.fromkeys(table.description for table in tables)),
        [*remarks, *skipped, *gauge_remarks(sites, known, finder.atlas)],
        findings_in(sites, rows, taken),
    )


def _validate_sheets(
    content: bytes, options: TableOptions, placer: Placer, now: datetime
) -> tuple[list[Validated], list[str], list[str]]:
    """The tables, a remark on each sheet that has none, and why any sheet was refused."""
    sheets = read_sheets(content, encoding=options.encoding)
    tables: list[Validated] = []
    without_table, refusals = [], []
    for sheet in sheets:
        if not (found := list(find_tables(sheet, options))):
            without_table.append(sheet)
        try:
            long = (reshape(sheet, table, options, placer.finder) for table in found)
            tables += [
                validate(each, options, placer, now) for each in long if each.row_numbers.size
            ]
        except ForecasterError as error:
            refusals.append(f"sheet {sheet.name!r}: {error}" if len(sheets) > 1 else str(error))
    if len(without_table) == len(sheets):
        raise _no_table_error(sheets)
    if not tables:
        raise ForecasterError(refusals[0] if refusals else "it has a header but no readings.")
    remarks = [f"no table of rain on sheet {s.name!r}" for s in without_table if s.codes.any()]
    return tables, remarks, refusals


def _no_table_error(sheets: Sequence[Sheet]) -> ForecasterError:
    rows = (list(filter(None, row)) for each in sheets for row in each[:HEADER_SEARCH_ROWS])
    fullest: list[str] = max(rows, key=len, default=[])
    if not fullest:
        return ForecasterError("it is empty.")
    return ForecasterError(
        f"no table of rain was found; its headings seem to be {', '.join(fullest)[:120]!r}. "
        "A table needs places, dates and each day's own rain; totals of a week, month or season "
        "cannot be used. Head the columns Station, District, Date and Rainfall (mm), or name "
        "them with options such as --column rain=HEADING. "
        f"If the headings look garbled, {ENCODING_ADVICE}."
    )


def _once_each(
    tables: list[Validated], places: list[Place]
) -> tuple[pd.DataFrame, list[pd.DataFrame]]:
    """The tables' sound rows in date order; and those taken out as conflicts or repeats."""
    starts = np.cumsum([0, *(len(table.places) for table in tables)], dtype=np.int32)
    sound = (table.sieve.rows[table.sieve.is_kept] for table in tables)
    rows = pd.concat(
        [
            each.assign(place=each["place"] + start)
            for each, start in zip(sound, starts, strict=False)
        ],
        ignore_index=True,
    )
    if "ended_at" not in rows:
        rows["ended_at"] = np.datetime64("NaT", "s")
    names = np.array([each.gauge_id if isinstance(each, Site) else each for each in places], object)
    # An hour's key is odd, so that one ending at midnight is not taken for the day.
    seconds = (rows["ended_at"] + np.timedelta64(1, "s")).fillna(rows["rain_date"]).astype(np.int64)
    key = seconds.to_numpy() * len(names) + pd.factorize(names)[0][rows["place"]]
    order = np.argsort(key, kind="stable")
    sieve, key = Sieve(rows.take(order).reset_index(drop=True)), key[order]
    if (is_repeat := np.append(False, key[1:] == key[:-1])[: len(key)]).any():
        amounts = sieve.rows["rain_mm"].groupby(key)
        is_conflict = amounts.transform("max") - amounts.transform("min") > SAME_MM
        sieve.take(
            "conflict", is_conflict, "the file gives conflicting amounts for one place and time"
        )
        sieve.take("repeat", is_repeat)
        # Of IMD's "no data" and a figure for the same day, the figure is the reading.
        sieve.rows["rain_mm"] = amounts.transform("first")
    return sieve.rows[sieve.is_kept], sieve.taken


def _sites(
    rows: pd.DataFrame, places: list[Place], register: GaugeRegister, last_date: date
) -> tuple[list[Site], pd.Series]:
    """The distinct sites that have readings, and each row's index among them, or -1."""
    sites: dict[Site, int] = {}
    numbers = np.full(len(places), -1, np.int32)
    for at in np.flatnonzero(np.bincount(rows["place"])):
        if isinstance(site := places[at], Site):
            numbers[at] = sites.setdefault(register.locate(site, until=last_date), len(sites))
    return list(sites), pd.Series(numbers[rows["place"]], rows.index)
