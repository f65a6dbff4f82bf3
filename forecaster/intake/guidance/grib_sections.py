"""A GRIB2 message's sections, and its values unpacked."""

import struct
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from gribberish import parse_grib_array

from forecaster.errors import ForecasterError
from forecaster.geography.grids import Rain

START, END = b"GRIB", b"7777"
INDICATOR_BYTES = 16
SIMPLE, SPATIAL_DIFFERENCES, JPEG, PNG, CCSDS = 0, 3, 40, 41, 42
# The bits to a value with which the decoder agrees with ecCodes. With other packings it can give
# wrong values and no error.
TRUSTED_BITS = {
    SIMPLE: range(33),
    SPATIAL_DIFFERENCES: range(25),
    JPEG: range(25),
    PNG: (0, 16),
    CCSDS: range(17),
}
HAS_BITMAP = 0
REPACK_ADVICE = "repack it, as with `grib_set -r -s packingType=grid_simple`."


@dataclass(frozen=True)
class Section:
    content: bytes

    def at(self, first: int, last: int | None = None) -> int:
        """The number in these octets, counted from 1 as the manual does."""
        return int.from_bytes(self.content[first - 1 : last or first])

    def signed(self, first: int, last: int) -> int:
        """Its first bit is its sign."""
        is_negative, size = divmod(self.at(first, last), 1 << (8 * (last - first) + 7))
        return -size if is_negative else size


def split_sections(message: bytes) -> dict[int, Section]:
    sections: dict[int, Section] = {}
    start, end = INDICATOR_BYTES, len(message) - len(END)
    while start < end and (size := int.from_bytes(message[start : start + 4])) > 4:
        sections.setdefault(message[start + 4], Section(message[start : start + size]))
        start += size
    if start != end or not sections.keys() >= {1, 3, 4, 5, 6, 7}:
        raise ForecasterError("a message is damaged: its sections do not add up. Copy it again.")
    return sections


def unpack(message: bytes, sections: Mapping[int, Section], shape: tuple[int, int]) -> Rain:
    """NaN where the bitmap says that there is no value."""
    packing = sections[5]
    template, bits = packing.at(10, 11), packing.at(20)
    groups = packing.at(32, 35) if template == SPATIAL_DIFFERENCES else 0
    hides_missing = groups and packing.at(23)
    if bits not in TRUSTED_BITS.get(template, ()) or hides_missing:
        raise ForecasterError(f"its packing (5.{template}) cannot be read; {REPACK_ADVICE}")
    try:
        # The decoder would reserve memory for as many as a damaged message claims.
        if max(packing.at(6, 9), groups) > shape[0] * shape[1]:
            raise ValueError("more values than points")
        if bits == 0 and not groups:
            return _even_field(packing, sections[6], shape)
        return np.asarray(parse_grib_array(message, 0), np.float32).reshape(shape)
    except (KeyboardInterrupt, SystemExit):
        raise
    # A panic in the decoder's Rust is no `Exception`.
    except BaseException as error:
        raise ForecasterError(
            f"a message's values cannot be unpacked ({error}). Copy it again, or {REPACK_ADVICE}"
        ) from None


def _even_field(packing: Section, bitmap: Section, shape: tuple[int, int]) -> Rain:
    """It is stored as its one value, which the decoder would read as zero."""
    field: Rain = np.full(shape, struct.unpack(">f", packing.content[11:15]), np.float32)
    if bitmap.at(6) == HAS_BITMAP:
        is_given = np.unpackbits(np.frombuffer(bitmap.content[6:], np.uint8), count=field.size)
        field[is_given.reshape(shape) == 0] = np.nan
    return field
