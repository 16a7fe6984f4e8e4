"""The page's "Chunks" and "The container": from a file to its samples and metadata."""
import collections
import math
import zlib

from . import exact, patch, whole
from .fields import Reader, require
from .samples import add_samples
from .single import combine, rounded

KNOWN_TAGS = (b"HEAD", b"FACT", b"RESI", b"EXAC", b"ALPH", b"DONE")
COLOUR, DEEP, ROTATED, GREY_AS_COLOUR, CONES = 1, 2, 8, 16, 32
CHANNEL_WEIGHTS = [[11.0769231, -9.8461538, -0.2307692],
                   [-3.1452991, 4.3760684, -0.2307692],
                   [-3.965812, 2.7350427, 2.2307692]]

Header = collections.namedtuple(
    "Header", "width height depth side ranks offsets axes copies version black", defaults=(2, None))

# Samples are interleaved, and two or four channels end with alpha. Metadata is (kind, bytes) pairs.
Decoded = collections.namedtuple("Decoded", "width height channels samples depth metadata")


def read_items(reader, read_key):
    """Chunks and metadata items are both a key, a length and a body."""
    items = []
    while reader.remaining():
        items.append((read_key(), reader.take(reader.varint())))
    return items


def read_chunks(data, known_tags=KNOWN_TAGS):
    reader = Reader(data)
    require(reader.take(5) in (b"\x89SVZ\1", b"\x89SVZ\2"), "the magic or the version is wrong")
    chunks = read_items(reader, lambda: reader.take(4))
    require(chunks[-1] == (b"DONE", zlib.crc32(data[:-4]).to_bytes(4, "little")),
            "the checksum is wrong")
    for tag, _ in chunks:
        require(tag in known_tags or tag[:1].islower(), f"the chunk {tag} is unknown")
    return {tag: Reader(body) for tag, body in chunks}


def read_header(reader, version):
    width, height, flags, side = map(reader.integer, (2, 2, 1, 1))
    header = Header(width, height, 16 if flags & DEEP else 8, side, [], [], [],
                    3 if flags & GREY_AS_COLOUR else 1, version)
    for _ in range(3 if flags & COLOUR else 1):
        header.ranks.append(reader.varint())
        header.offsets.append(reader.integer(header.depth // 8))
        if flags & ROTATED:
            header.axes.append([(byte - 128) / 128 for byte in reader.take(3)])
    if flags & CONES:
        header = header._replace(black=(1 << header.depth) - 1 - reader.varint())
    reader.finish()
    return header


def inflate(reader):
    size = reader.varint()
    items = Reader(zlib.decompress(reader.take(reader.remaining()), wbits=-15))
    require(items.remaining() == size, "the metadata has the wrong size")
    return items


def read_metadata(reader):
    items = inflate(reader)
    return read_items(items, lambda: items.integer(1))


def from_cones(values, header):
    cones = [rounded(v + (offset - header.black) for v in line)
             for line, offset in zip(values, header.offsets)]
    squares = [rounded(c * abs(c) for c in line) for line in cones]
    sums = [combine(row, squares, len(cones[0])) for row in CHANNEL_WEIGHTS]
    return [rounded(math.copysign(math.sqrt(abs(s)), s) for s in line) for line in sums]


def to_channels(planes, header):
    if header.axes:
        planes = [combine(column, planes, len(planes[0])) for column in zip(*header.axes)]
    peak, offsets = (1 << header.depth) - 1, header.offsets
    if header.black is not None:
        planes, offsets = from_cones(planes, header), [header.black] * 3
    return [[int(min(v, peak)) if v > 0 else 0 for v in rounded(p + (offset + 0.5) for p in plane)]
            for plane, offset in zip(planes, offsets)]


def decode(data, rank=None):
    """What the file holds. A rank keeps only that many layers of a whole-layout file."""
    chunks = read_chunks(data)
    header, factors = read_header(chunks[b"HEAD"], data[4]), chunks.get(b"FACT", Reader(b""))
    if b"FACT" not in chunks:
        planes, complete = [[0] * (header.width * header.height) for _ in header.ranks], True
    elif header.side:
        require(rank is None, "only the whole layout decodes at a rank")
        planes, complete = patch.read_planes(factors, header), True
    else:
        planes, complete = whole.read_planes(factors, header, rank)
    factors.finish()
    channels = to_channels(planes, header)
    if b"RESI" in chunks and complete:
        channels = exact.add_residual(chunks[b"RESI"], header, channels)
    alpha = []
    if b"EXAC" in chunks and complete:
        channels, alpha = add_samples(chunks[b"EXAC"], header, channels)
    channels = channels * header.copies + alpha
    if b"ALPH" in chunks:
        channels.append(exact.read_alpha(chunks[b"ALPH"], header))
    samples = [sample for pixel in zip(*channels) for sample in pixel]
    metadata = read_metadata(chunks[b"meta"]) if b"meta" in chunks else []
    return Decoded(header.width, header.height, len(channels), samples, header.depth, metadata)
