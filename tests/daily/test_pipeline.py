"""The daily run, as the design describes it."""

import os

import numpy as np
import pytest
from scores.continuous import mae, rmse
from xarray import DataArray

from forecaster.errors import ForecasterError, UsageError
from forecaster.geography.grids import FINE
from forecaster.home import Home
from forecaster.intake import inbox
from forecaster.intake.simulator import simulate
from forecaster.rain.days import DAY, date_range
from forecaster.rain.sources import Source
from tests.office import TODAY, Office, at
from tests.servers import status
from tests.weather import grid_bytes

YESTERDAY = TODAY - DAY
ISSUED = "kind = 'issued'"


def test_a_run_stores_every_model_and_writes_every_report(issued_desk):
    desk = issued_desk
    assert desk.rows(f"""
        SELECT model, is_official, delay_days, list(DISTINCT lead_days ORDER BY lead_days), count(*)
        FROM forecast_history WHERE {ISSUED} AND issue_date = '{TODAY}' GROUP BY ALL ORDER BY ALL
    """) == [
        (model, model == "dwrpm-guided", 1, [1, 2, 3, 4, 5], 165)
        for model in (
            "climatology",
            "dwrpm",
            "dwrpm-guided",
            "dwrpm-regional",
            "persistence",
            "zero",
        )
    ]
    folder = desk.home.reports / str(TODAY)
    assert [len(list(folder.glob(f"*.{kind}"))) for kind in ("pdf", "html", "csv")] == [55, 55, 56]


def test_a_first_run_fills_its_accuracy_from_hindcasts_at_the_desks_delay(issued_desk):
    desk = issued_desk
    assert desk.rows("""
        SELECT delay_days, min(issue_date), max(issue_date) FROM forecast_history
        WHERE kind = 'hindcast' GROUP BY ALL
    """) == [(1, TODAY - 20 * DAY, YESTERDAY)]
    series = "district = 'Kota' AND model = 'dwrpm' AND lead_days = 1"
    week = desk.rows(f"""
        SELECT forecast_mm, observed_mm FROM forecast_history
        WHERE {series} AND target_date BETWEEN '{TODAY - 6 * DAY}' AND '{TODAY}'
    """)
    pair = [DataArray(each) for each in np.array(week, dtype=float).T]
    (rolling,) = desk.rows(f"""
        SELECT n, rmse_mm, mae_mm FROM rolling_accuracy
        WHERE {series} AND target_date = '{TODAY}' AND window_days = 7
    """)
    assert rolling == pytest.approx((6, float(rmse(*pair)), float(mae(*pair))))


def test_a_forecast_is_the_same_whether_or_not_later_readings_are_held(desk, tmp_path):
    issue_date = TODAY - 10 * DAY
    earlier = Office(Home(tmp_path / "earlier"))
    earlier.store_weather(TODAY - 21 * DAY, issue_date)
    for office in (desk, earlier):
        assert office.run(issue_date=issue_date).issue.kind == "hindcast"
    assert desk.forecasts() == earlier.forecasts()
    spreadsheet = f"{issue_date}/forecast.csv"
    assert (desk.home.reports / spreadsheet).read_text() == (
        earlier.home.reports / spreadsheet
    ).read_text()


def test_a_hindcast_is_not_mailed_and_follows_corrections(desk, relay):
    desk.configure(relay.settings())
    first = desk.run(issue_date=YESTERDAY).issue
    before = desk.forecasts()
    assert desk.run(issue_date=YESTERDAY).issue == first
    # The newest day that it sees at the usual delay.
    desk.store_weather(YESTERDAY - DAY, YESTERDAY - DAY, seed=1)
    desk.run(issue_date=YESTERDAY)
    assert len(desk.forecasts()) == len(before)
    assert desk.forecasts() != before
    assert relay.received == []


def test_a_reissue_adds_a_revision_and_keeps_the_first(issued_desk, relay):
    desk = issued_desk
    desk.configure(relay.settings())
    desk.run()
    first, page = desk.forecasts(ISSUED), (desk.home.reports / f"{TODAY}/kota.html").read_text()
    desk.store_weather(TODAY, TODAY)
    desk.run(at(clock="15:00"), reissue=True)
    assert desk.forecasts(f"{ISSUED} AND revision = 1") == first
    assert desk.rows(
        f"SELECT DISTINCT revision, delay_days FROM forecast_history WHERE {ISSUED} AND is_latest"
    ) == [(2, 0)]
    assert (desk.home.reports / f"{TODAY}/revision-1/kota.html").read_text() == page
    subjects = [message["Subject"] for message in relay.to("kota@example.org")]
    assert [subject.startswith("Revised") for subject in subjects] == [False, True]


