"""A real monsoon, day by day under a moved clock, with random faults, kills and damaged files.

    python -m tests.benchmarks.soak FOLDER_OF_1_DEGREE_FILES [--from 2026-06-01] [--days 122]

The rain of 2017 is replayed as that of 2026, and every server is on loopback. Cron is played by
`run --when-due`; the day's last call meets no new fault. Reports are one line long, and only a run
that may be killed prints them, but the mail is whole. It exits 1 if any check fails.
"""

from tests import one_thread  # noqa: F401

# isort: split
import argparse
import random
import subprocess
import sys
import tempfile
from collections import Counter
from contextlib import nullcontext
from datetime import date
from pathlib import Path
from unittest.mock import patch

import numpy as np
import stamina

from forecaster.home import Home
from forecaster.rain.days import DAY, date_range
from forecaster.report.documents import pdf
from forecaster.store.copies import dated_backups
from forecaster.store.seals import read_seal
from forecaster.store.warehouse import open_warehouse
from tests import mirrors, servers
from tests.benchmarks.soak_checks import READERS, Checks
from tests.benchmarks.soak_world import NAMES, YEAR, World, read_record
from tests.commands import run_here
from tests.damage import FILLINGS, PAGE_BYTES, damage
from tests.office import Office, at
from tests.shortcuts import printing_only
from tests.weather import grid_bytes, store_rain

CLOCKS = ["09:30", "10:30", "12:30", "15:00"]
GAUGES_COME_AT = "10:30"
LAST_CLOCK = "17:00"
HISTORY_DAYS = 300
# Heavy rain such as any monsoon day might bring, which only a second source can deny.
BELIEVABLE_MM = 110
BAD_REPLIES = [
    servers.status(404),
    servers.status(503),
    servers.hang_up,
    b"<html>Down for maintenance</html>",
    bytes(5000),
]
BAD_GUIDANCE = [
    servers.status(404),
    servers.status(503),
    mirrors.of_data(servers.hang_up),
    mirrors.miscoded(times=1000),
    mirrors.mistaken(hour=6),
]


