"""What the soak holds a desk to: nothing lost, and nothing false left standing as fact."""

import re
from collections import Counter

import numpy as np

from forecaster.mail.corrections import STANDING_SHARE
from forecaster.rain.days import DAY, date_range
from forecaster.store.connection import DamagedError
from forecaster.store.copies import dated_backups
from forecaster.store.integrity import verify
from tests.benchmarks.soak_world import GAUGE_DISTRICT, GAUGES, NAMES

OPERATOR = "desk@example.org"
LOCAL_READER = "kota@example.org"
READERS = (LOCAL_READER, "state@example.org")
CLAIMS_OF_RAIN = re.compile(r"\bfell\b|has already fallen|Wettest gauges|The newest reading")
AMOUNT_MM = re.compile(r"(?<![\d,.])(?<!, not )(\d[\d,]*(?:\.\d+)?) mm")
DISTRICT_CLAIM = re.compile(rf"({'|'.join(NAMES)}) \((\d+) mm")
TAKEN_BACK_MM = re.compile(r"(?:the reading of|, not) (\d+(?:\.\d)?) mm")
# Mail rounds its amounts, and the sources' grids differ a little from one another.
ROUNDING_MM = 10
# One source cannot tell false rain from true if it is less than very heavy, or within this
# multiple of a true reading. It may be mailed, but must then be taken back within this time.
VERY_HEAVY_MM = 115.6
BELIEVABLE_MULTIPLE = 3
CORRECTED_WITHIN = 2 * DAY


def text_of(message):
    return f"{message['Subject']}\n{message.get_body(['plain']).get_content()}"


def claimed_mm(message):
    """The amounts that a message says have fallen. An unconfirmed one is not such a claim."""
    sentences = re.split(r"(?<=\.)\s+|\n", text_of(message))
    return [
        (float(amount.replace(",", "")), sentence)
        for sentence in sentences
        if CLAIMS_OF_RAIN.search(sentence) and "no longer stands" not in sentence
        for amount in AMOUNT_MM.findall(sentence)
    ]