def test_the_published_model_is_made_official_by_one_setting(desk):
    desk.configure('[model]\nofficial = "dwrpm"')
    desk.run()
    assert desk.rows("SELECT DISTINCT model FROM forecast_history WHERE is_official") == [
        ("dwrpm",)
    ]
    assert desk.rows("SELECT count(DISTINCT model) FROM forecast_history") == [(6,)]


@pytest.mark.parametrize("delay_days", [3, 4])
def test_late_readings_degrade_the_forecast_and_past_three_days_it_is_climatology(desk, delay_days):
    result = desk.run(at(YESTERDAY + delay_days * DAY))
    assert f"{delay_days} days old" in result.notices[0]
    official, usual = (
        desk.rows(
            f"SELECT forecast_mm, p_rainy FROM forecast_history WHERE {ISSUED} AND {which} "
            "ORDER BY district, lead_days"
        )
        for which in ("is_official", "model = 'climatology'")
    )
    assert (official == usual) == (delay_days > 3)


def test_one_early_gauge_neither_hides_late_readings_nor_flatters_the_accuracy(desk):
    later = TODAY + 2 * DAY
    desk.drop("gauges.csv", f"station,district,date,rain_mm\nSangod,Kota,{later},4\n")
    result = desk.run(at(later))
    assert (result.issue.delay_days, result.issue.usual_delay_days) == (0, 3)
    assert "3 days old for Ajmer, Alwar, Banswara and 29 more" in result.notices[0]
    delays = (
        f"SELECT district = 'Kota', list(DISTINCT delay_days) FROM forecast_history WHERE {ISSUED}"
    )
    assert desk.rows(f"{delays} GROUP BY 1 ORDER BY 1") == [(False, [3]), (True, [0])]


def test_the_accuracy_hindcasts_follow_corrected_readings(issued_desk):
    desk = issued_desk
    desk.store_weather(TODAY - 5 * DAY, TODAY - 5 * DAY, seed=1)
    desk.run(reissue=True)
    assert desk.rows("""
        SELECT bool_and(forecast_mm = rain_mm)
        FROM forecast_history JOIN district_rain USING (district)
        WHERE model = 'persistence' AND rain_date = issue_date - 1
    """) == [(True,)]


def test_a_file_with_an_odd_name_or_size_does_not_stop_the_forecast(desk, monkeypatch):
    monkeypatch.setattr(inbox, "MAX_BYTES", 100)
    desk.drop(
        os.fsdecode(b"rain \x96 july.csv"),
        f"station,district,date,rain_mm\nSangod,Kota,{TODAY},4\n",
    )
    desk.drop(os.fsdecode(b"big \x96.csv"), "x" * 200)
    (notice,) = desk.run().notices
    assert "use `forecaster import`" in notice
    assert desk.rows("SELECT rain_mm FROM gauge_rain") == [(4,)]


def test_the_operator_hears_once_of_each_refused_file(issued_desk, relay):
    desk = issued_desk
    desk.configure(relay.settings())
    for name in ("first.csv", "second.csv"):
        desk.drop(name, "Item,Price\n")
        assert desk.run().issue
    desk.run()
    alerts = [each.get_content() for each in relay.received if "attention" in each["Subject"]]
    assert [("first.csv" in text, "second.csv" in text) for text in alerts] == [
        (True, False),
        (False, True),
    ]


@pytest.mark.parametrize("command", [["run", "--when-due"], ["schedule"]])
def test_the_operator_hears_of_a_typo_in_the_settings(desk, relay, command):
    desk.configure(relay.settings(extra="prot = 25"))
    desk.call(*command, status=1)
    (alert,) = relay.received
    assert "mail.prot: there is no such setting" in alert.get_content()


def test_with_no_readings_nothing_is_issued_and_the_operator_is_told_once(home, relay):
    office = Office(home)
    office.configure(relay.settings())
    for _ in range(2):
        with pytest.raises(ForecasterError, match=r"no readings.*forecaster fetch"):
            office.run()
    assert office.forecasts() == []
    assert not home.reports.exists()
    (alert,) = relay.received
    assert (alert["To"], alert["Subject"]) == (
        "desk@example.org",
        f"forecaster {TODAY}: the run failed",
    )
    assert "forecaster fetch" in alert.get_content()


@pytest.mark.parametrize(
    "options", [{"issue_date": TODAY + DAY}, {"issue_date": YESTERDAY, "reissue": True}]
)
def test_nothing_is_issued_ahead_of_time_or_backdated(desk, options):
    with pytest.raises(UsageError):
        desk.run(**options)


