"""The page's "Coded blocks": distributions, streams, rows and grids of quantised numbers."""
import bisect
import functools

from .fields import Reader, cap, geometric, require

BASE = [s if s < 8 else (2 + s % 2) << (s // 2 - 2) for s in range(31)] + [0]
EXTRA = [0 if s < 8 else s // 2 - 2 for s in range(31)] + [29]
TAILS = [(1, 0), (0.5, 0), (0.25, 0), (0.125, 0), (0.125, 0.25), (0.125, 0.625), (0.125, 1.25),
         (0.0625, 1.5)]
QUIET = 2

# Memory, above, diagonal and the carry rule.
LAYERS_RULE = (4, 48, 28, (0, 0))
MEANS_RULE = (2, 17, 9, (58, 6))
MAPS_RULE = (4, 20, 12, (40, 8))


@functools.lru_cache(maxsize=None)
def slot_starts(first, second, tail):
    rise, fall = TAILS[tail]
    f, g = geometric(first, 2), geometric(second, 2)
    reached, start = f / (f + 1), [0]
    for s in range(1, 32):
        start.append(32768 - (int(reached * 32736) + 32 - s))
        n = BASE[s] - 1
        odds = (g + rise * n) * (g + 1)
        chance = odds / (odds + (g + 1 + fall * n)) if s < 31 else 0
        for _ in range(EXTRA[s]):
            chance = 0 if chance < 2 ** -40 else chance * chance
        reached *= chance
    return start + [32768]


def read_family(reader, tail):
    distributions = [slot_starts(-24, -20, tail)] * 40
    begin, count = reader.unsigned(), reader.unsigned()
    first, second = -24 + 3 * (begin - 1), -20 + 3 * (begin - 1)
    for at in range(begin, begin + count):
        first += 3 + reader.signed()
        second += 3 + reader.signed()
        distributions[at] = slot_starts(first, second, tail)
    return distributions


def read_block(reader, stream_count):
    reader.align()
    tail = reader.bits(3)
    distributions = [read_family(reader, tail) for _ in range(3)]
    return [Stream(reader, distributions) for _ in range(stream_count)]


def level(expected):
    v = expected + 4
    o = v.bit_length() - 1
    return min(2 * o - 6 + (v >> (o - 1)), 39)


def advance(states, values):
    return [(t >> 1) ^ (5 * (t & 1)) ^ ((abs(v) + (t & 1)) & 2) for t, v in zip(states, values)]


def beside(line):
    """The sum of each column's two neighbours, which are 0 outside the row."""
    return [left + right for left, right in zip([0, *line[:-1]], [*line[1:], 0])]


class Stream:
    def __init__(self, reader, distributions):
        word_count, plain_count = reader.varint(), reader.varint()
        self.distributions = distributions
        self.state, self.other = reader.integer(5), reader.integer(5)
        self.words = Reader(reader.take(2 * word_count))
        self.plain = Reader(reader.take(plain_count))

    def symbol(self, family, expected):
        start, slot = self.distributions[family][level(expected)], self.state % 32768
        s = bisect.bisect_right(start, slot) - 1
        self.state = (start[s + 1] - start[s]) * (self.state >> 15) + slot - start[s]
        if self.state < 1 << 24:
            self.state = (self.state << 16) + self.words.integer(2)
        self.state, self.other = self.other, self.state
        return s

    def value(self, s, state):
        if s == 0:
            return 0
        negative = self.plain.bits(1)
        magnitude = max(2 * (BASE[s] + self.plain.bits(EXTRA[s])) - state % 2, 0)
        return -magnitude if negative else magnitude

    def row(self, expected, states, weight, decay):
        values, carry = [0] * len(expected), 0
        for x in range(0, len(values), 16):
            end = min(x + 16, len(values))
            total = (sum(min(e, 256) ** 2 for e in expected[x:end]) >> 4) + 16 * carry
            if total < 300:
                carry = 0
                s = self.symbol(QUIET, total)
                if s == 0:
                    continue
                x += self.plain.bits(4)
                values[x] = self.value(s, states[x])
                carry = cap(values[x]) * weight
                x += 1
            for x in range(x, end):
                values[x] = self.value(self.symbol(states[x] % 2, expected[x] + carry), states[x])
                carry = (carry * decay >> 4) + cap(values[x]) * weight
        return values

    def grid(self, height, width, rule):
        """Reads the whole stream as a grid."""
        rows = self.next_grid(height, width, rule)
        self.finish()
        return rows

    def next_grid(self, height, width, rule):
        memory, above, diagonal, carry_rule = rule
        expected = states = mean = [0] * width
        rows = []
        for r in range(height):
            values = self.row(expected, states, *(carry_rule if r else (80, 11)))
            rows.append(values)
            states = states if rule == MAPS_RULE else advance(states, values)
            share = 256 // min(r + 1, memory)
            mean = [(m * (256 - share) >> 8) + cap(v) * share for m, v in zip(mean, values)]
            expected = [(above * m + diagonal * b) >> 6 for m, b in zip(mean, beside(mean))]
        return rows

    def finish(self):
        require(self.state == self.other == 1 << 24, "a stream ends in the wrong state")
        self.words.finish()
        self.plain.finish()
