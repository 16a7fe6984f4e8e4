"""The page's "The exact layout": planes of integers, predicted or listed."""
import math
import zlib

from .blocks import read_block
from .fields import Reader, cap, require
from .single import add, rounded, scale

TILE_WIDTH, TILE_HEIGHT, LIMIT = 256, 128, 2 ** 23

# Planes back, right and down.
OWN = [(0, right, down) for right, down in [
    (-1, 0), (0, -1), (-1, -1), (1, -1), (-2, 0), (0, -2), (1, -2), (-2, -1), (-1, -2), (2, -2),
    (-3, 0), (0, -3)]]
NEAR = [(0, 0), (-1, 0), (0, -1), (-1, -1), (1, -1), (1, 0), (0, 1), (-2, 0), (0, -2)]
SAMPLE_TAPS = OWN + [(back, *place) for back, count in enumerate([9, 5, 4] + [1] * 11, 1)
                     for place in NEAR[:count]]
MISS_TAPS = OWN + [(1, 0, 0), (1, -1, 0), (1, 0, -1), (1, 1, 0), (1, 0, 1),
                   (2, 0, 0), (2, 1, 0), (2, 0, 1)]


def read_stencil(reader, taps, earlier_planes):
    """Its taps with their weights, and its constant."""
    taps = [tap for tap in taps if tap[0] <= earlier_planes]
    shift = reader.unsigned()
    low = max(shift - 3, 0)
    weights = [((reader.signed() << low) + reader.bits(low) if reader.bits(1) else 0) / 2 ** shift
               for _ in range(len(taps) + 1)]
    return [(tap, weight) for tap, weight in zip(taps, weights) if weight], weights[-1]


def totals(stencil, planes, t, rows):
    """A plane maps each diagonal to its first row and its cells."""
    terms, constant = stencil
    total = rounded([constant] * len(rows))
    for (back, right, down), weight in terms:
        top, cells = planes[-1 - back].get(t + right + 2 * down, (0, [0]))
        total = add(total, scale(weight, [cells[min(max(y + down - top, 0), len(cells) - 1)]
                                          for y in rows]))
    return total


def read_predicted(stream, width, height, samples, misses):
    origin = stream.plain.signed()
    predictor = read_stencil(stream.plain, SAMPLE_TAPS, len(samples))
    spread = read_stencil(stream.plain, MISS_TAPS, len(misses))
    samples.append({})
    misses.append({})
    plane = [0] * (width * height)
    for t in range(width + 2 * height - 2):
        rows = [y for y in range(height) if 0 <= t - 2 * y < width]
        if not rows:
            continue
        expected = [int(min(max(total, 0), 16383) * 256)
                    for total in totals(spread, misses, t, rows)]
        values = stream.row(expected, [0] * len(rows), 0, 0)
        guesses = rounded(total + 0.5 for total in totals(predictor, samples, t, rows))
        cells = [math.floor(min(max(guess, -2 * LIMIT), 2 * LIMIT)) + value // 2
                 for guess, value in zip(guesses, values)]
        samples[-1][t], misses[-1][t] = (rows[0], cells), (rows[0], list(map(cap, values)))
        for y, cell in zip(rows, cells):
            plane[y * width + t - 2 * y] = cell + origin
    return plane


def read_listed(deflated, pixels, channels):
    text = Reader(zlib.decompress(deflated, wbits=-15))
    colours = [[] for _ in range(text.varint())]
    for colour in colours:
        for _ in range(channels):
            code = text.varint()
            colour.append((colour or [0])[-1] + ((code + 1) // 2 if code % 2 else -code // 2))
    seen, picked = 0, []
    for _ in range(pixels):
        place = text.integer(2 if len(colours) > 256 else 1)
        if place == 0:
            place = seen = min(seen + 1, len(colours))
        require(1 <= place <= seen, "a colour is used before it appears")
        picked.append(colours[place - 1])
    text.finish()
    return list(zip(*picked))


def read_tile(stream, width, height, frames, channels):
    planes, samples, misses = [], [], []
    for _ in range(frames):
        size = stream.plain.unsigned()
        if size:
            planes += read_listed(stream.plain.take(size), width * height, channels)
            samples, misses = [], []
        else:
            planes += [read_predicted(stream, width, height, samples, misses)
                       for _ in range(channels)]
    stream.finish()
    return planes


def read_planes(reader, width, height, count, channels):
    """Each plane's integers, row after row."""
    frames = count // channels
    group = math.ceil(frames / math.ceil(frames / (100 // channels)))
    shares = [(first, top, left) for first in range(0, frames, group)
              for top in range(0, height, TILE_HEIGHT) for left in range(0, width, TILE_WIDTH)]
    per_block = 1024 // (group * channels)
    streams = [stream for start in range(0, len(shares), per_block)
               for stream in read_block(reader, min(per_block, len(shares) - start))]
    planes = [[0] * (width * height) for _ in range(count)]
    for stream, (first, top, left) in zip(streams, shares):
        across, down = min(TILE_WIDTH, width - left), min(TILE_HEIGHT, height - top)
        tiles = read_tile(stream, across, down, min(group, frames - first), channels)
        for plane, tile in zip(planes[first * channels:], tiles):
            for y in range(down):
                at = (top + y) * width + left
                plane[at:at + across] = tile[y * across:(y + 1) * across]
    return planes


def add_samples(reader, header, channels):
    """The channels with the chunk's steps added, and a list of its alpha plane, if any."""
    alpha, step = reader.integer(1), 2 * reader.varint() + 1
    count, peak = len(channels) + alpha, (1 << header.depth) - 1
    planes = read_planes(reader, header.width, header.height, count, count)
    reader.finish()
    planes[:len(channels)] = [[sample + step * value for sample, value in zip(channel, plane)]
                              for channel, plane in zip(channels, planes)]
    planes = [[min(max(sample, 0), peak) for sample in plane] for plane in planes]
    return planes[:len(channels)], planes[len(channels):]
