"""Transport and ledger, against real SMTP servers on loopback."""

import base64
import socket
import ssl
import sys
import threading
import time
from contextlib import contextmanager, suppress
from datetime import timedelta
from email.header import decode_header, make_header
from email.utils import getaddresses

import pytest
import trustme
from aiosmtpd.smtp import AuthResult

from forecaster.config import Mail
from forecaster.home import Home
from forecaster.mail import transport
from forecaster.mail.delivery import deliver
from forecaster.mail.failures import RefusalError, ServerError
from forecaster.mail.mailer import Mailer
from forecaster.rain.days import DAY
from forecaster.store.ledger import Delivery, owe_again, read_deliveries, record_deliveries
from tests.office import TODAY
from tests.servers import free_port, serve_mail
from tests.weather import NOW

ADDRESSES = A, B, C = "a@example.org", "b@example.org", "c@example.org"
PASSWORD = "correct horse"
TOKEN = "ya29.token"


def mailer_of(home, port=25, *, password=None, now=NOW, **changes):
    usual = {"host": "localhost", "port": port, "security": "none", "sender": "rain@example.org"}
    return Mailer(home, Mail(**usual | changes), lambda: now, password)


@pytest.fixture
def send(home):
    def in_ledger():
        tried = {each.address: each for each in read_deliveries(home, TODAY, TODAY)}
        return [tried.get(address, Delivery(TODAY, "news", address)) for address in ADDRESSES]

    def send_owed(port, **options):
        mailer = mailer_of(home, port, **options)
        deliveries = deliver(
            mailer,
            in_ledger(),
            lambda each: mailer.new_message(each.address, "Rain", "वर्षा", identity="news"),
            last_date=TODAY,
        )
        assert deliveries == in_ledger()
        return deliveries

    home.make_state_folder()
    return send_owed


def test_the_ledger_lists_messages_in_the_order_that_they_were_tried(home):
    home.make_state_folder()
    topics = ["forecast", "season report", "revision 2"]
    tried = [
        Delivery(TODAY, topic, A, tried_at=NOW + timedelta(hours=hours))
        for hours, topic in enumerate(topics)
    ]
    record_deliveries(home, tried)
    assert [each.topic for each in read_deliveries(home, TODAY, TODAY)] == topics


@contextmanager
def endless_greeting(chunk, pause_seconds):
    def greet(server):
        with suppress(OSError), server.accept()[0] as link:
            while True:
                link.sendall(chunk)
                time.sleep(pause_seconds)

    with socket.create_server(("127.0.0.1", 0)) as server:
        threading.Thread(target=greet, args=[server], daemon=True).start()
        yield server.getsockname()[1]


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
    assert owe_again(home, TODAY) == 1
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
        assert (
            "refused the login: 535 5.7.8" in send(relay.port, password="wrong", **secure)[0].detail
        )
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


@pytest.mark.parametrize("reply", ["252 Will try", "251 Forwarded", "200 Fine"])
def test_any_2xx_is_acceptance(send, relay, reply):
    relay.answer = reply
    send(relay.port)
    assert [each.receipt for each in send(relay.port)] == [reply] * 3
    assert len(relay.received) == 3


def test_the_answer_to_a_message_is_awaited_past_the_openings_deadline(send, relay, monkeypatch):
    assert transport.DATA_SECONDS >= 10 * 60
    monkeypatch.setattr(transport, "ENVELOPE_SECONDS", 1)
    relay.pauses = {A: 1.2}
    assert states(send(relay.port)) == ["sent"] * 3


def test_a_server_that_never_answers_a_message_is_waited_for_once(send, relay, monkeypatch):
    monkeypatch.setattr(transport, "DATA_SECONDS", 0.5)
    relay.pauses = dict.fromkeys(ADDRESSES, 60)
    deliveries = send(relay.port)
    assert states(deliveries) == ["sending", "owed", "owed"]
    assert "did not answer" in deliveries[0].detail


@pytest.mark.parametrize(
    ("chunk", "pause_seconds", "why"),
    [
        (b"220-hello\r\n", 0.02, "timed out"),
        (b"2", 0.02, "timed out"),
        (b"220-hello\r\n" * 1000, 0, "does not end"),
    ],
    ids=["lines", "bytes", "flood"],
)
def test_an_endless_greeting_ends_and_leaves_all_owed(send, monkeypatch, chunk, pause_seconds, why):
    monkeypatch.setattr(transport, "ENVELOPE_SECONDS", 0.3 if pause_seconds else 60)
    with endless_greeting(chunk, pause_seconds) as port:
        deliveries = send(port, host="127.0.0.1")
    assert all(each.is_owed and why in each.detail for each in deliveries)


