"""Finding the files behind the paths that a user names: loose, in folders or zipped."""

import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePath

from forecaster.errors import ForecasterError

# A year of the 0.25 degree grid is 25 MB and the whole archive 3.2 GB.
MAX_FILE_BYTES = 2 * 10**9
MAX_UNPACKED_BYTES = 10 * 10**9
MAX_ARCHIVE_FILES = 100_000


@dataclass(frozen=True)
class InputFile:
    name: str
    """Without its folder: this is what the warehouse records."""
    label: str
    """Where it is, for messages."""
    read: Callable[[], bytes]
    """Raises ForecasterError if it cannot be read or is past a limit."""

    @property
    def suffix(self) -> str:
        return PurePath(self.name).suffix.lower()


def find_files(paths: Iterable[Path]) -> Iterator[InputFile]:
    """Each path in the order given, and a folder's or archive's files by name."""
    for path in paths:
        if path.is_dir():
            yield from find_files(each for each in sorted(path.iterdir()) if _is_visible(each.name))
        elif path.suffix.lower() == ".zip":
            yield from _members(path)
        else:
            yield InputFile(path.name, str(path), partial(_read_file, path))


def _is_visible(name: str) -> bool:
    """Not one of the side files that desktops and spreadsheets leave about."""
    return not name.startswith((".", "~$", "__MACOSX")) and name not in {"Thumbs.db", "desktop.ini"}


def _read_file(path: Path) -> bytes:
    try:
        _check_size(str(path), path.stat().st_size, MAX_FILE_BYTES)
        return path.read_bytes()
    except OSError as error:
        raise ForecasterError(f"Cannot read {path}: {error.strerror}.") from None


def _members(path: Path) -> list[InputFile]:
    try:
        archive = _open_archive(path)
    except ForecasterError as error:
        return [InputFile(path.name, str(path), partial(_refuse, error))]
    return [
        InputFile(
            PurePath(member.filename).name,
            f"{member.filename} in {path}",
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
    _check_size(f"{path}, unpacked,", sum(each.file_size for each in members), MAX_UNPACKED_BYTES)
    return archive


def _read_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    label = f"{member.filename} in {archive.filename}"
    _check_size(label, member.file_size, MAX_FILE_BYTES)
    try:
        with archive.open(member) as stream:
            # Asking for the declared size bounds what a false header can make us unpack.
            return stream.read(member.file_size + 1)
    except (OSError, RuntimeError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        raise ForecasterError(f"Cannot unpack {label}: {error}. Download it again.") from None


def _refuse(error: ForecasterError) -> bytes:
    raise error


def _check_size(label: str, size_bytes: int, limit_bytes: int) -> None:
    if size_bytes > limit_bytes:
        raise ForecasterError(
            f"{label} is {size_bytes:,} bytes, past the limit of {limit_bytes:,}. Split it."
        )
