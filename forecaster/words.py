"""Wording that terminals, pages and mail share."""

from collections.abc import Sequence


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(names: Sequence[str], *, at_most: int = 4, rest: str = "more") -> str:
    if len(names) > at_most:
        names = [*names[: at_most - 1], f"{len(names) - at_most + 1} {rest}"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
