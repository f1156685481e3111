"""Draws the factory set's font into this folder: capitals and digits, in strokes of a round pen."""

import math
import struct
from itertools import pairwise
from pathlib import Path

Point = tuple[float, float]
UNIT = 100
PEN = 0.68
# Strokes are parted by commas. A point is its x, from 0 to 4, and its y, from 0 to 6. One with a ~ rounds a corner.
RING = "03 ~06 26 ~46 43 ~40 20 ~00 03"
BOWL = "00 06 26 ~46 44 ~42 22 02"
GLYPHS = {
    "A": "00 03 ~06 26 ~46 43 40, 02 42",
    "B": "00 06 26 ~46 45 ~43 23 03, 23 ~43 42 ~40 20 00",
    "C": "45 ~46 26 ~06 03 ~00 20 ~40 41",
    "D": "00 06 16 ~46 43 ~40 10 00",
    "E": "46 06 00 40, 03 33",
    "F": "46 06 00, 03 33",
    "G": "45 ~46 26 ~06 03 ~00 20 ~40 42 43 23",
    "H": "00 06, 40 46, 03 43",
    "I": "00 06",
    "J": "46 42 ~40 20 ~00 02",
    "K": "00 06, 46 13 40, 03 13",
    "L": "06 00 30",
    "M": "00 06 33 66 60",
    "N": "00 06 40 46",
    "O": RING,
    "P": BOWL,
    "Q": f"{RING}, 22 50",
    "R": f"{BOWL}, 22 40",
    "S": "45 ~46 26 ~06 05 ~03 23 ~43 42 ~40 20 ~00 01",
    "T": "06 46, 26 20",
    "U": "06 02 ~00 20 ~40 42 46",
    "V": "06 20 46",
    "W": "06 10 34 50 66",
    "X": "00 46, 06 40",
    "Y": "06 23 46, 23 20",
    "Z": "06 46 00 40",
    "0": RING,
    "1": "04 26 20",
    "2": "05 ~06 26 ~46 44 00 40",
    "3": "06 46 24 ~44 42 ~40 20 ~00 01",
    "4": "30 36 02 42",
    "5": "46 06 04 24 ~44 42 ~40 20 00",
    "6": "36 ~06 02 ~00 20 ~40 42 ~44 24 ~04 02",
    "7": "06 46 10",
    "8": "23 ~03 05 ~06 26 ~46 45 ~43 23 ~03 01 ~00 20 ~40 41 ~43 23",
    "9": "10 ~40 44 ~46 26 ~06 04 ~02 22 ~42 44",
    ".": "00 00",
    "!": "06 02, 00 00",
    "?": "05 ~06 26 ~46 45 ~43 22, 20 20",
    "-": "03 33",
    "'": "06 05",
    " ": "",
}


def path(stroke: str) -> list[Point]:
    points: list[Point] = []
    corner: Point | None = None
    for word in stroke.split():
        x, y = float(word[-2]), float(word[-1])
        if word.startswith("~"):
            corner = (x, y)
            continue
        if corner:
            # A quarter of an ellipse.
            (from_x, from_y), (via_x, via_y) = points[-1], corner
            for step in range(1, 10):
                ahead, aside = math.sin(step * math.pi / 20), 1 - math.cos(step * math.pi / 20)
                along_x, along_y = (via_x - from_x) * ahead, (via_y - from_y) * ahead
                points.append((from_x + along_x + (x - via_x) * aside, from_y + along_y + (y - via_y) * aside))
        points.append((x, y))
        corner = None
    return points


def capsule(start: Point, end: Point) -> list[tuple[int, int]]:
    """Clockwise. Every second point of each end is a curve's handle."""
    heading = math.atan2(end[1] - start[1], end[0] - start[0])
    outline = []
    for (x, y), first in [(end, heading + math.pi / 2), (start, heading - math.pi / 2)]:
        for step in range(7):
            angle, reach = first - step * math.pi / 6, PEN / math.cos(step % 2 * math.pi / 6)
            outline.append(
                (round((x + 1 + reach * math.cos(angle)) * UNIT), round((y + reach * math.sin(angle)) * UNIT))
            )
    return outline


def glyph(strokes: str) -> tuple[bytes, int]:
    """Its entry in the `glyf` table, and its advance."""
    contours = [capsule(*ends) for stroke in strokes.split(",") for ends in pairwise(path(stroke))]
    if not contours:
        return b"", 3 * UNIT
    xs, ys = ([point[axis] for contour in contours for point in contour] for axis in (0, 1))
    entry = struct.pack(">5h", len(contours), min(xs), min(ys), max(xs), max(ys))
    entry += struct.pack(f">{len(contours) + 1}H", *range(13, len(xs), 14), 0)
    entry += bytes([1, 0, 1, 0, 1, 0, 1] * 2 * len(contours))
    entry += b"".join(struct.pack(">h", to - at) for axis in (xs, ys) for at, to in pairwise([0, *axis]))
    return entry, max(xs) + UNIT // 3


def font() -> bytes:
    glyphs = [glyph(strokes) for strokes in ["", *GLYPHS.values()]]
    starts = [sum(len(entry) for entry, _ in glyphs[:count]) for count in range(len(glyphs) + 1)]
    codes = sorted({(ord(case), index + 1) for index, key in enumerate(GLYPHS) for case in (key, key.lower())})
    top, bottom, widest = 7 * UNIT, -UNIT, 8 * UNIT
    tables = {
        b"cmap": struct.pack(">4HI2H3I", 0, 1, 3, 10, 12, 12, 0, 16 + 12 * len(codes), 0, len(codes))
        + b"".join(struct.pack(">3I", code, code, index) for code, index in codes),
        b"glyf": b"".join(entry for entry, _ in glyphs),
        b"head": struct.pack(
            ">4I2H16x9h", 1 << 16, 0, 0, 0x5F0F3CF5, 0, 8 * UNIT, 0, bottom, widest, top, 0, 8, 2, 1, 0
        ),
        b"hhea": struct.pack(">I4h22xH", 1 << 16, top, bottom, 0, widest, len(glyphs)),
        b"hmtx": b"".join(struct.pack(">2h", advance, UNIT // 3) for _, advance in glyphs),
        b"loca": struct.pack(f">{len(starts)}I", *starts),
        b"maxp": struct.pack(">IH", 0x5000, len(glyphs)),
    }
    directory, body = struct.pack(">I4H", 1 << 16, len(tables), 64, 2, 48), b""
    for tag, table in tables.items():
        padded = table + bytes(-len(table) % 4)
        checksum = sum(struct.unpack(f">{len(padded) // 4}I", padded)) % 2**32
        directory += struct.pack(">4s3I", tag, checksum, 12 + 16 * len(tables) + len(body), len(table))
        body += padded
    return directory + body


if __name__ == "__main__":
    Path(__file__).with_name("round.ttf").write_bytes(font())
