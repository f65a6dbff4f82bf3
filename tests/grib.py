"""GRIB2 messages of our own making, coded as ECMWF's and NOAA's are but simply packed."""

import struct
from datetime import timedelta

import numpy as np

ECMWF, NCEP, NCMRWF = 98, 7, 29


def message(
    run_at,
    start_hour,
    end_hour,
    values,
    *,
    centre=ECMWF,
    parameter=(1, 193),
    process=161,
    derived=None,
    member=None,
    latitudes=None,
    longitudes=None,
):
    """`values` is a number or a function of latitude and longitude; NaN is left out by a bitmap.

    The grid is by default the globe at 2 degrees, from the longitude at which its centre begins.
    """
    if latitudes is None:
        latitudes = np.arange(90, -91, -2)
        longitudes = np.arange(0, 360, 2) + (180 if centre == ECMWF else 0)
    latitude, longitude = np.meshgrid(latitudes, longitudes % 360, indexing="ij")
    field = np.broadcast_to(
        values(latitude, longitude) if callable(values) else values, latitude.shape
    )
    ensemble = b"" if derived is None else bytes([derived, 30])
    ensemble = ensemble if member is None else bytes([3, member, 30])
    sections = {
        1: struct.pack(">HHBBB", centre, 0, 2, 1, 1) + _time(run_at) + b"\0\1",
        3: _grid(latitudes, longitudes),
        4: struct.pack(">HH", 0, {0: 8, 2: 12, 3: 11}[len(ensemble)])
        + struct.pack(">5BHBBI", *parameter, 2, 0, process, 0, 0, 1, start_hour)
        + struct.pack(">BBIBBI", 1, 0, 0, 255, 0, 0)
        + ensemble
        + _time(run_at + timedelta(hours=end_hour))
        + struct.pack(">BIBBBIBI", 1, 0, 1, 2, 1, end_hour - start_hour, 255, 0),
        **_data(field.ravel().astype(float)),
    }
    body = b"".join(struct.pack(">IB", len(each) + 5, n) + each for n, each in sections.items())
    return b"GRIB\0\0\0\2" + struct.pack(">Q", len(body) + 20) + body + b"7777"


def _time(instant):
    return struct.pack(">H5B", *instant.timetuple()[:6])


def _signed(number, bits):
    return abs(round(number)) | (int(number < 0) << (bits - 1))


def _grid(latitudes, longitudes):
    def corner(at):
        return struct.pack(
            ">II", _signed(latitudes[at] * 1e6, 32), round(longitudes[at] % 360 * 1e6)
        )

    north, east = latitudes[1] - latitudes[0], longitudes[1] - longitudes[0]
    return (
        struct.pack(">BIBBHB15x", 0, len(latitudes) * len(longitudes), 0, 0, 0, 6)
        + struct.pack(">4I", len(longitudes), len(latitudes), 0, 2**32 - 1)
        + corner(0)
        + b"\x30"
        + corner(-1)
        + struct.pack(">II", round(abs(east) * 1e6), round(abs(north) * 1e6))
        + bytes([0x80 * int(east < 0) | 0x40 * int(north > 0)])
    )


def _data(field):
    is_given = np.isfinite(field)
    least, spread = field[is_given].min(), np.ptp(field[is_given])
    # An even field takes no bits at all, as the makers' encoders have it.
    bits, power = (16, int(np.ceil(np.log2(spread / 65535)))) if spread else (0, 0)
    counts = np.rint((field[is_given] - least) / 2.0**power).astype(">u2")
    return {
        5: struct.pack(">IHfHHBB", is_given.sum(), 0, least, _signed(power, 16), 0, bits, 0),
        6: b"\xff" if is_given.all() else b"\0" + np.packbits(is_given).tobytes(),
        7: counts.tobytes() if bits else b"",
    }
