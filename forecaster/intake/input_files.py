"""Finding the files behind the paths that a user names: loose, in folders or zipped."""

import os
import zipfile
import zlib
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePath

from forecaster.errors import ForecasterError

TEXT_SUFFIXES = (".csv", ".tsv", ".txt", ".tab")
TABLE_SUFFIXES = (*TEXT_SUFFIXES, ".xlsx", ".xlsm", ".xls", ".ods", ".parquet")

# The 0.25 degree grid is 25 MB a year and 3.2 GB in all; 61 years of 158 gauges are 170 MB.
MAX_FILE_BYTES = 3 * 10**9
MAX_UNPACKED_BYTES = 10 * 10**9
MAX_ARCHIVE_FILES = 100_000


@dataclass(frozen=True)
class InputFile:
    name: str
    """Without its folder: this is what the warehouse records."""
    label: str
    """Where it is, for messages."""
    size_bytes: int
    read: Callable[[], bytes]
    """Raises ForecasterError if it cannot be read or is past a limit."""

    @property
    def suffix(self) -> str:
        return PurePath(self.name).suffix.lower()


def find_files(paths: Iterable[Path]) -> Iterator[InputFile]:
    """Each path in the order given, and a folder's or archive's files by name."""
    for path in paths:
        if path.is_dir() and os.access(path, os.R_OK | os.X_OK):
            yield from find_files(files_under(path))
        elif path.suffix.lower() == ".zip":
            yield from _members(path)
        else:
            size_bytes = path.stat().st_size if path.exists() else 0
            yield InputFile(shown(path.name), shown(path), size_bytes, partial(_read_file, path))


def shown(path: Path | str) -> str:
    """A path, or a message with one, as storable text: a file's name need not be valid UTF-8."""
    return str(path).encode(errors="surrogateescape").decode(errors="replace")


def files_under(folder: Path, *, except_folders: Collection[str] = ()) -> list[Path]:
    """The files at any depth, by name. Links to folders are not followed, as they can loop."""
    found = []
    for path in sorted(folder.iterdir()) if folder.is_dir() else []:
        if not _is_visible(path.name):
            continue
        if path.is_file():
            found.append(path)
        elif path.is_dir() and not path.is_symlink() and path.name not in except_folders:
            # A folder that is closed to us is listed itself, to be refused by name.
            found += files_under(path) if os.access(path, os.R_OK | os.X_OK) else [path]
    return found


def _is_visible(name: str) -> bool:
    """Not one of the side files that desktops and spreadsheets leave about."""
    return not name.startswith((".", "~$", "__MACOSX")) and name not in {"Thumbs.db", "desktop.ini"}


def _read_file(path: Path) -> bytes:
    try:
        check_size(str(path), path.stat().st_size, MAX_FILE_BYTES)
        return path.read_bytes()
    except OSError as error:
        raise ForecasterError(f"Cannot read {path}: {error.strerror}.") from None


def _members(path: Path) -> list[InputFile]:
    try:
        archive = _open_archive(path)
    except ForecasterError as error:
        return [InputFile(shown(path.name), shown(path), 0, partial(_refuse, error))]
    return [
        InputFile(
            PurePath(member.filename).name,
            f"{member.filename} in {shown(path)}",
            member.file_size,
            partial(_read_member, archive, member),
        )
        for member in sorted(archive.infolist(), key=lambda member: member.filename)
        if not member.is_dir() and all(map(_is_visible, PurePath(member.filename).parts))
    ]


def _open_archive(path: Path) -> zipfile.ZipFile:
    try:
        archive = zipfile.ZipFile(path)
    except (OSError, zipfile.BadZipFile) as error:
        raise ForecasterError(f"Cannot open {path}: {error}. Download or copy it again.") from None
    members = archive.infolist()
    if len(members) > MAX_ARCHIVE_FILES:
        raise ForecasterError(f"{path} holds more than {MAX_ARCHIVE_FILES:,} files. Split it.")
    check_size(f"{path}, unpacked,", sum(each.file_size for each in members), MAX_UNPACKED_BYTES)
    return archive


def _read_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    label = f"{member.filename} in {archive.filename}"
    check_size(label, member.file_size, MAX_FILE_BYTES)
    try:
        with archive.open(member) as stream:
            # Asking for the declared size bounds what a false header can make us unpack.
            return stream.read(member.file_size + 1)
    except (OSError, RuntimeError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        raise ForecasterError(f"Cannot unpack {label}: {error}. Download it again.") from None


def _refuse(error: ForecasterError) -> bytes:
    raise error


def check_size(label: str, size_bytes: int, limit_bytes: int) -> None:
    if size_bytes > limit_bytes:
        raise ForecasterError(
            f"{label} is {size_bytes:,} bytes, past the limit of {limit_bytes:,}. Split it."
        )
