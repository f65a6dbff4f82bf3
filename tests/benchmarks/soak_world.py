"""The soak's outside world: a real monsoon, as feeds, weather models and gauges report it."""

from datetime import UTC, date, timedelta
from functools import cache, lru_cache

import netCDF4
import numpy as np

from forecaster.geography.grids import COARSE, FINE
from forecaster.rain.days import DAY, date_range
from tests import servers
from tests.weather import DISTRICTS, grid_bytes

RECORD_YEAR = 2017
# The record is replayed in a year for which the weather models have archives.
YEAR = 2026
GAUGE_DISTRICT = "Kota"
GAUGES = {
    "Ladpura": (25.15, 75.85),
    "Digod": (25.22, 76.09),
    "Sangod": (24.92, 76.28),
    "Kanwas": (24.87, 76.11),
    "Pipalda": (25.52, 76.44),
    "Ramganj Mandi": (24.65, 75.94),
}
DOWNPOUR_MM = 95
FINE_CELLS = COARSE.cell_of(*np.meshgrid(FINE.latitudes, FINE.longitudes, indexing="ij"))
GAUGE_CELLS = COARSE.cell_of(*np.array(list(GAUGES.values())).T)
NAMES = [area.name for area in DISTRICTS]


def read_record(folder):
    """IMD's 1 degree grid for the record's year and the one before, by the day of its replay."""
    years_mm = []
    for year in (RECORD_YEAR - 1, RECORD_YEAR):
        with netCDF4.Dataset(next(folder.glob(f"*{year}.nc"))) as dataset:
            years_mm.append(np.ma.filled(dataset["RAINFALL"][:].astype(np.float32), np.nan))
    rain_mm, last_day = np.concatenate(years_mm), date(YEAR, 12, 31)
    return dict(
        zip(date_range(last_day - (len(rain_mm) - 1) * DAY, last_day), rain_mm, strict=True)
    )


class World:
    """Serves the truth. The guidance is the truth times a random factor, so it shows no skill."""

    def __init__(self, record_mm, imd, mirror, first_day):
        self.record_mm, self.imd, self.mirror = record_mm, imd, mirror
        self.table_from = first_day - 9 * DAY
        self.guidance_mm = lru_cache(maxsize=16)(self._guidance_mm)
        self.district_mm = cache(self._district_mm)
        mirror.total_mm = self._total_mm

    def add_downpour(self, day):
        """Real heavy rain at the gauges is too rare to exercise revisions, so some is added."""
        cells = self.record_mm[day].reshape(-1)
        cells[GAUGE_CELLS] = np.maximum(cells[GAUGE_CELLS], DOWNPOUR_MM)
        self.district_mm.cache_clear()

    def gauge_mm(self, day):
        spread = np.random.default_rng(day.toordinal()).uniform(0.85, 1.15, len(GAUGES))
        return (self.record_mm[day].ravel()[GAUGE_CELLS] * spread).round(1)

    def wettest_mm(self, first_day, last_day):
        """The most that any true reading of a district or a gauge shows."""
        days = date_range(first_day, last_day)
        return max(max(*self.district_mm(day), *self.gauge_mm(day)) for day in days)

    def grid(self, day):
        return self.record_mm[day].ravel()[FINE_CELLS]

    def table(self, last_day, false_mm=None):
        """`false_mm` takes the place of the last day's amounts, by district."""
        rows = {
            (day, name): rain_mm
            for day in date_range(max(self.table_from, last_day - 40 * DAY), last_day)
            for name, rain_mm in zip(NAMES, self.district_mm(day), strict=True)
        } | {(last_day, name): rain_mm for name, rain_mm in (false_mm or {}).items()}
        return servers.district_table(
            ("RAJASTHAN", name, day, f"{rain_mm:.1f}", 3, "N")
            for (day, name), rain_mm in rows.items()
        )

    def gauge_file(self, day, amounts_mm):
        rows = (
            f"{name},{GAUGE_DISTRICT},{latitude},{longitude},{day},{rain_mm:.1f}\n"
            for (name, (latitude, longitude)), rain_mm in zip(
                GAUGES.items(), amounts_mm, strict=True
            )
        )
        return "station,district,latitude,longitude,date,rain_mm\n" + "".join(rows)

    def publish(self, last_day, now):
        """Offer the readings up to a day, and the runs that have had eight hours to finish."""
        self.imd.replies = {
            day: lambda reply, day=day: reply.send(grid_bytes(self.grid(day)))
            for day in self.record_mm
            if day <= last_day
        } | {"table": lambda reply: reply.send(self.table(last_day))}
        self.mirror.newest_at = now.astimezone(UTC) - timedelta(hours=8)

    def _district_mm(self, day):
        return DISTRICTS.grid_means(self.record_mm[day][None], COARSE)[0]

    def _guidance_mm(self, model, run_at):
        """Totals from the run's start, every three hours, for each cell."""
        random = np.random.default_rng([len(model), ord(model[0]), int(run_at.timestamp())])
        # The rain day that holds an instant ends at the next 03 UTC.
        days = [(run_at + timedelta(hours=hour + 21)).date() for hour in range(0, 192, 3)]
        factors = {day: random.uniform(0.3, 1.1) for day in sorted(set(days))}
        steps_mm = [np.nan_to_num(self.record_mm[day].ravel()) * factors[day] / 8 for day in days]
        return np.cumsum([np.zeros_like(steps_mm[0]), *steps_mm], axis=0)

    def _total_mm(self, file, hour):
        def at_places(latitude, longitude):
            is_near = (abs(latitude - 26) < 9) & (abs(longitude - 76) < 9)
            cells = COARSE.cell_of(
                np.where(is_near, latitude, 26), np.where(is_near, longitude, 76)
            )
            return self.guidance_mm(file.model, file.run_at)[hour // 3][cells]

        return at_places
