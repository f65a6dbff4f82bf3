"""What the operator has yet to hear about files in the inbox.

A notice is written before its file moves and removed once it has been mailed, so neither a kill
nor another alert on the same day can lose it.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from forecaster.files import replacing
from forecaster.home import Home


@dataclass(frozen=True)
class InboxNotice:
    key: str
    """Identifies one arrival of one file."""
    lines: Sequence[str]


def keep_notice(home: Home, notice: InboxNotice) -> None:
    home.make_state_folder()
    with replacing(_folder(home) / notice.key) as path:
        path.write_text("\n".join(notice.lines), encoding="utf-8", errors="replace")


def untold_notices(home: Home) -> list[InboxNotice]:
    return [
        InboxNotice(path.name, path.read_text(encoding="utf-8", errors="replace").split("\n"))
        for path in sorted(_folder(home).glob("[!.]*"))
    ]


def forget_notices(home: Home, notices: Iterable[InboxNotice]) -> None:
    for notice in notices:
        (_folder(home) / notice.key).unlink(missing_ok=True)


def _folder(home: Home) -> Path:
    return home.state / "inbox-notices"
