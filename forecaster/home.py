"""Where a desk keeps its state."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Home:
    root: Path

    @property
    def config_file(self) -> Path:
        return self.root / "forecaster.toml"

    @property
    def inbox(self) -> Path:
        return self.root / "inbox"

    @property
    def reports(self) -> Path:
        return self.root / "reports"

    @property
    def templates(self) -> Path:
        """The office's overrides of our templates."""
        return self.root / "templates"

    @property
    def models(self) -> Path:
        """Models that the operator trained."""
        return self.root / "models"

    @property
    def snapshot(self) -> Path:
        return self.root / "warehouse" / "history.duckdb"

    @property
    def backups(self) -> Path:
        """Dated copies of the snapshot."""
        return self.root / "backups"

    @property
    def state(self) -> Path:
        """The job's own databases and locks, closed to other users."""
        return self.root / "state"

    @property
    def database(self) -> Path:
        return self.state / "live.duckdb"

    @property
    def ledger(self) -> Path:
        return self.state / "ledger.duckdb"

    @property
    def damaged(self) -> Path:
        """Databases that were set aside."""
        return self.state / "damaged"

    def make_state_folder(self) -> None:
        self.state.mkdir(mode=0o700, parents=True, exist_ok=True)
