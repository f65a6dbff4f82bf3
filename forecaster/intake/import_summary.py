"""What an import did, in lines fit for a terminal or a mail. Quick: it loads no array library."""

from dataclasses import dataclass, field

from forecaster.errors import ExitStatus


@dataclass
class ImportSummary:
    stored: list[str] = field(default_factory=list)
    """The files that brought readings."""
    unchanged: list[str] = field(default_factory=list)
    """The files that were there already."""
    understood: list[str] = field(default_factory=list)
    """What was made of the files: layout, units, dates and counts."""
    findings: list[str] = field(default_factory=list)
    """What the quality checks flagged in files that loaded. Not a failure."""
    set_aside: list[str] = field(default_factory=list)
    """Rows that were not loaded, a line for each cause in each file."""
    refusals: list[str] = field(default_factory=list)
    """Files that were not loaded."""

    @property
    def problems(self) -> list[str]:
        return self.refusals + self.set_aside

    @property
    def exit_status(self) -> ExitStatus:
        if not self.problems:
            return ExitStatus.DONE
        return ExitStatus.NEEDS_ATTENTION if self.stored or self.unchanged else ExitStatus.FAILED

    def add(self, other: "ImportSummary") -> None:
        for name, lines in vars(other).items():
            getattr(self, name).extend(lines)
