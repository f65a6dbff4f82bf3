"""A rainfall desk to test with: a home, a movable clock and one-line reports that print quickly."""

import os
import re
import shutil
import subprocess
import sys
from datetime import datetime, time
from pathlib import Path

from forecaster.config import load_config, sources_off
from forecaster.daily import pipeline
from forecaster.rain.days import IST
from forecaster.store.warehouse import open_snapshot, open_warehouse
from tests import loopback_only  # noqa: F401
from tests.commands import holds_lock, run_here
from tests.weather import NOW, store_weather

TODAY = NOW.date()


def at(day=TODAY, clock="10:00"):
    return datetime.combine(day, time.fromisoformat(clock), IST)


class Office:
    def __init__(self, home):
        self.home = home
        home.templates.mkdir(parents=True, exist_ok=True)
        (home.templates / "state.html").write_text("<p>{{ report.headline }}")
        for kind in ("district", "division", "catchment"):
            (home.templates / f"{kind}.html").write_text("<p>{{ place.sentence }}")
        self.configure()

    def copy_to(self, home):
        """A desk with the same history and reports, and the default settings."""
        shutil.copytree(self.home.root, home.root, dirs_exist_ok=True)
        return Office(home)

    def configure(self, settings="", *, sources=""):
        """Any source that the text does not name is switched off."""
        written = sources + settings
        named = re.findall(r"\[sources\.(\w+)\]", written)
        self.home.config_file.write_text(sources_off(but=named) + written)

    @property
    def config(self):
        return load_config(self.home.config_file)

    def store_weather(self, first_date, last_date, **options):
        with open_warehouse(self.home) as db:
            store_weather(db, first_date, last_date, **options)

    def drop(self, name, text):
        """Put a file in the inbox, as if it had lain there a while."""
        self.home.inbox.mkdir(exist_ok=True)
        (self.home.inbox / name).write_text(text)
        os.utime(self.home.inbox / name, (0, 0))

    def run(self, now=NOW, *, password=None, **options):
        desk = pipeline.Desk(self.home, self.config, lambda: now, password)
        return pipeline.run(desk, pipeline.RunOptions(**options))

    def start(self, *arguments, now=NOW, kill="", **options):
        """The command line as a process, under a moved clock."""
        command = [
            sys.executable,
            Path(__file__).with_name("moved_clock.py"),
            now.isoformat(),
            kill,
        ]
        return subprocess.Popen(
            [*command, "--home", self.home.root, *arguments],
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            **options,
        )

    def call(self, *arguments, status=0, now=NOW, **options):
        """The command line under a moved clock: in a process if any option of `start` is given."""
        if options or holds_lock(self.home):
            with self.start(*arguments, now=now, **options) as result:
                output, _ = result.communicate()
        else:
            result = run_here(self.home, arguments, now=now, merge_errors=True)
            output = result.stdout
        assert result.returncode == status, output
        return output

    def rows(self, query):
        with open_snapshot(self.home) as db:
            return db.execute(query).fetchall()

    def forecasts(self, where="true"):
        columns = "* EXCLUDE (observed_mm, is_latest)"
        return self.rows(f"SELECT {columns} FROM forecast_history WHERE {where} ORDER BY ALL")
