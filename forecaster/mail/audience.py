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
        latest, newest_first = self.revisions[-1], self.revisions[::-1]
        sent = next((each for each in newest_first if self._is_done(reader, each)), None)
        areas = reader.areas(*FORECAST_TIMES)
        last_message = PlannedMessage(self._delivery(reader, sent), areas) if sent else None
        if sent == latest:
            return last_message
        routine = next(each for each in newest_first if each.cause == Cause.ROUTINE)
        # The operator hears of every revision, without being sent the routine forecast.
        known = sent or (routine if is_operator else None)
        changes = self._changes(reader, known, is_operator=is_operator) if known else []
        lacks_routine = sent is None or sent.revision < routine.revision
        if not (changes or (lacks_routine and self._wants_forecast(reader))):
            return last_message
        delivery = replace(
            self._delivery(reader, latest), name=reader.name, areas=reader.titles(*FORECAST_TIMES)
        )
        return PlannedMessage(delivery, areas, known if sent or changes else None, changes)

    def _wants_forecast(self, reader: Recipient) -> bool:
        if reader.places(When.DAILY):
            return True
        areas = self._covered(reader.places(When.AT_RISK))
        outlooks = self.outlooks(self.revisions[-1]) if areas else {}
        return any(is_at_risk(outlooks[a.original]) for a in areas if a.original in outlooks)

    def _changes(self, reader: Recipient, known: Issue, *, is_operator: bool) -> list[Change]:
        """Those since the revision that the reader knows, or none if they call for no message."""
        later = [each for each in self.revisions if each.revision > known.revision]
        if not later:
            return []
        if is_operator:
            areas = self.gazetteer.on_map(self.district_map)
        else:
            areas = self._covered(reader.places(*FORECAST_TIMES))
        changes = changes_between(self.outlooks(known), self.outlooks(later[-1]), areas)
        # Any revision but an automatic one is sent even if the news has only eased.
        for each in later:
            is_automatic = each.cause == Cause.GRAVER
            if not is_automatic and changes_between(
                self.outlooks(known), self.outlooks(each), areas
            ):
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