class Checks:
    """Failures are collected, not raised, so that one long soak shows them all."""

    def __init__(self, office, world, relay):
        self.office, self.world, self.relay = office, world, relay
        self.failures, self.figures, self.first_seen = [], Counter(), {}
        self.believable = set()

    def expect(self, holds, failure):
        if not holds:
            self.failures.append(failure)
            print(f"FAILED: {failure}", flush=True)

    def mail_of(self, address, day):
        return [each for each in self.relay.to(address) if each["Date"].datetime.date() == day]

    def told(self, day):
        return " ".join(" ".join(map(text_of, self.mail_of(OPERATOR, day))).split())

    def issues(self, first_day, last_day):
        """A digest of each revision's rows, by its date, number and time."""
        rows = self.office.rows(f"""
            SELECT issue_date, issues.revision, made_at, sum(hash(area_set, area, model,
                lead_days, forecast_mm, p_rainy, p_heavy, headline_class))
            FROM internal.issues JOIN internal.forecasts USING (issue_date, kind, revision)
            WHERE kind = 'issued' AND issue_date BETWEEN '{first_day}' AND '{last_day}'
            GROUP BY ALL
        """)
        return {row[:3]: row[3] for row in rows}

    def after_run(self, day):
        for issue, digest in self.issues(day, day).items():
            self.expect(self.first_seen.setdefault(issue, digest) == digest, f"{issue} changed")

    def after_day(self, day, *, had_downpour, had_damage):
        revisions = len(self.issues(day, day))
        corrections = sum(
            bool(TAKEN_BACK_MM.search(text_of(each))) for each in self.mail_of(OPERATOR, day)
        )
        self.expect(1 <= revisions <= 3 + corrections, f"{day} has {revisions} forecasts")
        self.figures["days with a forecast"] += revisions > 0
        self.figures["revisions"] += max(revisions - 1, 0)
        self.expect((self.office.home.reports / f"{day}/rajasthan.pdf").exists(), f"{day}: no PDF")
        if had_damage:
            self.expect("damaged" in self.told(day), f"{day}: the operator heard of no damage")
        self._check_mail(day)
        if had_downpour:
            claims = [mm for each in self.mail_of(LOCAL_READER, day) for mm, _ in claimed_mm(each)]
            is_told = max(claims, default=0) >= 64.5
            self.expect(is_told, f"{day}: {GAUGE_DISTRICT} was not told of its downpour")
            self.figures["downpours told the same day"] += is_told

    def _check_mail(self, day):
        true_mm = self.world.wettest_mm(day - 3 * DAY, day)
        false = {}
        for address in READERS:
            messages = self.mail_of(address, day)
            distinct = {each["Message-ID"]: each for each in messages}
            self.expect(messages, f"{day}: {address} got nothing")
            self.figures["messages to readers"] += len(distinct)
            self.figures["duplicates, with the same Message-ID"] += len(messages) - len(distinct)
            for rain_mm, sentence in (c for each in distinct.values() for c in claimed_mm(each)):
                self.figures["amounts mailed as fact, each checked"] += 1
                if rain_mm > max(VERY_HEAVY_MM, BELIEVABLE_MULTIPLE * true_mm):
                    false.setdefault(round(rain_mm), sentence)
                elif rain_mm > true_mm + ROUNDING_MM:
                    self.believable.add((day, address, round(rain_mm)))
            for message in distinct.values():
                self.believable |= {(day, address, mm) for mm in self._misplaced_mm(message, day)}
        for sentence in false.values():
            self.expect(False, f"{day}: false rain was mailed: {sentence}")

    def _misplaced_mm(self, message, day):
        """Heavy rain that a message puts in a district which had far less, whatever others had."""
        claims = " ".join(sentence for _, sentence in claimed_mm(message))
        days = date_range(day - 3 * DAY, day)
        true_mm = dict(
            zip(NAMES, np.max([*map(self.world.district_mm, days)], axis=0), strict=True)
        )
        true_mm[GAUGE_DISTRICT] = max(
            true_mm[GAUGE_DISTRICT], *map(max, map(self.world.gauge_mm, days))
        )
        return [
            int(amount)
            for name, amount in DISTRICT_CLAIM.findall(claims)
            if STANDING_SHARE * int(amount) > true_mm[name] + ROUNDING_MM
        ]

    def _check_corrections(self, last_day):
        self.figures["believable false amounts mailed, by reader"] = len(self.believable)
        for day, address, rain_mm in sorted(self.believable):
            span = date_range(day, day + CORRECTED_WITHIN)
            mail = " ".join(text_of(each) for on in span for each in self.mail_of(address, on))
            taken_back_mm = map(float, TAKEN_BACK_MM.findall(" ".join(mail.split())))
            is_corrected = any(abs(each - rain_mm) <= 1 for each in taken_back_mm)
            self.figures["  of which taken back by mail"] += is_corrected
            failure = f"{day}: {address} was never told that {rain_mm} mm was false"
            self.expect(is_corrected or span[-1] > last_day, failure)

    def at_end(self, days, gauge_days):
        self._check_corrections(days[-1])
        held = self.issues(days[0], days[-1])
        for issue, digest in self.first_seen.items():
            if issue in held:
                self.expect(held[issue] == digest, f"{issue} changed")
            else:
                self.figures["forecasts lost with two files at once"] += 1
                accounts = " ".join(self.told(day) for day in days if day >= issue[0])
                is_named = re.search(rf"lost forecasts issued on [^;]*{issue[0]}", accounts)
                self.expect(is_named, f"{issue} was lost, and the operator was not told")
        ((stored,),) = self.office.rows("SELECT count(*) FROM gauge_rain")
        self.figures["gauge readings kept"] = stored
        self.expect(stored == len(gauge_days) * len(GAUGES), "gauge readings were lost")
        ((self.figures["runs of weather models kept"],),) = self.office.rows(
            "SELECT count(*) FROM guidance_runs"
        )
        self.expect(self.figures["runs of weather models kept"], "no guidance was stored")
        # A false table is fetched again only on the next day.
        for day in days[:-2]:
            self._check_figures(day)
        self._check_files()
        self.figures["messages to the operator"] = len(self.relay.to(OPERATOR))

    def _check_figures(self, day):
        """Once the feeds have mended their faults. The gauges' district has its own average."""
        query = f"SELECT district, rain_mm FROM district_rain WHERE rain_date = '{day}'"
        stored = dict(self.office.rows(query))
        for name, true_mm in zip(NAMES, self.world.district_mm(day), strict=True):
            slack_mm = 5 + 0.5 * max(self.world.gauge_mm(day)) if name == GAUGE_DISTRICT else 0.06
            rain_mm = stored.get(name)
            is_true = rain_mm is not None and abs(rain_mm - true_mm) <= slack_mm
            self.expect(is_true, f"{day} {name}: {rain_mm} mm is stored for {true_mm:.1f} mm")
            self.figures["district figures that are true"] += is_true

    def _check_files(self):
        home = self.office.home
        for path in (home.database, home.snapshot, home.ledger, *dated_backups(home)):
            try:
                verify(path, every_byte=True)
            except DamagedError as error:
                self.expect(False, str(error))
        self.figures["whole backups"] = len(dated_backups(home))
        self.figures["history, MB"] = home.snapshot.stat().st_size // 10**6
