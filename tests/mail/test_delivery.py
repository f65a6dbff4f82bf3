"""Transport and ledger, against real SMTP servers on loopback."""

import ssl

import pytest
import trustme
from aiosmtpd.smtp import AuthResult

from forecaster.config import Mail
from forecaster.mail.delivery import deliver
from forecaster.mail.envelope import new_message
from forecaster.rain.days import DAY
from forecaster.store.ledger import forget_undelivered, read_deliveries
from tests.office import TODAY
from tests.servers import free_port, serve_mail
from tests.weather import NOW

ADDRESSES = A, B, C = "a@example.org", "b@example.org", "c@example.org"
PASSWORD = "correct horse"


@pytest.fixture
def send(home):
    def send_owed(port, *, password=None, now=NOW, **changes):
        usual = {
            "host": "localhost",
            "port": port,
            "security": "none",
            "sender": "rain@example.org",
        }
        settings = Mail(**usual | changes)
        deliveries = deliver(
            home,
            settings,
            read_deliveries(home, TODAY, "news", ADDRESSES),
            lambda address: new_message(
                settings, address, "Rain", "वर्षा", identity="news", now=now
            ),
            password=password,
            clock=lambda: now,
        )
        assert deliveries == read_deliveries(home, TODAY, "news", ADDRESSES)
        return deliveries

    return send_owed


@pytest.fixture
def authority(tmp_path):
    """A server's TLS context for a name, and the file of the authority that signed it."""
    signer = trustme.CA()
    signer.cert_pem.write_to_path(tmp_path / "ca.pem")

    def context_for(name):
        context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        signer.issue_cert(name).configure_cert(context)
        return context, tmp_path / "ca.pem"

    return context_for


def check_login(server, session, envelope, mechanism, login):
    is_right = (login.login, login.password) == (b"rain@example.org", PASSWORD.encode())
    return AuthResult(success=is_right, handled=False)


def states(deliveries):
    return [delivery.state for delivery in deliveries]


def test_each_recipient_gets_an_envelope_of_their_own_once(send, relay):
    send(relay.port)
    assert states(send(relay.port)) == ["sent"] * 3
    assert relay.envelopes == [[A], [B], [C]]
    assert relay.received[0].get_content().strip() == "वर्षा"


def test_a_temporary_refusal_is_retried_and_a_permanent_one_is_not(send, relay, home):
    relay.refusals = {A: "451 Try later", B: "550 No such user"}
    first = send(relay.port)
    assert states(first) == ["owed", "refused", "sent"]
    assert first[1].detail == "the server answered 550 No such user"
    relay.refusals = {}
    assert states(send(relay.port)) == ["sent", "refused", "sent"]
    assert forget_undelivered(home, TODAY) == 1
    assert states(send(relay.port)) == ["sent"] * 3
    assert relay.envelopes == [[C], [A], [B]]


def test_a_server_that_hangs_up_on_one_address_does_not_stop_the_others(send, relay):
    relay.refusals = {A: "421 Closing"}
    assert states(send(relay.port)) == ["owed", "sent", "sent"]


def test_a_server_that_takes_one_message_a_connection_delivers_all(send):
    with serve_mail(command_call_limit={"MAIL": 1}) as relay:
        assert states(send(relay.port)) == ["sent"] * 3


def test_a_message_past_the_servers_size_limit_is_refused_for_good(send):
    with serve_mail(data_size_limit=100) as relay:
        assert states(send(relay.port)) == ["refused"] * 3


def test_an_unconfirmed_message_is_sent_once_more_with_the_same_id(send, relay):
    relay.drops = {A}
    for _ in range(3):
        deliveries = send(relay.port)
    assert states(deliveries) == ["sending", "sent", "sent"]
    first, second = relay.to(A)
    assert first["Message-ID"] == second["Message-ID"] != relay.to(B)[0]["Message-ID"]


def test_yesterdays_message_is_never_sent_today(send, relay):
    assert states(send(relay.port, now=NOW + DAY)) == ["owed"] * 3
    assert relay.received == []


def test_a_dead_server_leaves_everything_owed(send):
    deliveries = send(free_port())
    assert all(each.is_owed and "Check mail.host" in each.detail for each in deliveries)


def test_starttls_and_login(send, authority, home):
    context, ca_file = authority("localhost")
    options = {"require_starttls": True, "auth_required": True, "authenticator": check_login}
    with serve_mail(tls_context=context, **options) as relay:
        secure = {"security": "starttls", "ca_file": ca_file}
        for _ in range(3):
            assert "turned us away: 530" in send(relay.port, **secure)[0].detail
        assert "login refused (535)" in send(relay.port, password="wrong", **secure)[0].detail
        assert states(send(relay.port, password=PASSWORD, **secure)) == ["sent"] * 3
    assert PASSWORD.encode() not in home.ledger.read_bytes()


def test_tls_from_the_start(send, authority):
    context, ca_file = authority("localhost")
    with serve_mail(ssl_context=context) as relay:
        assert states(send(relay.port, security="tls", ca_file=ca_file)) == ["sent"] * 3


@pytest.mark.parametrize(
    ("security", "option"), [("starttls", "tls_context"), ("tls", "ssl_context")]
)
@pytest.mark.parametrize("fault", ["unknown authority", "another name"])
def test_a_bad_certificate_sends_nothing(send, authority, security, option, fault):
    context, ca_file = authority("other.example" if fault == "another name" else "localhost")
    trust = {"ca_file": ca_file} if fault == "another name" else {}
    with serve_mail(**{option: context}) as relay:
        deliveries = send(relay.port, security=security, **trust)
    assert "certificate is not trusted" in deliveries[0].detail
    assert relay.received == []


def test_there_is_no_fallback_to_plain_text(send, relay):
    assert "STARTTLS" in send(relay.port, security="starttls")[0].detail
    assert relay.received == []


def test_a_password_is_not_sent_in_clear_to_another_host(send):
    deliveries = send(free_port(), host="127.0.0.2", password=PASSWORD)
    assert "would travel in clear" in deliveries[0].detail
