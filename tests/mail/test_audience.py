"""Who is owed which revision, with forecasts of our choosing."""

from dataclasses import replace

import pytest

from forecaster.config import Config, Mail
from forecaster.mail.audience import plan_messages
from forecaster.mail.recipients_file import read_mailing_list
from forecaster.rain.issues import Cause
from forecaster.rain.sources import Source
from forecaster.store.ledger import DeliveryState, record_deliveries
from forecaster.store.warehouse import open_warehouse
from tests.report.desk import ISSUE_DATE, store_districts, store_issue

READERS = {
    "kota": {"districts": "Kota"},
    "churu": {"districts": "Churu"},
    "watcher": {"districts": "Kota", "when": "at risk"},
    "commissioner": {"divisions": "Kota", "when": "at risk"},
    "weekly": {"districts": "Kota", "when": "weekly"},
}
CONFIG = Config(
    mail=Mail(
        host="h",
        sender="rain@example.org",
        operator="desk@example.org",
        recipients=[{"address": f"{name}@example.org", **rest} for name, rest in READERS.items()],
    )
)
DRY, LIGHT, MODERATE, HEAVY = 0, 8, 40, 100


@pytest.fixture
def db(home):
    with open_warehouse(home) as db:
        yield db


@pytest.fixture
def issue(home, db):
    """Issue a revision with these means on one lead, and give the changes sent to each reader."""

    def issue_and_send(cause=Cause.GRAVER, *, lead_days=1, failing="", **mean_mm):
        def says(district, target_date):
            return mean_mm.get(district, DRY) * ((target_date - ISSUE_DATE).days == lead_days)

        issued.append(store_issue(db, says=says, revision=len(issued) + 1))
        db.execute(
            "UPDATE internal.issues SET cause = ? WHERE revision = ?",
            [cause if issued[1:] else Cause.ROUTINE, len(issued)],
        )
        messages = plan_messages(db, home, CONFIG, readers, issued[-1])
        owed = [planned for planned in messages if planned.delivery.is_owed]
        for planned in owed:
            has_failed = planned.delivery.address == f"{failing}@example.org"
            state = DeliveryState.OWED if has_failed else DeliveryState.SENT
            record_deliveries(home, [replace(planned.delivery, state=state)])
        return {
            each.delivery.address.partition("@")[0]: list(map(str, each.changes)) for each in owed
        }

    issued, readers = [], read_mailing_list(home, CONFIG)
    return issue_and_send


def test_those_who_asked_only_for_risks_hear_of_no_light_rain(issue):
    assert set(issue()) == {"kota", "churu"}
    change = ["Kota: now light rain expected to 08:30 on 24 Jul (was little or no rain)."]
    assert issue(Kota=LIGHT) == {"kota": change, "desk": change}
    assert set(issue(Kota=LIGHT, Baran=MODERATE)) == {"commissioner", "desk"}


@pytest.mark.parametrize(
    ("source", "where"),
    [
        (Source.GAUGES, "on average"),
        (Source.FEW_GAUGES, "(too few gauges for a true average)"),
        (Source.DISTRICT_FIGURES, "(estimated from district averages)"),
    ],
)
def test_a_revision_calls_rain_an_average_only_if_it_is_one(issue, db, source, where):
    issue()
    store_districts(db, ISSUE_DATE, [90], source=source)
    assert issue()["kota"] == [f"Kota: 90 mm fell {where} in the day to 08:30 on 23 Jul."]


def test_a_risk_on_a_later_day_counts(issue):
    # A mean of 25 mm leaves heavy rain too small a chance to be named on a later day.
    assert set(issue(Kota=25, lead_days=4)) == {"kota", "churu", "watcher", "commissioner"}
    assert issue(Kota=HEAVY, lead_days=4)["watcher"] == [
        "Kota: now heavy rain expected to 08:30 on 27 Jul (was moderate rain expected)."
    ]


def test_an_eased_risk_is_told_only_on_request_and_a_drift_never(issue):
    issue(Kota=MODERATE)
    assert issue(Cause.REQUEST, Kota=MODERATE + 5) == {}
    assert set(issue(Churu=MODERATE)) == {"churu", "desk"}
    # Kota's readers still hold the first message, so its return is no news to them.
    assert "kota" not in issue(Churu=MODERATE, Kota=MODERATE)
    assert set(issue(Cause.REQUEST, Churu=MODERATE)) == {"kota", "watcher", "commissioner", "desk"}


def test_a_reader_whose_message_failed_is_owed_the_latest_revision(issue):
    issue(failing="churu")
    assert issue(Kota=LIGHT, failing="kota")["churu"] == []
    assert set(issue(Kota=LIGHT, Sirohi=HEAVY)) == {"kota", "desk"}