def test_each_recipient_gets_the_news_and_their_own_pdfs(desk, relay):
    desk.configure(relay.settings() + '[report]\noffice = "<b>Desk</b> & Co"')
    desk.run()
    (kota,), (state,) = relay.to("kota@example.org"), relay.to("state@example.org")
    assert len(relay.received) == 2
    attached = {part.get_filename(): part.get_content() for part in kota.iter_attachments()}
    assert attached == {
        name: (desk.home.reports / str(TODAY) / name).read_bytes()
        for name in ("rajasthan.pdf", "kota.pdf", "bundi.pdf")
    }
    assert [part.get_filename() for part in state.iter_attachments()] == ["rajasthan.pdf"]
    assert "to 08:30 on 2 Aug" in kota["Subject"]
    text, html = (kota.get_body([kind]).get_content() for kind in ("plain", "html"))
    for name in ("kota.pdf", "bundi.pdf"):
        headline = (
            (desk.home.reports / str(TODAY) / name)
            .with_suffix(".html")
            .read_text()
            .removeprefix("<p>")
            .partition(" in the 24 hours")[0]
        )
        assert all(
            f"{headline} in the 24 hours to 08:30 on Sunday 2 August" in body
            for body in (text, html)
        )
    assert "&lt;b&gt;Desk&lt;/b&gt; &amp; Co" in html
    assert "state@example.org" not in kota.as_string()


def test_addresses_stay_out_of_the_snapshot(issued_desk, relay):
    desk = issued_desk
    desk.configure(relay.settings())
    relay.refusals = {"kota@example.org": "550 kota@example.org is unknown"}
    desk.run()
    desk.run(reissue=True)
    tables = desk.rows("SELECT table_name FROM duckdb_tables()")
    assert not any("example.org" in str(desk.rows(f"FROM internal.{name}")) for (name,) in tables)


def test_mail_still_owed_at_midnight_is_not_sent_the_next_day(issued_desk, relay):
    desk = issued_desk
    desk.configure(relay.settings())
    desk.run(mail=False)
    assert desk.run(at(TODAY + DAY), issue_date=TODAY).issue.kind == "issued"
    assert relay.received == []


class TestWhenDue:
    @pytest.fixture
    def office(self, backfilled, home, imd, relay):
        office = backfilled.copy_to(home)
        office.configure(relay.settings(), sources=imd.settings(table=False))
        return office

    def test_it_does_nothing_early_then_waits_then_issues_then_rests(self, office, imd, relay):
        assert not office.run(at(clock="09:29"), when_due=True).is_due
        assert imd.requests == []

        assert office.run(at(clock="09:30"), when_due=True).issue is None
        assert imd.requests == date_range(TODAY - 7 * DAY, TODAY)[::-1]

        imd.requests.clear()
        imd.replies[YESTERDAY] = status(404)
        waiting = office.run(at(clock="10:00"), when_due=True)
        assert (waiting.issue, waiting.notices, relay.received) == (None, [], [])

        imd.replies[YESTERDAY] = grid_bytes(simulate(YESTERDAY, YESTERDAY, grid=FINE))
        issued = office.run(at(clock="10:30"), when_due=True)
        assert (issued.issue.delay_days, issued.notices) == (1, [])

        assert office.run(at(clock="11:00"), when_due=True).issue == issued.issue
        assert imd.requests == [YESTERDAY, YESTERDAY]
        assert len(relay.received) == 2

    def test_it_waits_for_the_grid_even_when_every_district_is_in(self, office):
        office.store_weather(YESTERDAY, YESTERDAY, source=Source.DISTRICT_TABLE)
        assert office.run(when_due=True).issue is None
        (notice,) = office.run(at(clock="12:30"), when_due=True).notices
        assert "grid lacks yesterday" in notice

    def test_at_the_deadline_it_issues_with_what_it_has_and_says_so_once(self, office, imd, relay):
        for clock in ("12:30", "13:30"):
            assert office.run(at(clock=clock), when_due=True).issue.delay_days == 2
        (alert,) = relay.to("desk@example.org")
        assert "2 days old" in alert.get_content()
        (message,) = relay.to("kota@example.org")
        assert "2 days old" in message.get_body(["plain"]).get_content()

        imd.requests.clear()
        office.run(at(clock="14:00"), when_due=True)
        assert imd.requests == [YESTERDAY]

    def test_heavy_rain_ends_the_wait(self, office):
        assert office.run(when_due=True).issue is None
        rows = "".join(f"Gauge {mm},Kota,{TODAY},{mm}\n" for mm in (80, 87, 94))
        office.drop("gauges.csv", f"station,district,date,rain_mm\n{rows}")
        assert office.run(at(clock="10:30"), when_due=True).issue.revision == 1
