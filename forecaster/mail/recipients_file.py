"""The office's spreadsheet of recipients, with whatever headings and other columns it has."""

import hashlib
import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import zip_longest
from pathlib import Path
from typing import Any

from forecaster.config import Config
from forecaster.errors import ForecasterError
from forecaster.files import replacing
from forecaster.geography.areas import CATCHMENTS, DIVISIONS, SHIPPED_SETS, Gazetteer, name_key
from forecaster.home import Home
from forecaster.mail.recipients import (
    AreaNames,
    Entry,
    MailingList,
    entries_of_settings,
    mailing_list,
    when_named,
)
from forecaster.store.warehouse import home_gazetteer

Rows = Sequence[Sequence[str]]
Sheets = Mapping[str, Rows]

MAX_BYTES = 5 * 10**6

_ADDRESS_HEADING = re.compile("mail|address|मेल")
_WHEN_HEADING = re.compile("when|frequency|schedule|often|कब|आवृत्ति")
_NAME_HEADING = re.compile("name|designation|officer|recipient|^post$|नाम|पद|अधिकारी")
_AREA_HEADINGS = {
    re.compile("district|distt|[zj]ill?a|area|जि़?ल|ज़िल|क्षेत्र"): None,
    re.compile("(?<!sub)division|sambhag|संभाग|सम्भाग"): DIVISIONS,
    re.compile("catchment|^dams?|basin|बांध|बाँध|जलग्रहण"): CATCHMENTS,
}
_SMALL_AREA_HEADING = re.compile("block|tehsil|tahsil|taluk|subdivision|ब्लॉक|तहसील|उपखंड|उपखण्ड")
_TICK = re.compile("y|yes|x|1|true|✓|✔|हाँ|हां", re.IGNORECASE)
# Government directories write a[at]nic[dot]in.
_SPELT_OUT = re.compile(r"\s*[\[(]\s*(at|dot)\s*[\])]\s*", re.IGNORECASE)


def read_mailing_list(home: Home, config: Config) -> MailingList:
    """Everyone in the settings and in the spreadsheet."""
    if config.mail is None:
        return MailingList([], [], Gazetteer(()))
    names = AreaNames(home_gazetteer(home), config.report.map)
    entries = list(entries_of_settings(config.mail.recipients, home.config_file.name))
    problems: list[str] = []
    if path := config.mail.recipients_file:
        sheets, problems = _read_or_use_last_copy(home, path)
        for sheet, rows in sheets.items():
            entries += _entries(rows, f"{path.name}{f', sheet {sheet}' * (len(sheets) > 1)}", names)
    found = mailing_list(entries, names)
    return replace(found, problems=[*problems, *found.problems])


def _read_or_use_last_copy(home: Home, path: Path) -> tuple[Sheets, list[str]]:
    """A saved copy of the cells is used while the file is unchanged, or is unreadable."""
    copy = home.state / "recipients.json"
    kept: dict[str, Any] = {"path": "", "digest": "", "sheets": {}}
    with suppress(OSError, ValueError):
        kept |= json.loads(copy.read_bytes())
    last_sheets = kept["sheets"] if kept["path"] == path.name else {}
    try:
        if path.stat().st_size > MAX_BYTES:
            raise ForecasterError(f"it is larger than {MAX_BYTES:,} bytes.")
        content = path.read_bytes()
        digest = hashlib.sha256(content).hexdigest()
        if digest == kept["digest"]:
            return kept["sheets"], []
        sheets = _sheets_with_addresses(content)
    except (OSError, ForecasterError) as error:
        why = f"{error.strerror}." if isinstance(error, OSError) else error
        cost = "Its last readable version is used" if last_sheets else "Nobody in it is mailed"
        return last_sheets, [f"mail.recipients_file, {path}: {why} {cost} until it is mended."]
    with suppress(OSError):
        home.make_state_folder()
        with replacing(copy) as partial:
            partial.write_text(json.dumps({"path": path.name, "digest": digest, "sheets": sheets}))
    return sheets, []


def _sheets_with_addresses(content: bytes) -> Sheets:
    """A file of headings alone is a list that was emptied on purpose."""
    from forecaster.intake.tables.cells import read_sheets

    # Cells may hold lists with any separator, so the file's own is found from its header.
    separator = max(",;\t|", key=lambda mark: content.partition(b"@")[0].count(mark.encode()))
    if b"\0" not in content and content.count(b'"') % 2:
        # A quotation mark that is never closed would hide every row after its own.
        lines = content.splitlines(keepends=True)
        content = b"".join(
            each.replace(b'"', b"") if each.count(b'"') % 2 else each for each in lines
        )
    sheets = read_sheets(content, separator=separator)
    cells = (cell for sheet in sheets for cell in sheet.cells.flat)
    if not any(_has_address(cell) or _ADDRESS_HEADING.search(cell.lower()) for cell in cells):
        raise ForecasterError("it holds no mail address.")
    return {
        sheet.name: sheet.cells.tolist()
        for sheet in sheets
        if any(map(_has_address, sheet.cells.flat))
    }


