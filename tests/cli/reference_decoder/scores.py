"""The page's "Scores" and "Expected scores": the quantised numbers of the patch layout."""
from .blocks import advance, beside
from .fields import cap, require
from .single import subtract

# By version; for plane 0 and for the others; in each for v = 0, u = 0 and other layers.
WEIGHTS = {
    1: [[[23, 6, 16, 29, -20, 14, 21, 26, 6, 4, 8, 10, 4, 0, 0, 13],
         [8, 8, 8, 21, -22, 22, 26, 21, 9, 4, 8, 12, 0, 0, 0, 15],
         [8, 6, 8, 10, -9, 18, 15, 13, 5, 2, 4, 11, 4, 0, 0, 11]],
        [[18, 4, 18, 37, -21, 8, 19, 20, 6, 2, 8, 8, 4, 6, 8, 1],
         [6, 5, 8, 19, -21, 30, 20, 18, 7, 4, 8, 10, -15, 7, 9, 1],
         [8, 5, 7, 12, -6, 20, 11, 11, 4, 2, 6, 9, 5, 6, 7, 0]]],
    2: [[[46, 4, 25, 45, -18, -2, 40, 18, 9, 10, 7, 5, 7, 0, 0, 20],
         [19, 10, 8, 28, -25, 14, 29, 40, 17, 10, 10, 17, 5, 0, 0, 16],
         [12, 5, 15, 23, -13, 8, 32, 27, 7, 6, 11, 16, 7, 0, 0, 17]],
        [[14, -1, 26, 59, -12, 16, 25, 8, 10, 7, 12, 6, -4, 9, 21, 5],
         [8, 10, 0, 22, -14, 30, 28, 27, 12, 5, 7, 6, -5, 9, 7, 6],
         [14, 2, 8, 31, -6, 2, 14, 22, 8, 8, 7, 8, 12, 7, -2, 3]]]}


def layers(side, diagonals):
    """The (u, v) of the layers on the first diagonals, in order."""
    return [(d - v, v) for d in range(diagonals) for v in range(d + 1)
            if v < side and d - v < side]


class Layers(dict):
    """A line of numbers for each (u, v), which is zeros until it is set."""

    def __init__(self, columns):
        self.zeros = [0] * columns

    def __missing__(self, _):
        return self.zeros


def weigh(*terms):
    """Each term is a weight, and the lines whose sum it multiplies."""
    products = [[weight * n for n in line] for weight, *lines in terms for line in lines]
    return list(map(sum, zip(*products)))


def slopes(mean, r):
    row = list(mean[r])
    across = subtract(row[1:] + row[-1:], row[:1] + row[:-1])
    down = subtract(mean[min(r + 1, len(mean) - 1)], mean[max(r - 1, 0)])
    return [[cap(int(d * 0.25)) for d in line] for line in (across, down)]


class Plane:
    """What one plane remembers within a stripe: N is `now`, A `above` and H `trend`."""

    def __init__(self, mean, side, earlier, weights):
        self.mean, self.side, self.earlier, self.weights = mean, side, earlier, weights
        self.columns, self.reach = len(mean[0]), 1
        self.now, self.above, self.trend = (Layers(self.columns) for _ in range(3))

    def expect(self, u, v, w, recent, slope_across, slope_down):
        now, above, trend = self.now, self.above, self.trend
        across = {j: slope_across if (u, v) == (j, 0) else now[u - j, v] for j in (1, 2)}
        down = {j: slope_down if (u, v) == (0, j) else now[u, v - j] for j in (1, 2)}
        fine = weigh((w[3], trend[u, v]), (w[4], trend[u - 1, v], trend[u, v - 1]),
                     (w[5], trend[u + 1, v], trend[u, v + 1]), (w[12], recent))
        coarse = weigh((w[0], above[u, v]), (w[1], beside(above[u, v])),
                       (w[2], above[u + 1, v], above[u, v + 1]), (w[6], across[1]),
                       (w[7], down[1]), (w[8], beside(across[1]), beside(down[1])),
                       (w[9], across[2], down[2]), (w[10], now[u - 1, v - 1]),
                       (w[11], now[u + 1, v - 1]),
                       *((w[13 + p], plane.now[u, v]) for p, plane in enumerate(self.earlier)))
        return [max((f >> 4) + c + w[15], 0) for f, c in zip(fine, coarse)]

    def read_row(self, stream, r, first):
        self.reach += stream.plain.signed()
        require(1 <= self.reach < 2 * self.side, "a reach is out of range")
        self.above, self.now = self.now, Layers(self.columns)
        values, row_slopes = Layers(self.columns), slopes(self.mean, r)
        states = recent = before = values.zeros
        for u, v in layers(self.side, self.reach)[1:]:
            w = self.weights[0 if v == 0 else 1 if u == 0 else 2]
            recent = [n + 2 * b - ((n + 7) >> 3) for n, b in zip(recent, before)]
            expected = self.expect(u, v, w, recent, *row_slopes)
            if first:
                expected = [e + (e >> 1) for e in expected]
            values[u, v] = stream.row(expected, states, 0, 0)
            states = advance(states, values[u, v])
            before = self.now[u, v] = list(map(cap, values[u, v]))
        for layer in {*self.trend, *self.now}:
            lines = zip(self.trend[layer], self.now[layer], beside(self.now[layer]))
            self.trend[layer] = [(3 * h >> 2) + 2 * n + b for h, n, b in lines]
        return values


def read_stripe(stream, means, side, rows, version):
    """For each of the rows, each plane's values."""
    planes = []
    for p, mean in enumerate(means):
        planes.append(Plane(mean, side, planes[-2:], WEIGHTS[version][p > 0]))
    values = [[plane.read_row(stream, r, r == rows[0]) for plane in planes] for r in rows]
    stream.finish()
    return values
