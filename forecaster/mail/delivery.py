"""Sending what the ledger says is owed, and no more.

Exactly-once delivery is impossible when a link drops mid-send. A missing forecast is worse than a
duplicate, so an unconfirmed message is sent once more, and then given up.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from email.message import EmailMessage
from smtplib import SMTP

from forecaster.config import Mail
from forecaster.domain.days import Clock, ist_date
from forecaster.home import Home
from forecaster.mail.transport import RefusalError, ServerError, UnconfirmedError, open_smtp, send
from forecaster.store.ledger import Delivery, DeliveryState, record_delivery


def deliver(
    home: Home,
    settings: Mail,
    deliveries: Sequence[Delivery],
    compose: Callable[[str], EmailMessage],
    *,
    password: str | None,
    clock: Clock,
) -> list[Delivery]:
    """Try each owed message once, and return where every delivery then stands."""
    standing = {delivery.address: delivery for delivery in deliveries}
    owed = [delivery for delivery in deliveries if delivery.is_owed]
    try:
        while owed:
            with open_smtp(settings, password) as smtp:
                # A server may hang up after any message; the rest then get a new connection.
                while owed and smtp.sock:
                    if ist_date(clock()) != owed[0].issue_date:
                        raise ServerError("The day ended before it could be sent.")
                    standing[owed[0].address] = _send_one(home, smtp, owed[0], compose)
                    owed.pop(0)
    except ServerError as error:
        for delivery in owed:
            standing[delivery.address] = replace(delivery, detail=str(error))
            record_delivery(home, standing[delivery.address])
    return list(standing.values())


def _send_one(
    home: Home, smtp: SMTP, delivery: Delivery, compose: Callable[[str], EmailMessage]
) -> Delivery:
    message = compose(delivery.address)
    sending = replace(
        delivery,
        state=DeliveryState.SENDING,
        unconfirmed_sends=delivery.unconfirmed_sends + 1,
        detail="the run was stopped before the server answered",
    )
    record_delivery(home, sending)
    try:
        send(smtp, message)
    except RefusalError as refusal:
        state = DeliveryState.REFUSED if refusal.is_permanent else DeliveryState.OWED
        result = replace(delivery, state=state, detail=str(refusal))
    except UnconfirmedError as error:
        smtp.close()
        result = replace(sending, detail=str(error))
    else:
        result = replace(delivery, state=DeliveryState.SENT, detail="")
    record_delivery(home, result)
    return result