@dataclass(frozen=True)
class _Columns:
    addresses: Sequence[int]
    names: Sequence[int]
    areas: Mapping[int, str | None]
    """With the set that the heading names."""
    small_areas: Sequence[int]
    """Of blocks or tehsils that the desk has no set for."""
    whens: Sequence[int]
    ticks: Mapping[int, str]
    """Columns headed "daily", "at risk" or "weekly", with that heading."""


def _entries(rows: Rows, source: str, names: AreaNames) -> Iterator[Entry]:
    start = _first_row_of_body(rows)
    headings = rows[start - 1] if start else []
    # A row with one filled cell is a section's title or a note, unless that cell is an address.
    body = {
        number: row
        for number, row in enumerate(rows[start:], start=start + 1)
        if row != headings and (sum(map(bool, row)) > 1 or any(map(_has_address, row)))
    }
    columns = _columns(headings, list(body.values()), names)
    for number, row in body.items():
        cells = dict(enumerate(row))
        whens = [cells.get(index, "") for index in columns.whens]
        whens += [when for index, when in columns.ticks.items() if _is_tick(cells.get(index, ""))]
        areas = [(cells.get(index, ""), area_set) for index, area_set in columns.areas.items()]
        if not any(names.read_all(areas)):
            # An officer of an unknown block must be reported, and not taken to follow the state.
            areas = [(cells.get(index, ""), None) for index in columns.small_areas]
        yield Entry(
            f"{source}, row {number}",
            ", ".join(filter(None, map(cells.get, columns.names))),
            [each for index in columns.addresses for each in _addresses(cells.get(index, ""))],
            areas,
            ", ".join(filter(None, whens)),
        )


def _first_row_of_body(rows: Rows) -> int:
    """The row after the headings, which titles may precede; 0 if there are none."""
    least = 2 if any(sum(map(bool, row)) > 1 for row in rows) else 1
    full = [index for index, row in enumerate(rows) if sum(map(bool, row)) >= least]
    first = next((index for index in full if any(map(_has_address, rows[index]))), 0)
    above = [index for index in full if index < first]
    for index in reversed(above):
        if any(_ADDRESS_HEADING.search(name_key(cell)) for cell in rows[index]):
            return index + 1
    return above[-1] + 1 if above else 0


def _columns(headings: Sequence[str], body: Rows, names: AreaNames) -> _Columns:
    """Each is known by its heading or, failing any such heading, by what it holds."""
    filled = [list(filter(None, column)) for column in zip_longest(*body, fillvalue="")]
    keys = dict(
        enumerate(name_key(each) for each, _ in zip_longest(headings, filled, fillvalue=""))
    )
    free = {index: keys[index] for index, cells in enumerate(filled) if cells}

    def take(heading: Callable[[str], object], cell: Callable[[str], object]) -> list[int]:
        found = [index for index, key in free.items() if heading(key)] or [
            index
            for index in free
            if 2 * sum(map(bool, map(cell, filled[index]))) > len(filled[index])
        ]
        for index in found:
            del free[index]
        return found

    addresses = take(lambda _: False, _has_address) or take(_ADDRESS_HEADING.search, _has_address)
    ticks = {
        index: headings[index]
        for index in free
        if when_named(keys[index]) and any(map(_is_tick, filled[index]))
    }
    for index in ticks:
        del free[index]
    whens = take(_WHEN_HEADING.search, when_named)
    areas = take(
        lambda key: _sets_named(key, names), lambda cell: names.read_all([(cell, None)])[0]
    )
    small_areas = take(_SMALL_AREA_HEADING.search, lambda _: False)
    people = take(_NAME_HEADING.search, lambda cell: not headings and not cell.isdigit())
    sets = {index: _sets_named(keys[index], names) for index in areas}
    only = {index: named[0] if len(named) == 1 else None for index, named in sets.items()}
    return _Columns(addresses, people, only, small_areas, whens, ticks)


def _sets_named(heading: str, names: AreaNames) -> list[str | None]:
    own = [
        area_set
        for area_set in names.gazetteer.sets
        if area_set not in SHIPPED_SETS and name_key(area_set).rstrip("s") == heading.rstrip("s")
    ]
    heading = re.sub("(?<=catchment)area|(?<=जलग्रहण)क्षेत्र", "", heading)
    return [*own] or [each for words, each in _AREA_HEADINGS.items() if words.search(heading)]


def _is_tick(cell: str) -> bool:
    return bool(_TICK.fullmatch(cell))


def _has_address(cell: str) -> bool:
    return "@" in _with_at_and_dot(cell)


def _with_at_and_dot(cell: str) -> str:
    return _SPELT_OUT.sub(lambda word: "@" if word[1].lower() == "at" else ".", cell)


def _addresses(cell: str) -> list[str]:
    """A cell may hold several, or one as a mail program copies it: Name <address>."""
    addresses: list[str] = []
    for item in re.split("[,;/]", re.sub('"[^"]*"(?= ?<)', "", _with_at_and_dot(cell))):
        words = re.findall("<([^<>]*)>", item) or item.split()
        is_whole = all("@" in word.strip("@") for word in words)
        addresses += words if is_whole else [item.strip()]
    return [each.removeprefix("mailto:").rstrip(".") for each in addresses if name_key(each)]
