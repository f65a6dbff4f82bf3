"""The settings in forecaster.toml. Every one has a default, and an unknown key is an error."""

import shlex
import tomllib
from collections.abc import Collection
from datetime import time
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    HttpUrl,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_validator,
)

from forecaster.errors import ForecasterError
from forecaster.rain.table_options import SavedOptions

PASSWORD_VARIABLE = "FORECASTER_SMTP_PASSWORD"


def plain_address(text: str) -> str:
    from email.headerregistry import Address as Mailbox

    try:
        mailbox = Mailbox(addr_spec=text.strip())
    except Exception:  # the parser raises several unrelated kinds
        mailbox = Mailbox()
    if not (mailbox.username and mailbox.domain and text.isascii()):
        raise ValueError(f"{text!r} is not one plain address, such as rain@example.org")
    return mailbox.addr_spec


Address = Annotated[str, AfterValidator(plain_address)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, hide_input_in_errors=True)


class ImdGrid(Section):
    enabled: bool = True
    url: HttpUrl = HttpUrl("https://imdpune.gov.in/cmpg/Realtimedata/Rainfall/rain.php")
    archive_url: HttpUrl = HttpUrl("https://imdpune.gov.in/cmpg/Griddata/rainfall.php")


class ImdDistrict(Section):
    enabled: bool = True
    url: HttpUrl = HttpUrl(
        "https://nwdp.nwic.gov.in/dataset/9380580f-9bf0-4708-9773-0cea3cbc595a/resource/"
        "8752174f-1d17-4aaf-8058-2eb396f50157/download/rainfall_districtwise_daily_imd.csv"
    )


class Mirrors(Section):
    """Roots that serve the same files, tried in order."""

    enabled: bool = True
    urls: tuple[HttpUrl, ...]

    @field_validator("urls", mode="before")
    @classmethod
    def _one_needs_no_brackets(cls, value: object) -> object:
        if value == []:
            raise ValueError("name at least one address, or set enabled = false")
        return [value] if isinstance(value, str) else value


class Ecmwf(Mirrors):
    urls: tuple[HttpUrl, ...] = (
        HttpUrl("https://storage.googleapis.com/ecmwf-open-data"),
        HttpUrl("https://data.ecmwf.int/forecasts"),
        HttpUrl("https://ecmwf-forecasts.s3.eu-central-1.amazonaws.com"),
    )


class Gefs(Mirrors):
    urls: tuple[HttpUrl, ...] = (
        HttpUrl("https://noaa-gefs-pds.s3.amazonaws.com"),
        HttpUrl("https://storage.googleapis.com/gfs-ensemble-forecast-system"),
    )


class Sources(Section):
    imd_grid: ImdGrid = ImdGrid()
    imd_district: ImdDistrict = ImdDistrict()
    ecmwf: Ecmwf = Ecmwf()
    gefs: Gefs = Gefs()


def sources_off(*, but: Collection[str] = ()) -> str:
    """Settings, as TOML, that switch off every source but these."""
    names = [name for name in Sources.model_fields if name not in but]
    return "".join(f"[sources.{name}]\nenabled = false\n" for name in names)


class Schedule(Section):
    """Times of day in IST."""

    at: time = time(9, 30)
    deadline: time = time(12, 30)

    @field_validator("at", "deadline", mode="before")
    @classmethod
    def _hour_needs_no_zero(cls, value: object) -> object:
        return value.zfill(len("09:30")) if isinstance(value, str) else value

    @field_validator("at", "deadline")
    @classmethod
    def _is_ist(cls, value: time) -> time:
        if value.tzinfo:  # a bare number arrives here too, as seconds after midnight UTC
            raise ValueError('write the time in IST with no zone, as in "09:30"')
        return value

    @model_validator(mode="after")
    def _is_in_order(self) -> Self:
        if self.deadline < self.at:
            raise ValueError(f"deadline ({self.deadline:%H:%M}) must not be before at")
        return self


class ModelChoice(Section):
    official: str = "dwrpm-guided"
    calibrate_monthly: bool = True


class Report(Section):
    office: str = Field(default="", max_length=120)
    map: Literal["districts-33", "districts-41"] = "districts-33"


class Storage(Section):
    backups: int = Field(default=3, ge=0, strict=True)
    keep_reports_days: int | None = Field(default=None, ge=1, le=36_500, strict=True)


class Mail(Section):
    host: str = Field(min_length=1)
    port: int | None = Field(default=None, ge=1, le=65535)
    security: Literal["starttls", "tls", "none"] = "starttls"
    ca_file: Path | None = None
    username: str | None = None
    token_command: tuple[str, ...] = ()
    sender: Address
    sender_name: str = Field(default="", max_length=120)
    reply_to: Address | None = None
    operator: Address | None = None
    recipients_file: Path | None = None
    recipients: tuple[dict[str, Any], ...] = ()
    """As written. They are checked one by one later, so that a faulty one stops no other."""

    @field_validator("ca_file", "recipients_file")
    @classmethod
    def _is_beside_config(cls, path: Path, info: ValidationInfo) -> Path:
        return Path(info.context or "", path.expanduser())

    @field_validator("token_command", mode="before")
    @classmethod
    def _splits_as_a_shell_would(cls, value: object) -> object:
        return shlex.split(value) if isinstance(value, str) else value


class Config(Section):
    sources: Sources = Sources()
    schedule: Schedule = Schedule()
    model: ModelChoice = ModelChoice()
    report: Report = Report()
    storage: Storage = Storage()
    files: tuple[SavedOptions, ...] = ()
    mail: Mail | None = None


def load_config(path: Path) -> Config:
    """The settings in a file, or the defaults if there is none."""
    if not path.exists():
        return Config()
    try:
        return Config.model_validate(_read(path), context=path.parent)
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise ForecasterError(f"{path} is not TOML saved as UTF-8: {error}.") from None
    except ValidationError as error:
        faults = "; ".join(
            _explain(each["loc"], each["type"], each["msg"]) for each in error.errors()
        )
        raise ForecasterError(f"{path}: {faults}. See docs/configuration.md.") from None


def salvage_config(path: Path) -> Config:
    """Just enough of a faulty file to tell the operator of it, if that much is sound."""
    try:
        written = _read(path).get("mail", {})
        needless = {"recipients", "recipients_file", "reply_to", "sender_name"}
        server = {
            name: written[name] for name in Mail.model_fields.keys() - needless if name in written
        }
        return Config.model_validate({"mail": server}, context=path.parent)
    except (OSError, TypeError, ValueError):
        return Config()


def _read(path: Path) -> dict[str, Any]:
    return tomllib.loads(path.read_text(encoding="utf-8-sig"))


def _explain(location: tuple[int | str, ...], kind: str, message: str) -> str:
    setting = "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in location)
    if location[-1] == "password":
        message = f"the password belongs in the environment, as {PASSWORD_VARIABLE}"
    elif kind in {"extra_forbidden", "unexpected_keyword_argument"}:
        message = "there is no such setting"
    return f"{setting[1:]}: {message.removeprefix('Value error, ')}"
