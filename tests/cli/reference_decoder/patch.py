"""The page's "The patch layout", with its means, its turns and its post-filter."""
import collections
import itertools
import math

from .blocks import MEANS_RULE, read_block
from .fields import geometric
from .lapped import synthesise
from .scores import layers, read_stripe
from .single import add, combine, multiply, rounded, scale, single, subtract, transpose
from .steps import FLAT, factor, read_map, read_profile
from .wavelet import invert_grid

TAPS = [(0, 1), (1, 0), (1, 1), (1, -1), (0, 2), (2, 0), (2, 2), (2, -2)]

# The layers 1 to 35 fill the diagonals 1 to 7, whatever the side of a patch.
PAIRS = list(itertools.combinations(layers(8, 8)[1:], 2))

Settings = collections.namedtuple("Settings", "profile turns weights")


def read_settings(reader, version):
    profile, turns, place = read_profile(reader) if version > 1 else FLAT, [], -1
    for _ in range(reader.unsigned() if version == 1 else 0):
        place += 1 + reader.unsigned()
        turns.append((*PAIRS[place], reader.signed()))
    weights = [reader.signed() / 256 for _ in range(reader.unsigned())]
    return Settings(profile, turns, weights + [0] * (24 - len(weights)))


def dequantise(value):
    return math.copysign(single(abs(value)) + {0: 0, 1: 0.375}.get(abs(value), 0.09375), value)


def undo_turn(first, second, tangents):
    c = rounded((4096 - t * t) / (4096 + t * t) for t in tangents)
    s = rounded(128 * t / (4096 + t * t) for t in tangents)
    return (subtract(multiply(c, first), multiply(s, second)),
            add(multiply(c, second), multiply(s, first)))


def scores(values, mean, step, settings, coarseness, side):
    """A row of patches of one plane, by layer."""
    x = {(0, 0): scale(step, mean)}
    for layer in layers(side, 2 * side)[1:]:
        factors = {c: factor(settings.profile, *layer, side, c) for c in set(coarseness)}
        plain = scale(step, map(dequantise, values[layer]))
        x[layer] = multiply(plain, map(factors.get, coarseness))
    for i, j, t in reversed(settings.turns):
        x[i], x[j] = undo_turn(x[i], x[j], [t] * len(mean))
    return x


def post_filter(planes, settings, edge, coarseness, header):
    def shifted(plane, down, across):
        top, left = header.side // 2 + down, header.side // 2 + across
        return [value for row in plane[top:top + header.height]
                for value in row[left:left + header.width]]

    def damping(differences):
        return rounded(max(1 - d, 0) for d in multiply(q, map(abs, differences)))

    heights = rounded(edge * geometric(128 * coarseness[y // 16][x // 16], 9)
                      for y in range(header.height) for x in range(header.width))
    q = rounded(1 / height for height in heights)
    centres = [shifted(plane, 0, 0) for plane in planes]
    totals = [[0] * len(centre) for centre in centres]
    for t, (down, across) in enumerate(TAPS):
        a = [subtract(shifted(plane, -down, -across), c) for plane, c in zip(planes, centres)]
        b = [subtract(shifted(plane, down, across), c) for plane, c in zip(planes, centres)]
        plain, damp_a, damp_b = list(map(add, a, b)), damping(a[0]), damping(b[0])
        for p, (_, _, weights) in enumerate(settings):
            damped = add(multiply(a[p], damp_a), multiply(b[p], damp_b))
            terms = [plain[p], damped, plain[0]] if p else [plain[p], damped]
            totals[p] = add(totals[p], combine(weights[t::8], terms, len(damped)))
    if header.version > 1:
        totals = [[max(-h, min(t, h)) for t, h in zip(total, heights)] for total in totals]
    return list(map(add, centres, totals))


def read_means(reader, stream_count, settings, pairs, header):
    """Each plane's means, the map of coarseness, and a map for each pair of planes."""
    def size(width, height):
        return math.ceil(header.height / height), math.ceil(header.width / width)

    streams, means = read_block(reader, stream_count), []
    for p, (profile, _, _) in enumerate(settings):
        grid = streams[p % stream_count].next_grid(*size(header.side, header.side), MEANS_RULE)
        mean_step = 0.875 * geometric(16 * profile.knots[0], 9)
        means.append(invert_grid([scale(mean_step, row) for row in grid]))
    zone_rows, zones = size(16, 16)
    coarseness = (read_map(streams[-1], zone_rows, zones) if settings[0].profile.follow
                  else [[0] * zones] * zone_rows)
    tangents = {pair: read_map(streams[-1], *size(64, 16)) for pair in pairs}
    for stream in streams:
        stream.finish()
    return means, coarseness, tangents


def read_planes(reader, header):
    """The planes, each row after row."""
    side, count = header.side, len(header.ranks)
    columns, rows = range(math.ceil(header.width / side)), range(math.ceil(header.height / side))
    stripe_rows = 4 + reader.unsigned()
    step = geometric(reader.signed(), 9)
    turned, stream_count, edge = 0, count, 12
    if header.version > 1:
        turned, stream_count, edge = reader.unsigned(), 1 + reader.unsigned(), 1 + reader.unsigned()
    settings = [read_settings(reader, header.version) for _ in range(count)]
    pairs = list(itertools.combinations(range(turned), 2))
    means, coarseness, tangents = read_means(reader, stream_count, settings, pairs, header)
    tops, values, lines = rows[::stripe_rows], [], [[] for _ in range(count)]
    for top, stream in zip(tops, read_block(reader, len(tops))):
        values += read_stripe(stream, means, side, rows[top:top + stripe_rows], header.version)
    for r in rows:
        zone_row = r * side // 16
        zones = [coarseness[zone_row][c * side // 16] for c in columns]
        x = [scores(values[r][p], means[p][r], step, settings[p], zones, side)
             for p in range(count)]
        for p, q in reversed(pairs):
            turn = [2 * tangents[p, q][zone_row][c * side // 64] for c in columns]
            for layer in layers(side, 2 * side)[1:]:
                x[p][layer], x[q][layer] = undo_turn(x[p][layer], x[q][layer], turn)
        for p in range(count):
            lines[p] += [[x[p][u, v][c] for c in columns for u in range(side)] for v in range(side)]
    planes = [synthesise(transpose(synthesise(transpose(own), side)), side) for own in lines]
    return post_filter(planes, settings, single(edge / 8 * step), coarseness, header)
