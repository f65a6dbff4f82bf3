"""Sending what the ledger says is owed, and no more.

Exactly-once delivery is impossible when a link drops mid-send. A missing forecast is worse than a
duplicate, so an unconfirmed message is sent once more, and then given up.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from email.message import EmailMessage

from forecaster.config import Mail
from forecaster.home import Home
from forecaster.mail.transport import RefusalError, ServerError, UnconfirmedError, send
from forecaster.rain.days import Clock, ist_date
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
    results, obstacle = [], None
    for delivery in deliveries:
        result = delivery
        if delivery.is_owed:
            if ist_date(clock()) != delivery.issue_date:
                obstacle = "The day ended before it could be sent."
            if not obstacle:
                try:
                    result = _send(home, settings, delivery, compose(delivery.address), password)
                except ServerError as error:
                    obstacle = str(error)
            result = replace(delivery, detail=obstacle) if obstacle else result
            record_delivery(home, result)
        results.append(result)
    return results


def _send(
    home: Home, settings: Mail, delivery: Delivery, message: EmailMessage, password: str | None
) -> Delivery:
    sending = replace(
        delivery,
        state=DeliveryState.SENDING,
        unconfirmed_sends=delivery.unconfirmed_sends + 1,
        detail="the run was stopped before the server answered",
    )
    try:
        send(
            settings, message, password=password, before_data=lambda: record_delivery(home, sending)
        )
    except RefusalError as refusal:
        state = DeliveryState.REFUSED if refusal.is_permanent else DeliveryState.OWED
        return replace(delivery, state=state, detail=str(refusal))
    except UnconfirmedError as error:
        return replace(sending, detail=str(error))
    return replace(delivery, state=DeliveryState.SENT, detail="")
