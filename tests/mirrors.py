"""A loopback stand-in for ECMWF's and NOAA's mirrors, which misbehaves on request."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from tests import grib
from tests.servers import Handler, Server

ECMWF_PATH = re.compile(
    r"/(?P<day>\d{8})/(?P<hour>\d\d)z/(?P<folder>.+)/(?P<stream>oper|scda)/"
    r"(?P=day)(?P=hour)0000-(?P<step>[1-9]\d*)h-(?P=stream)-fc\.(?:index|grib2)"
)
GEFS_PATH = re.compile(
    r"/gefs\.(?P<day>\d{8})/(?P<hour>\d\d)/atmos/pgrb2sp25/"
    r"geavg\.t(?P=hour)z\.pgrb2s\.0p25\.f(?P<step>\d{3})(?:\.idx)?"
)
# What comes before and after the rain in each file.
OTHER_FIELDS = bytes(1000)


@dataclass(frozen=True)
class File:
    model: str
    run_at: datetime
    hour: int
    is_index: bool

    @property
    def start_hour(self):
        return (self.hour - 1) // 6 * 6 if self.model == "gefs" else 0

    @property
    def is_published(self):
        if self.model == "ifs" and self.hour > 144:
            return self.run_at.hour in (0, 12) and self.hour % 6 == 0
        return self.hour % (6 if self.model == "aifs" else 3) == 0


class Mirror(Server):
    """Has every run up to `newest_at`. `fault(file)` may give a function of the handler to answer.

    `total_mm(file, hour)` is the rain from a run's start: a number, or a function of the place.
    """

    def __init__(self):
        super().__init__(MirrorHandler)
        self.newest_at = datetime.max.replace(tzinfo=UTC)
        self.total_mm = lambda file, hour: hour / 4
        self.fault = lambda file: None
        self.versions = {"ifs": 161, "aifs": 5, "gefs": 107}
        self.paths = []

    @property
    def downloads(self):
        return [file for file in self.requests if not file.is_index]

    def settings(self, *, ecmwf=True, gefs=True, then=()):
        urls = json.dumps([each.url for each in (self, *then)])
        return "".join(
            f"[sources.{name}]\nenabled = {str(is_on).lower()}\nurls = {urls}\n"
            for name, is_on in (("ecmwf", ecmwf), ("gefs", gefs))
        )

    def message(self, file, *, times=1, **coding):
        def values(*place):
            start, end = (self.total_mm(file, hour) for hour in (file.start_hour, file.hour))
            rain_mm = end(*place) - start(*place) if callable(end) else end - start
            return rain_mm * times / (1000 if file.model == "ifs" else 1)

        usual = {
            "ifs": {},
            "aifs": {"parameter": (1, 52)},
            "gefs": {"parameter": (1, 8), "centre": grib.NCEP, "derived": 0},
        }[file.model] | {"process": self.versions[file.model]}
        return grib.message(file.run_at, file.start_hour, file.hour, values, **usual | coding)


class MirrorHandler(Handler):
    def do_GET(self):  # noqa: N802
        self.server.paths.append(self.path)
        path = self.path.partition("?")[0]
        if not (named := ECMWF_PATH.fullmatch(path) or GEFS_PATH.fullmatch(path)):
            return self.send(b"", 404)
        folder = named.groupdict().get("folder")
        self.file = File(
            "gefs" if folder is None else "aifs" if "aifs" in folder else "ifs",
            datetime.strptime(f"{named['day']}{named['hour']}Z", "%Y%m%d%H%z"),
            int(named["step"]),
            is_index=path.endswith((".index", ".idx")),
        )
        self.server.requests.append(self.file)
        with suppress(ConnectionError):
            if self.file.run_at > self.server.newest_at or not self.file.is_published:
                return self.send(b"", 404)
            return (self.server.fault(self.file) or MirrorHandler.serve)(self)

    def serve(self, message=None):
        message = message or self.server.message(self.file)
        if self.file.is_index:
            return self.send(_index(self.file, len(message)).encode())
        first, last = self.headers["Range"].removeprefix("bytes=").split("-")
        content = OTHER_FIELDS + message + OTHER_FIELDS
        return self.send(content[int(first) : int(last) + 1], 206)


def _index(file, size):
    offsets = (0, len(OTHER_FIELDS), len(OTHER_FIELDS) + size)
    if file.model == "gefs":
        hours = f"{file.start_hour}-{file.hour} hour acc fcst"
        return "".join(
            f"{number}:{offset}:d={file.run_at:%Y%m%d%H}:{name}:surface:{hours}:ens mean\n"
            for number, offset, name in zip((1, 2, 3), offsets, ("ACPCP", "APCP", "X"), strict=True)
        )
    return "".join(
        json.dumps({"step": str(file.hour), "param": name, "_offset": offset, "_length": length})
        + "\n"
        for name, offset, length in zip(("tprate", "tp"), offsets, (offsets[1], size), strict=False)
    )


def miscoded(**coding):
    """The right index for a wrong message: `times`, or any option of `grib.message`."""
    return lambda handler: handler.serve(handler.server.message(handler.file, **coding))


def mistaken(**other):
    """The message of another `run_at` or `hour`."""
    return lambda handler: handler.serve(handler.server.message(replace(handler.file, **other)))


def of_data(fault):
    """The index is served as it should be."""
    return lambda handler: handler.serve() if handler.file.is_index else fault(handler)