@pytest.mark.parametrize(
    ("reply", "is_permanent"),
    [
        ("550 5.1.1 <relay@example.org>: User unknown in relay recipient table", True),
        ("550 5.1.10 RESOLVER.ADR.RecipientNotFound", True),
        ("550 5.2.1 The account that you tried to reach is disabled", True),
        ("550 <spam.cell@example.org> mailbox unavailable", True),
        ("553 Invalid address", True),
        ("552 5.3.4 Message size exceeds fixed limit", True),
        ("554 5.7.1 <a@example.org>: Relay access denied", False),
        ("554 Transaction failed", False),
        ("550 5.4.5 Daily user sending limit exceeded", False),
        ("550 relay not permitted", False),
        ("550 5.7.30 Basic authentication is not supported for Client Submission", False),
        ("550 5.1.0 <rain@example.org>: Sender address rejected: User unknown", False),
        ("550 5.1.8 Access denied, bad outbound sender", False),
        ("550 Host 5.1.1.9 is blocked", False),
        ("552 5.2.2 Mailbox full", False),
        ("450 4.1.1 User unknown", False),
    ],
)
def test_only_a_dead_address_or_an_oversized_message_is_given_up(reply, is_permanent):
    refusal = RefusalError(int(reply[:3]), reply[4:], is_reply_to_rcpt=True)
    assert (refusal.is_permanent, str(refusal)) == (is_permanent, f"the server answered {reply}")


def test_a_refusal_that_is_our_fault_is_still_owed_in_the_servers_words(send, relay):
    relay.refusals, relay.answer = {A: "554 5.7.1 Relay access denied"}, "550 5.4.5 Over quota"
    deliveries = send(relay.port)
    assert states(deliveries) == ["owed"] * 3
    assert "554 5.7.1 Relay access denied" in deliveries[0].detail
    assert "550 5.4.5 Over quota" in deliveries[1].detail
    relay.refusals, relay.answer = {}, "250 OK"
    assert states(send(relay.port)) == ["sent"] * 3


def printing(text):
    """A token command that also counts its calls."""
    return [sys.executable, "-Sc", f"open('calls', 'a').write('.'); print({text!r})"]


def test_xoauth2_takes_one_token_a_run_from_the_operators_command(send, authority, home):
    async def check_token(server, arguments):
        bearer = f"user=rain@example.org\1auth=Bearer {TOKEN}\1\1".encode()
        if base64.b64decode(arguments[1]) == bearer:
            return AuthResult(success=True)
        assert await server.challenge_auth('{"status":"401"}') == b""
        return AuthResult(success=False, handled=False, message=f"535 Bad token {arguments[1]}")

    context, ca_file = authority("localhost")
    secure = {"security": "starttls", "ca_file": ca_file}
    with serve_mail(xoauth2=check_token, tls_context=context, auth_required=True) as relay:
        refused = send(relay.port, token_command=printing("expired"), **secure)
        assert "refused the login: 535 Bad token ***." in refused[0].detail
        assert states(send(relay.port, token_command=printing(TOKEN), **secure)) == ["sent"] * 3
    assert (home.root / "calls").read_text() == ".."


@pytest.mark.parametrize(
    ("command", "why"),
    [
        ("no-such-program --secret hunter2", "could not be started"),
        ("false hunter2", "ended with status 1"),
        ("echo token: hunter2", "the access token and nothing else"),
        ("true", "the access token and nothing else"),
    ],
)
def test_a_faulty_token_command_leaves_all_owed_and_shows_no_secret(send, relay, command, why):
    for delivery in send(relay.port, token_command=command):
        assert delivery.is_owed
        assert why in delivery.detail
        assert "hunter2" not in delivery.detail


@pytest.mark.parametrize(
    "name",
    ['वर्षा "Desk", Jaipur\nBcc: x@example.org', "Rainfall Desk, " * 7 + "x@example.org"],
    ids=["hindi", "long"],
)
def test_a_display_name_and_reply_to_stay_text(send, relay, name):
    send(relay.port, sender_name=name, reply_to="desk@example.org")
    ((written, address),) = getaddresses(
        ["".join(dict(relay.received[0].raw_items())["From"].splitlines())]
    )
    shown = str(make_header(decode_header(written)))
    assert (shown, address) == (name.replace("\n", " "), "rain@example.org")
    assert (relay.received[0]["Reply-To"], relay.received[0]["Bcc"]) == ("desk@example.org", None)


def test_two_desks_do_not_share_message_ids_even_at_one_path(home, tmp_path):
    def message_id(home):
        return mailer_of(home).new_message(A, "Rain", "", identity="news")["Message-ID"]

    first = message_id(home)
    assert message_id(home) == first
    copy = Home(home.root.rename(tmp_path / "copy"))
    assert len({first, message_id(copy), message_id(home)}) == 3


def test_a_run_waits_for_a_silent_server_only_once(home, monkeypatch):
    monkeypatch.setattr(transport, "ENVELOPE_SECONDS", 0.2)
    with endless_greeting(b"", 1) as port:
        mailer = mailer_of(home, port, host="127.0.0.1")
        for why in ("timed out", "has stopped answering"):
            with pytest.raises(ServerError, match=why):
                mailer.send(mailer.new_message(A, "Rain", "", identity=why))
