"""Who is owed today's forecast or its revision. Quick: it loads no array library.

Each reader is compared with the last revision that they were sent, so a failed send, a killed run
and a reader added at noon need no case of their own.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date

from forecaster.config import Config
from forecaster.geography.areas import DISTRICTS_41, Area, AreaKind, Gazetteer
from forecaster.home import Home
from forecaster.mail.changes import Change, Outlooks, changes_between, is_at_risk
from forecaster.mail.corrections import CORRECTED_SPAN, Corrections, with_corrections
from forecaster.mail.recipients import MailingList, Recipient, When
from forecaster.rain.issues import Cause, Issue
from forecaster.store.connection import Database
from forecaster.store.issues import read_issued
from forecaster.store.ledger import Delivery, read_deliveries
from forecaster.store.outlooks import read_outlooks

FORECAST_TIMES = (When.DAILY, When.AT_RISK)


@dataclass(frozen=True)
class PlannedMessage:
    """One reader's message of the day: the one that is owed, or else the last that was tried."""

    delivery: Delivery
    areas: Sequence[Area]
    """Each gets a section and its PDF."""
    replaces: Issue | None = None
    changes: Sequence[Change] = ()
    """If it replaces nothing, these are corrections of earlier days' messages."""


def plan_messages(
    db: Database, home: Home, config: Config, mailing_list: MailingList, issue: Issue
) -> list[PlannedMessage]:
    span = issue.issue_date - CORRECTED_SPAN, issue.issue_date
    week = read_issued(db, *span)
    planner = _MessagePlanner(
        db,
        [each for each in week if each.issue_date == issue.issue_date],
        week,
        Corrections(db, issue.issue_date),
        mailing_list.gazetteer,
        config.report.map,
        {
            (each.issue_date, each.topic, each.address.lower()): each
            for each in read_deliveries(home, *span)
        },
    )
    operator = config.mail and config.mail.operator
    readers = {each.address.lower(): each for each in mailing_list.recipients}
    if operator:
        readers.setdefault(operator.lower(), Recipient(operator, "Operator", ()))
    messages = (
        planner.plan(reader, is_operator=key == (operator or "").lower())
        for key, reader in readers.items()
    )
    return list(filter(None, messages))


@dataclass(frozen=True)
class _MessagePlanner:
    db: Database
    revisions: Sequence[Issue]
    week: Sequence[Issue]
    """All that can still be corrected, which ends with today's revisions."""
    corrections: Corrections
    gazetteer: Gazetteer
    district_map: str
    tried: dict[tuple[date, str, str], Delivery]
    """By issue date, topic and address in lower case."""
    _outlooks: dict[int, Outlooks] = field(default_factory=dict)

    def plan(self, reader: Recipient, *, is_operator: bool) -> PlannedMessage | None:
        latest, newest_first = self.revisions[-1], self.revisions[::-1]
        sent = next((each for each in newest_first if self._is_done(reader, each)), None)
        areas = reader.areas(*FORECAST_TIMES)
        last_message = PlannedMessage(self._delivery(reader, sent), areas) if sent else None
        if sent == latest:
            return last_message
        routine = next(each for each in newest_first if each.cause == Cause.ROUTINE)
        # The operator hears of every revision, without being sent the routine forecast.
        known = sent or (routine if is_operator else None)
        changes = self._changes(reader, known, is_operator=is_operator)
        lacks_routine = sent is None or sent.revision < routine.revision
        if not (changes or (lacks_routine and self._wants_forecast(reader))):
            return last_message
        delivery = replace(
            self._delivery(reader, latest), name=reader.name, areas=reader.titles(*FORECAST_TIMES)
        )
        replaced = known if sent or (changes and known != latest) else None
        return PlannedMessage(delivery, areas, replaced, changes)

    def _wants_forecast(self, reader: Recipient) -> bool:
        if reader.places(When.DAILY):
            return True
        areas = self._covered(reader.places(When.AT_RISK))
        outlooks = self.outlooks(self.revisions[-1]) if areas else {}
        return any(is_at_risk(outlooks[a.original]) for a in areas if a.original in outlooks)

    def _changes(
        self, reader: Recipient, known: Issue | None, *, is_operator: bool
    ) -> list[Change]:
        """Those since the revision that the reader knows, or none if they call for no message."""
        latest = self.revisions[-1]
        if is_operator and known and known != latest:
            areas = self.gazetteer.on_map(self.district_map)
            sent = self.week[: self.week.index(known) + 1]
        else:
            areas = self._covered(reader.places(*FORECAST_TIMES))
            sent = [each for each in self.week if self._is_done(reader, each)]
        # Every message names the state's wettest districts, whatever its reader's own areas.
        corrections = self.corrections.owed(sent, latest, areas, averages_of=self._covered([None]))
        if known is None or known == latest:
            return corrections
        changes = changes_between(self.outlooks(known), self.outlooks(latest), areas)
        wants_all = is_operator or reader.places(When.DAILY)
        is_news = any(each.is_graver and (wants_all or each.is_risk) for each in changes)
        # Any revision but an automatic one is sent even if the news has only eased.
        is_due = is_news or any(
            changes_between(self.outlooks(known), self.outlooks(each), areas)
            for each in self.revisions
            if each.revision > known.revision and each.cause != Cause.GRAVER
        )
        return with_corrections(corrections, changes) if corrections or is_due else []

    def _covered(self, places: Sequence[Area | None]) -> list[Area]:
        """These areas, with the districts of any division among them, or of the state."""
        divisions = {each.name for each in places if each and each.kind == AreaKind.DIVISION}
        districts = [
            area
            for area in self.gazetteer
            if (area.area_set == self.district_map and None in places)
            or (area.area_set == DISTRICTS_41 and area.division in divisions)
        ]
        return list({each.original: each for each in [*filter(None, places), *districts]}.values())

    def outlooks(self, issue: Issue) -> Outlooks:
        if issue.revision not in self._outlooks:
            self._outlooks[issue.revision] = read_outlooks(self.db, issue)
        return self._outlooks[issue.revision]

    def _delivery(self, reader: Recipient, issue: Issue) -> Delivery:
        untried = Delivery(issue.issue_date, issue.mail_topic, reader.address)
        return self.tried.get((issue.issue_date, issue.mail_topic, reader.address.lower()), untried)

    def _is_done(self, reader: Recipient, issue: Issue) -> bool:
        return not self._delivery(reader, issue).is_owed
