"""The reports folder, in which a day appears whole or not at all. Quick: it loads no library."""

import json
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from datetime import date
from pathlib import Path

from forecaster.errors import ForecasterError
from forecaster.files import replacing, sync
from forecaster.geography.areas import DISTRICTS_33, STATE, shipped_gazetteer
from forecaster.rain.issues import Issue, Kind

STATE_PAGE = STATE.lower()
SPREADSHEET = "forecast.csv"
AREAS_SPREADSHEET = "areas.csv"
INDEX = "index.html"
DAY_PATTERN = "[0-9][0-9][0-9][0-9]-[0-9][0-9]-[0-9][0-9]"
MANIFEST = ".issue.json"
NEW, OLD = ".new-", ".old-"


@dataclass(frozen=True)
class Manifest:
    """Which forecast a day's folder shows, and what the index says of it."""

    issue_date: str
    kind: str
    revision: int
    batch_id: int
    headline: str
    is_simulated: bool
    district_map: str = ""
    """The setting that it was made under."""
    pages: dict[str, str] = field(default_factory=dict)
    """A digest of what each PDF shows, by its name. Version 0.1.0 kept neither of these."""

    @property
    def day(self) -> date:
        return date.fromisoformat(self.issue_date)

    def is_of(self, issue: Issue) -> bool:
        ours = (self.day, self.kind, self.revision, self.batch_id)
        return ours == (issue.issue_date, issue.kind, issue.revision, issue.batch_id)

    def file_names(self) -> list[str]:
        districts = (each.slug for each in shipped_gazetteer() if each.area_set == DISTRICTS_33)
        pages = list(self.pages) or [STATE_PAGE, *districts]
        tables = [f"{page}.csv" if page != STATE_PAGE else AREAS_SPREADSHEET for page in self.pages]
        documents = (f"{page}.{suffix}" for page in pages for suffix in ("html", "pdf"))
        return [SPREADSHEET, *tables, *documents]


def day_folder(reports: Path, issue_date: date) -> Path:
    return reports / issue_date.isoformat()


def is_complete(reports: Path, issue: Issue, district_map: str) -> bool:
    """That very revision's files are all there, and the index was written after them."""
    folder, index = day_folder(reports, issue.issue_date), reports / INDEX
    manifest = _read_manifest(folder)
    return (
        manifest is not None
        and manifest.is_of(issue)
        and manifest.district_map in (district_map, "")
        and all((folder / name).is_file() for name in manifest.file_names())
        and index.is_file()
        and index.stat().st_mtime_ns >= (folder / MANIFEST).stat().st_mtime_ns
    )


def published_days(reports: Path) -> list[Manifest]:
    """Newest first."""
    folders = sorted(reports.glob(DAY_PATTERN), reverse=True)
    return [each for each in map(_read_manifest, folders) if each]


def dates_in(reports: Path) -> list[date]:
    """Of the days that are published, oldest first."""
    manifests = reports.glob(f"{DAY_PATTERN}/{MANIFEST}")
    return sorted(date.fromisoformat(each.parent.name) for each in manifests)


def delete_day(folder: Path) -> None:
    """Delete the files that the folder's manifest lists, and the folder if that empties it."""
    if manifest := _read_manifest(folder):
        # The manifest goes last, so that a run which dies here is finished by the next.
        for name in (*manifest.file_names(), MANIFEST):
            (folder / name).unlink(missing_ok=True)
    if not any(folder.iterdir()):
        folder.rmdir()


def earlier_pdfs(reports: Path, manifest: Manifest) -> dict[tuple[str, str], Path]:
    """Those of the revision that this one follows, by name and digest."""
    folder = day_folder(reports, manifest.day)
    earlier = _read_manifest(folder)
    if earlier is None or earlier.revision >= manifest.revision:
        return {}
    pdfs = {(name, digest): folder / f"{name}.pdf" for name, digest in earlier.pages.items()}
    return {key: path for key, path in pdfs.items() if path.is_file()}


@contextmanager
def explaining_write_errors(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise ForecasterError(
            f"Cannot write the reports in {folder}: {error.strerror or error}. Check the folder's "
            "permissions and the disk's free space, then run again."
        ) from error


def write_files(folder: Path, contents: Mapping[str, bytes]) -> None:
    """Each appears whole, in this order."""
    with explaining_write_errors(folder):
        for name, content in contents.items():
            with replacing(folder / name) as partial:
                partial.write_bytes(content)


@contextmanager
def staging(reports: Path, manifest: Manifest) -> Iterator[Path]:
    """Yield a hidden folder to fill. It becomes the day's folder if the block succeeds.

    The caller holds the job's lock, so any other hidden folder was left by a run that died.
    """
    reports.mkdir(parents=True, exist_ok=True)
    _recover(reports)
    folder = day_folder(reports, manifest.day)
    new = reports / f"{NEW}{folder.name}"
    try:
        if folder.is_dir():
            shutil.copytree(folder, new, symlinks=True)
            _set_earlier_reports_aside(new, manifest)
        new.mkdir(exist_ok=True)
        yield new
        (new / MANIFEST).write_text(json.dumps(asdict(manifest)), encoding="utf-8")
        for path in [*new.rglob("*"), new]:
            if not path.is_symlink():
                sync(path)
        if folder.is_dir():
            folder.rename(reports / f"{OLD}{folder.name}")
        new.rename(folder)
        sync(reports)
    finally:
        _recover(reports)


def _set_earlier_reports_aside(folder: Path, manifest: Manifest) -> None:
    """Keep an earlier revision's reports in a subfolder. Files that are not ours stay put."""
    earlier = _read_manifest(folder)
    names = (*(earlier or manifest).file_names(), MANIFEST)
    ours = [path for name in names if (path := folder / name).exists()]
    if earlier and earlier.kind == Kind.ISSUED and earlier.batch_id != manifest.batch_id:
        kept = folder / f"revision-{earlier.revision}"
        kept.mkdir(exist_ok=True)
        for path in ours:
            content = path.read_bytes()
            if path.suffix == ".html":
                content = content.replace(b'href="../', b'href="../../')
            (kept / path.name).write_bytes(content)
    for path in ours:
        path.unlink()


def _recover(reports: Path) -> None:
    """Put back a folder that was moved aside and never replaced, and clear what is unfinished."""
    for old in reports.glob(f"{OLD}*"):
        folder = reports / old.name.removeprefix(OLD)
        if not folder.exists():
            old.rename(folder)
    for leftover in [*reports.glob(f"{OLD}*"), *reports.glob(f"{NEW}*")]:
        shutil.rmtree(leftover)


def _read_manifest(folder: Path) -> Manifest | None:
    try:
        return Manifest(**json.loads((folder / MANIFEST).read_bytes()))
    except (OSError, ValueError, TypeError):
        return None
