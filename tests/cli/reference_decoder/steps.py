"""The page's "Maps" and "Steps"."""
import collections
import math

from .blocks import MAPS_RULE
from .fields import geometric, require

KNOT_PLACES = [0, 16, 32, 64, 128, 256, 384]

Profile = collections.namedtuple("Profile", "knots follow tilt")
FLAT = Profile([0] * 7, 0, 0)


def read_profile(reader):
    if not reader.bits(1):
        return FLAT
    knots = [reader.signed()]
    for _ in range(6):
        knots.append(knots[-1] + reader.signed())
    return Profile(knots, reader.signed(), reader.signed())


def factor(profile, u, v, side, coarseness):
    f = math.isqrt((u * u + v * v) * 65536) // side
    k = max(k for k, place in enumerate(KNOT_PLACES) if place <= f)
    rise = 16 * (profile.knots[k + 1] - profile.knots[k]) * (f - KNOT_PLACES[k])
    code = 16 * profile.knots[k] + rise // (KNOT_PLACES[k + 1] - KNOT_PLACES[k])
    return geometric(code + (8 * profile.follow + (profile.tilt * f >> 5)) * coarseness, 9)


def read_map(stream, height, width):
    entries = []
    for doubled in stream.next_grid(height, width, MAPS_RULE):
        above, row = entries[-1] if entries else None, []
        for x, value in enumerate(doubled):
            if above:
                left = row[-1] if x else above[0]
                predicted = (3 * left + 3 * above[x] + 2 * above[min(x + 1, width - 1)] + 4) >> 3
            else:
                predicted = row[-1] if x else 0
            row.append(predicted + value // 2)
            require(abs(row[-1]) <= 32, "a map's entry is out of range")
        entries.append(row)
    return entries
