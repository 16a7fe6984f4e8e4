"""The page's "Stacks": from the chunks of a stack's file to its samples and metadata."""
import collections
import math
import struct

from . import patch
from .blocks import LAYERS_RULE, read_block
from .container import Header, inflate, read_chunks
from .fields import Reader, geometric, require
from .samples import read_planes
from .single import add, combine, scale, single
from .wavelet import invert_vector

KNOWN_TAGS = (b"STAK", b"GRPS", b"LEVL", b"MEND", b"GAPS", b"ALPH", b"DONE")
TYPES = "BbHhfd"
OWN_SPANS, HAS_MARK = 2, 4

# Each plane is a channel of a frame, row after row. The type is a code of the struct module.
# The metadata is a list of (kind, bytes) pairs for the whole, and then one for each frame.
Stack = collections.namedtuple("Stack", "width height frames channels type planes metadata")
Rule = collections.namedtuple("Rule", "type low high mark")


def read_sample(reader, code):
    return struct.unpack("<" + code, reader.take(struct.calcsize(code)))[0]


def next_below(mark, code):
    if code == "d":
        return math.nextafter(mark, -math.inf)
    if code != "f":
        return mark - 1
    pattern, = struct.unpack("<i", struct.pack("<f", mark or -0.0))
    return struct.unpack("<f", struct.pack("<i", pattern - 1 if mark > 0 else pattern + 1))[0]


def settle(t, rule):
    t = min(t, rule.high - rule.low) if t > 0 else 0
    if rule.type in "fd":
        sample = min(rule.low + t, rule.high)
        sample = single(sample) if rule.type == "f" else sample
    else:
        sample = rule.low + int(t + 0.5)
    return next_below(sample, rule.type) if sample == rule.mark else sample


def gap(kind, rule):
    return [rule.mark, math.nan, math.inf, -math.inf][kind - 1]


def read_group(reader, stack, colours, rank):
    """Each band's values."""
    frames, stored_rank = 1 + reader.unsigned(), reader.unsigned()
    count, side, smooth = stored_rank + reader.unsigned(), 8 << reader.bits(1), reader.bits(1)
    steps, code = [], 0
    for _ in range(1 + stored_rank):
        code += reader.signed()
        steps.append(geometric(code, 1))
    reader.align()
    grid = read_block(reader, 1)[0].grid(len(steps), frames * colours, LAYERS_RULE)
    rows = [invert_vector(row) if smooth else row for row in map(scale, steps, grid)]
    header = Header(stack.width, stack.height, None, side, [None] * count, None, None, None)
    pictures = patch.read_planes(reader, header)[:rank] if count else []
    reader.finish()
    pixels, bands = stack.width * stack.height, []
    for frame in range(frames):
        for colour in range(colours):
            offset, *weights = (row[colour * frames + frame] for row in rows)
            bands.append(add(combine(weights, pictures, pixels), [offset] * pixels))
    return bands


def read_groups(reader, stack, rules, rank):
    values = []
    while reader.remaining():
        body = Reader(reader.take(reader.varint()))
        values += read_group(body, stack, len(rules) // stack.frames, rank)
    require(len(values) == len(rules), "the groups don't hold every frame")
    return [[settle(v * (rule.high - rule.low), rule) for v in band]
            for band, rule in zip(values, rules)]


def read_integers(reader, stack, count, channels=1):
    planes = read_planes(reader, stack.width, stack.height, count, channels)
    reader.finish()
    return planes


def read_steps(reader, stack, rules):
    step = read_sample(reader, "d")
    return step, read_integers(reader, stack, len(rules), len(rules) // stack.frames)


def read_levels(reader, stack, rules):
    (step, levels), rule = read_steps(reader, stack, rules), rules[0]
    return [[gap(-n, rule) if n < 0 else settle(n * step, rule) for n in band] for band in levels]


def add_mends(reader, stack, rules, bands):
    (step, mends), rule = read_steps(reader, stack, rules), rules[0]
    return [[settle(s - rule.low + n * step, rule) for s, n in zip(*pair)]
            for pair in zip(bands, mends)]


def add_gaps(reader, stack, rule, bands):
    owners = []
    while len(owners) < len(bands):
        owners += [owners[-1] + 1 if owners else 0] * reader.varint()
    maps = read_integers(reader, stack, owners[-1] + 1)
    return [[gap(kind, rule) if kind else sample for sample, kind in zip(band, maps[owner])]
            for band, owner in zip(bands, owners)]


def read_lists(reader, count):
    return [[(reader.integer(1), reader.take(reader.varint())) for _ in range(reader.varint())]
            for _ in range(count)]


def decode_stack(data, rank=None):
    """What the file holds. A rank keeps only that many eigenpictures of each group."""
    chunks = read_chunks(data, KNOWN_TAGS)
    header = chunks[b"STAK"]
    width, height, frames, channels, code, _, flags = map(header.integer, (2, 2, 2, 1, 1, 1, 1))
    stack, colours = Stack(width, height, frames, channels, TYPES[code], [], []), (channels - 1) | 1
    mark = read_sample(header, "d") if flags & HAS_MARK else math.nan
    mark = single(mark) if stack.type == "f" else mark
    spans = [(read_sample(header, stack.type), read_sample(header, stack.type))
             for _ in range(frames if flags & OWN_SPANS else 1)]
    rules = [Rule(stack.type, *spans[band // colours % len(spans)], mark)
             for band in range(frames * colours)]
    header.finish()
    bands = (read_groups(chunks[b"GRPS"], stack, rules, rank) if b"GRPS" in chunks
             else read_levels(chunks[b"LEVL"], stack, rules))
    if b"MEND" in chunks and rank is None:
        bands = add_mends(chunks[b"MEND"], stack, rules, bands)
    if b"GAPS" in chunks:
        bands = add_gaps(chunks[b"GAPS"], stack, rules[0], bands)
    alpha = read_integers(chunks[b"ALPH"], stack, frames) if b"ALPH" in chunks else []
    for frame in range(frames):
        stack.planes.extend(bands[frame * colours:(frame + 1) * colours] + alpha[frame:frame + 1])
    if b"meta" in chunks:
        stack.metadata.extend(read_lists(inflate(chunks[b"meta"]), 1 + frames))
    return stack
