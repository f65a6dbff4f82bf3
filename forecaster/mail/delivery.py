"""Sending what the ledger says is owed, and no more.

Exactly-once delivery is impossible when a link drops mid-send. A missing forecast is worse than a
duplicate, so an unconfirmed message is sent once more, and then given up.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import date
from email.message import EmailMessage

from forecaster.mail.failures import RefusalError, ServerError, UnconfirmedError
from forecaster.mail.mailer import Mailer
from forecaster.rain.days import ist_date
from forecaster.store.ledger import Delivery, DeliveryState, record_deliveries
from forecaster.words import listed


def deliver(
    mailer: Mailer,
    deliveries: Sequence[Delivery],
    compose: Callable[[Delivery], EmailMessage],
    *,
    last_date: date,
) -> list[Delivery]:
    """Try each owed message once, up to `last_date`. Returns where every delivery then stands."""
    results, held_up, obstacle = [], [], ""
    for delivery in deliveries:
        result = delivery
        if delivery.is_owed:
            if ist_date(mailer.clock()) > last_date:
                obstacle = "The day ended before it could be sent."
            result = replace(delivery, tried_at=mailer.clock(), detail=obstacle)
            if obstacle:
                held_up.append(result)
            else:
                result, obstacle = _send(mailer, result, compose(delivery))
                record_deliveries(mailer.home, [result])
        results.append(result)
    if held_up:
        record_deliveries(mailer.home, held_up)
    return results


def _send(mailer: Mailer, delivery: Delivery, message: EmailMessage) -> tuple[Delivery, str]:
    """Where the delivery now stands, and what stops the other messages too, if anything."""
    delivery = replace(delivery, subject=str(message["Subject"]))
    sending = replace(
        delivery,
        state=DeliveryState.SENDING,
        unconfirmed_sends=delivery.unconfirmed_sends + 1,
        detail="the run was stopped before the server answered",
    )
    try:
        receipt = mailer.send(
            message, before_data=lambda: record_deliveries(mailer.home, [sending])
        )
    except ServerError as error:
        return replace(delivery, detail=str(error)), str(error)
    except RefusalError as refusal:
        state = DeliveryState.REFUSED if refusal.is_permanent else DeliveryState.OWED
        return replace(delivery, state=state, detail=str(refusal)), ""
    except UnconfirmedError as error:
        return replace(sending, detail=str(error)), ""
    return replace(delivery, state=DeliveryState.SENT, receipt=receipt), ""


def undelivered(deliveries: Sequence[Delivery]) -> list[str]:
    """One line for each reason that mail has not gone, with the addresses that it affects."""
    addresses = defaultdict(list)
    for delivery in deliveries:
        if delivery.state != DeliveryState.SENT:
            next_step = (
                "the next run tries again" if delivery.is_owed else "see `forecaster mail retry`"
            )
            addresses[delivery.detail or "not tried yet", next_step].append(delivery.address)
    return [
        f"Mail to {listed(group)} has not gone ({next_step}): {detail}"
        for (detail, next_step), group in addresses.items()
    ]