class Soak:
    def __init__(self, office, world, relay, options):
        self.office, self.world, self.relay, self.options = office, world, relay, options
        self.checks = Checks(office, world, relay)
        self.random = random.Random(options.seed)
        self.faults = Counter()
        self.gauge_files = {}
        self.letters_read = 0

    def happens(self, fault, chance):
        has_happened = self.random.random() < chance * self.options.faults
        self.faults[fault] += has_happened
        return has_happened

    def live_through(self, today):
        late_calls = (
            self.random.choice([1, 2, 3]) if self.happens("days published late", 0.2) else 0
        )
        has_downpour, has_damage = self.happens("downpours added", 0.06), False
        if has_downpour:
            self.world.add_downpour(today)
        false_replies = self.false_replies(today - DAY)
        for call, clock in enumerate(CLOCKS):
            is_late = call < late_calls
            self.world.publish(today - (1 + is_late) * DAY, at(today, clock))
            self.world.imd.replies |= {} if is_late else false_replies
            if clock == GAUGES_COME_AT:
                self.drop_gauges(today)
            self.upset_servers(today)
            has_damage |= self.damage_a_file()
            self.call(today, clock, may_kill=True)
        self.world.publish(today - DAY, at(today, LAST_CLOCK))
        self.world.mirror.fault = lambda file: None
        self.relay.refusals, self.relay.drops = {}, set()
        self.call(today, LAST_CLOCK)
        if self.follow_advice():
            self.call(today, "17:30")
        self.checks.after_day(today, had_downpour=has_downpour, had_damage=has_damage)

    def false_replies(self, day):
        """Replies that are well formed and untrue. The feeds mend them by the evening."""
        replies, false_mm = {}, 150 + 2 * self.world.wettest_mm(day - 2 * DAY, day + DAY)
        if self.happens("false readings: one district of the table", 0.08):
            replies["table"] = self.world.table(day, {self.random.choice(NAMES): false_mm})
        elif self.happens("false readings: a believable district, with the grid late", 0.06):
            district = self.random.choice(NAMES)
            return {"table": self.world.table(day, {district: BELIEVABLE_MM}), day: BAD_REPLIES[0]}
        if self.happens("false readings: a flooded grid", 0.05):
            replies[day] = grid_bytes(self.world.grid(day) + false_mm)
        elif self.happens("false readings: a grid of zeros", 0.05):
            replies[day] = grid_bytes(self.world.grid(day) * 0)
        return replies

    def drop_gauges(self, today):
        amounts_mm = self.world.gauge_mm(today)
        if self.happens("false readings: one gauge", 0.1):
            false_mm = 150 + 4 * self.world.wettest_mm(today - 3 * DAY, today)
            amounts_mm[self.random.randrange(len(amounts_mm))] = false_mm
        self.gauge_files[today] = self.world.gauge_file(today, amounts_mm)
        self.office.drop(f"gauges-{today}.csv", self.gauge_files[today])

    def upset_servers(self, today):
        replies = self.world.imd.replies
        for subject in ("table", today - DAY, today - 3 * DAY):
            if subject in replies and self.happens("bad replies of IMD", 0.06):
                replies[subject] = self.random.choice(BAD_REPLIES)
        upset = {
            model: self.random.choice(BAD_GUIDANCE)
            for model in self.world.mirror.versions
            if self.happens("weather models served wrongly", 0.08)
        }
        self.world.mirror.fault = lambda file: upset.get(file.model)
        reader = self.random.choice(READERS)
        self.relay.refusals = {reader: "451 Later"} if self.happens("mail deferrals", 0.08) else {}
        self.relay.drops = {reader} if self.happens("mail links dropped", 0.03) else set()

    def damage_a_file(self):
        """Returns whether the desk must notice: after a kill, a blow to unused space need not."""
        home, must_notice = self.office.home, False
        targets = {
            "the live database": (0.02, [home.database]),
            "the snapshot": (0.01, [home.snapshot]),
            "the live database and the snapshot": (0.005, [home.database, home.snapshot]),
            "the ledger": (0.015, [home.ledger]),
            "the newest backup": (0.01, dated_backups(home)[:1]),
        }
        for name, (chance, paths) in targets.items():
            if (
                dated_backups(home)
                and all(map(Path.exists, paths))
                and self.happens(f"damage to {name}", chance)
            ):
                for path in paths:
                    seal = read_seal(path)
                    must_notice |= bool(seal and seal.is_on_untouched(path))
                    self.overwrite_a_page(path)
                break
        return must_notice

    def overwrite_a_page(self, path):
        """Much of a small file is zeros, so try until something changes."""
        before = after = path.read_bytes()
        while after == before:
            offset = self.random.randrange(0, len(before), PAGE_BYTES)
            after = damage(path, offset, self.random.choice(FILLINGS))

    def call(self, today, clock, *, may_kill=False):
        """One firing of cron. Only a run that is to be killed needs a process of its own."""
        self.faults["runs"] += 1
        now, command = at(today, clock), ("run", "--when-due")
        if may_kill and self.random.random() < 0.15:
            with self.office.start(*command, now=now) as run:
                try:
                    output, _ = run.communicate(timeout=self.random.uniform(0.2, 6))
                except subprocess.TimeoutExpired:
                    run.kill()
                    self.faults["runs killed"] += 1
                    return
        else:
            run = run_here(self.office.home, command, now=now, merge_errors=True)
            output = run.stdout
        if self.options.verbose:
            print(f"--- {today} {clock}, exit {run.returncode}\n{output}", flush=True)
        self.checks.expect(run.returncode in (0, 3), f"{today} {clock}: {output}")
        if run.returncode in (0, 3):
            self.checks.after_run(today)

    def follow_advice(self):
        """An operator who is told that files may be lost puts them in the inbox again."""
        letters, self.letters_read = (
            self.relay.received[self.letters_read :],
            len(self.relay.received),
        )
        if not any("inbox/imported/" in each.get_body(["plain"]).get_content() for each in letters):
            return False
        for day, text in list(self.gauge_files.items())[-5:]:
            self.office.drop(f"gauges-{day}.csv", text)
        return True


def parse_options():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument(
        "--from", dest="first_day", type=date.fromisoformat, default=f"{YEAR}-06-01"
    )
    parser.add_argument("--days", type=int, default=122)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--faults", type=float, default=1, help="scales the chance of each fault")
    parser.add_argument("--home", type=Path, help="a new folder in which to keep the desk")
    parser.add_argument("--verbose", action="store_true", help="print what each run says")
    return parser.parse_args()


def main():
    options = parse_options()
    record_mm = read_record(options.folder)
    days = date_range(options.first_day, options.first_day + (options.days - 1) * DAY)
    history = date_range(days[0] - HISTORY_DAYS * DAY, days[0] - 2 * DAY)
    # Retries are made, but not waited for.
    stamina.set_testing(True, attempts=3, cap=True)
    with (
        tempfile.TemporaryDirectory() as scratch,
        servers.serve_imd() as imd,
        servers.serving(mirrors.Mirror()) as mirror,
        servers.serve_mail() as relay,
        printing_only(()),
        patch.object(pdf, "_started_pool", lambda _: nullcontext()),
    ):
        office = Office(Home((options.home or Path(scratch)).absolute()))
        office.configure(relay.settings(), sources=imd.settings() + mirror.settings())
        with open_warehouse(office.home) as db:
            store_rain(db, history[0], np.stack([record_mm[day] for day in history]))
        soak = Soak(office, World(record_mm, imd, mirror, days[0]), relay, options)
        for today in days:
            if today in (days[0], days[-1]) or not soak.happens("days switched off", 0.03):
                soak.live_through(today)
                print(today, flush=True)
        soak.checks.at_end(days, soak.gauge_files)
    for name, count in (*sorted(soak.faults.items()), *soak.checks.figures.items()):
        print(f"{count:8,}  {name}")
    print(f"{len(soak.checks.failures):8,}  failures")
    sys.exit(bool(soak.checks.failures))


if __name__ == "__main__":
    main()
