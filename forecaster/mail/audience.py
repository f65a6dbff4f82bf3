"""Who is owed today's forecast or its revision. Quick: it loads no array library.

Each reader is compared with the last revision that they were sent, so a failed send, a killed run
and a reader added at noon need no case of their own.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from forecaster.config import Config
from forecaster.geography.areas import DISTRICTS_41, Area, AreaKind, Gazetteer
from forecaster.home import Home
from forecaster.mail.changes import Change, Outlooks, changes_between, is_at_risk
from forecaster.mail.recipients import MailingList, Recipient, When
from forecaster.rain.issues import Cause, Issue
from forecaster.store.connection import Database
from forecaster.store.issues import read_revisions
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


def plan_messages(
    db: Database, home: Home, config: Config, mailing_list: MailingList, issue: Issue
) -> list[PlannedMessage]:
    planner = _MessagePlanner(
        db,
        read_revisions(db, issue.issue_date),
        mailing_list.gazetteer,
        config.report.map,
        {
            (each.topic, each.address.lower()): each
            for each in read_deliveries(home, issue.issue_date, issue.issue_date)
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
    gazetteer: Gazetteer
    district_map: str
    tried: dict[tuple[str, str], Delivery]
    """By topic and address in lower case."""
    _outlooks: dict[int, Outlooks] = field(default_factory=dict)

    def plan(self, reader: Recipient, *, is_operator: bool) -> PlannedMessage | None:
        latest = self.revisions[-1]
        had = next((each for each in self.revisions[::-1] if self._is_done(reader, each)), None)
        areas = reader.areas(*FORECAST_TIMES)
        last = PlannedMessage(self._delivery(reader, had), areas) if had else None
        if had == latest:
            return last
        # The operator hears of every revision, without being sent the routine forecast.
        routine = next(each for each in self.revisions[::-1] if each.cause == Cause.ROUTINE)
        known = had or (routine if is_operator else None)
        changes = self._changes(reader, known, is_operator=is_operator) if known else []
        is_due = (had is None or had.revision < routine.revision) and self._wants(reader)
        if not (is_due or changes):
            return last
        delivery = replace(
            self._delivery(reader, latest), name=reader.name, areas=reader.titles(*FORECAST_TIMES)
        )
        return PlannedMessage(delivery, areas, known if had or changes else None, changes)

    def _wants(self, reader: Recipient) -> bool:
        if reader.places(When.DAILY):
            return True
        areas = self._covered(reader.places(When.AT_RISK))
        outlooks = self.outlooks(self.revisions[-1]) if areas else {}
        return any(is_at_risk(outlooks[a.original]) for a in areas if a.original in outlooks)

    def _changes(self, reader: Recipient, known: Issue, *, is_operator: bool) -> list[Change]:
        later = [each for each in self.revisions if each.revision > known.revision]
        if not later:
            return []
        if is_operator:
            areas = self.gazetteer.on_map(self.district_map)
        else:
            areas = self._covered(reader.places(*FORECAST_TIMES))
        changes = changes_between(self.outlooks(known), self.outlooks(later[-1]), areas)
        # Only a revision that the desk made by itself keeps quiet about what has eased.
        for each in later:
            tells_all = each.cause != Cause.GRAVER
            if tells_all and changes_between(self.outlooks(known), self.outlooks(each), areas):
                return changes
        wants_all = is_operator or reader.places(When.DAILY)
        is_news = any(each.is_graver and (wants_all or each.is_risk) for each in changes)
        return changes if is_news else []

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
        return self.tried.get((issue.mail_topic, reader.address.lower()), untried)

    def _is_done(self, reader: Recipient, issue: Issue) -> bool:
        return not self._delivery(reader, issue).is_owed
