"""A real monsoon, day by day under a moved clock, with random faults and kills.

    python -m tests.benchmarks.soak FOLDER_OF_1_DEGREE_FILES [--days 122] [--seed 0]

The loopback IMD serves the 2017 record on the 0.25 degree layout and as a district table.
Cron is played by calling `run --when-due` every hour until the day's work is done.
"""

import argparse
import random
import subprocess
import tempfile
from collections import Counter
from datetime import date
from pathlib import Path

import netCDF4
import numpy as np

from forecaster.geography.districts import district_names
from forecaster.geography.grids import COARSE, FINE
from forecaster.home import Home
from forecaster.rain.days import DAY, date_range
from tests import servers
from tests.office import Office, at
from tests.weather import DISTRICTS, grid_bytes

FIRST_DAY = date(2017, 6, 1)
RECIPIENTS = ("kota@example.org", "state@example.org")
HOURS = [f"{hour:02}:30" for hour in range(9, 24)]
BAD_REPLIES = {
    "404": servers.status(404),
    "503": servers.status(503),
    "dropped connection": servers.hang_up,
    "web page": b"<html>Down for maintenance</html>",
    "short body": bytes(5000),
}


class Soak:
    def __init__(self, office, imd, relay, record_mm, seed):
        self.office, self.imd, self.relay, self.record_mm = office, imd, relay, record_mm
        self.random = random.Random(seed)
        self.counts = Counter()
        self.first_seen = {}

    def happens(self, fault, chance):
        has_happened = self.random.random() < chance
        self.counts[fault] += has_happened
        return has_happened

    def publish(self, until):
        days = [day for day in self.record_mm if day <= until]
        self.imd.replies = {day: lambda reply, day=day: reply.send(self.grid(day)) for day in days}
        self.imd.replies["table"] = servers.district_table(
            ("RAJASTHAN", name, day, f"{rain_mm:.1f}", 3, "N")
            for day in days
            if day >= FIRST_DAY - 9 * DAY
            for name, rain_mm in zip(district_names(), self.district_mm(day), strict=True)
        )

    def grid(self, day):
        cells = COARSE.cell_of(*np.meshgrid(FINE.latitudes, FINE.longitudes, indexing="ij"))
        return grid_bytes(self.record_mm[day].ravel()[cells])

    def district_mm(self, day):
        return DISTRICTS.grid_means(self.record_mm[day][None], COARSE)[0]

    def misbehave(self, today):
        for subject in ("table", today - DAY, today - 3 * DAY):
            if subject in self.imd.replies and self.happens("bad replies", 0.08):
                self.imd.replies[subject] = self.random.choice(list(BAD_REPLIES.values()))
        victim = self.random.choice(RECIPIENTS)
        self.relay.refusals = {victim: "451 Later"} if self.happens("mail deferrals", 0.1) else {}
        self.relay.drops = {victim} if self.happens("mail links dropped", 0.03) else set()

    def call(self, today, hour):
        """One firing of cron. Returns whether the run ended by itself."""
        self.counts["runs"] += 1
        patience = self.random.uniform(0.1, 6) if self.random.random() < 0.3 else None
        with self.office.start("run", "--when-due", now=at(today, hour)) as run:
            try:
                output, _ = run.communicate(timeout=patience)
            except subprocess.TimeoutExpired:
                run.kill()
                self.counts["runs killed"] += 1
                return False
        assert run.returncode in (0, 3), output
        return True

    def live_through(self, today):
        late_hours = (
            self.random.choice([1, 2, 5]) if self.happens("days published late", 0.2) else 0
        )
        for index, hour in enumerate(HOURS):
            self.publish(today - (2 if index < late_hours else 1) * DAY)
            self.misbehave(today)
            has_ended = self.call(today, hour)
            assert len(list(self.office.home.reports.glob(f"{today}/*.pdf"))) in (0, 34)
            if self.office.home.snapshot.exists() and (issued := self.issued(today)):
                assert self.first_seen.setdefault(today, issued) == issued
                if has_ended and not (self.relay.refusals or self.relay.drops):
                    return

    def issued(self, day):
        return self.office.forecasts(f"kind = 'issued' AND issue_date = '{day}'")

    def check(self, owed, last_day):
        assert self.office.rows(
            "SELECT issue_date, count(*) FROM forecast_history WHERE kind = 'issued' "
            "GROUP BY ALL ORDER BY ALL"
        ) == [(day, 33 * 2 * 5) for day in owed]
        for day in owed:
            assert self.issued(day) == self.first_seen[day]
            assert len(list(self.office.home.reports.glob(f"{day}/*.pdf"))) == 34
        for address in RECIPIENTS:
            messages = self.relay.to(address)
            days = {each["Message-ID"]: each["Date"].datetime.date() for each in messages}
            assert sorted(days.values()) == owed
            self.counts["messages delivered"] += len(days)
            self.counts["duplicates, with the same Message-ID"] += len(messages) - len(days)
        days = date_range(FIRST_DAY - 290 * DAY, last_day - 2 * DAY)
        stored = self.office.rows(f"""
            SELECT rain_mm FROM district_rain WHERE rain_date BETWEEN '{days[0]}' AND '{days[-1]}'
            ORDER BY rain_date, district
        """)
        expected_mm = np.ravel([self.district_mm(day) for day in days])
        is_gridded = np.repeat(days, 33) < FIRST_DAY - 9 * DAY
        stored_mm = np.array(stored, float).ravel()
        assert np.isfinite(stored_mm).all()
        self.counts["district figures, none missing"] = len(stored_mm)
        self.counts["figures that equal the table's"] = int(
            (np.abs(stored_mm - expected_mm)[~is_gridded] <= 0.051).sum()
        )
        self.counts["figures that the table offered"] = int((~is_gridded).sum())
        self.counts["forecasts owed, each present once and unchanged"] = len(owed)
        self.counts["messages to the operator"] = len(self.relay.to("desk@example.org"))
        self.counts["snapshot, MB"] = self.office.home.snapshot.stat().st_size // 10**6


def read_record(folder):
    record_mm = {}
    for year in (2016, 2017):
        with netCDF4.Dataset(next(folder.glob(f"*{year}.nc"))) as dataset:
            rain_mm = np.ma.filled(dataset["RAINFALL"][:].astype(np.float32), np.nan)
        record_mm |= zip(date_range(date(year, 1, 1), date(year, 12, 31)), rain_mm, strict=True)
    return record_mm


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--days", type=int, default=122)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as root,
        servers.serve_imd() as imd,
        servers.serve_mail() as relay,
    ):
        office = Office(Home(Path(root)), full_reports=True)
        office.configure(relay.settings(), sources=imd.settings())
        soak = Soak(office, imd, relay, read_record(options.folder), options.seed)
        days, owed = date_range(FIRST_DAY, FIRST_DAY + (options.days - 1) * DAY), []
        for today in days:
            if today in (days[0], days[-1]) or not soak.happens("days switched off", 0.03):
                soak.live_through(today)
                owed.append(today)
                print(today, soak.counts["runs"], "runs", flush=True)
        soak.check(owed, days[-1])
    for name, count in soak.counts.items():
        print(f"{count:8,}  {name}")


if __name__ == "__main__":
    main()
