#!/usr/bin/python3
"""Fits constants marked FITTED to some photos, for the fewest bytes at equal quality.

    make fitting
    tests/fit/fit.py --for psnr FORMAT_2:int32:96:3 -- photos/*.png
    tests/fit/fit.py --for eye EYE_KNOTS:float32:21:0.1 MASKING:float32:6:0.02 -- photos/*.png

Each constant is NAME:TYPE:COUNT:SIZE, where SIZE is a change that matters a little, or one for each
entry with commas between; 0 holds an entry. The method is Spall's simultaneous perturbation: move
everything at random, both ways, and drift toward the better. It prints the constants as C.
"""
import argparse
import contextlib
import sys
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

from coder import PSNR, QUALITY, constants, round_trip

sys.path.append(str(Path(__file__).resolve().parents[1] / "bench"))
from perceived import butteraugli, ssimulacra_2  # noqa: E402


# In sizes. These keep what matters little from wandering, as far as out of the format's range.
PULL, FURTHEST = 2e-4, 2.5


def psnr(source, copy):
    return -10 * np.log10(np.mean((source.astype(np.float32) - copy) ** 2) / 255 ** 2)


class Case:
    """One photo at one setting. Its cost is ln(bytes), less what its scores are worth in those."""

    def __init__(self, pixels, target, value, nudge, measures):
        self.pixels, self.target, self.value, self.measures = pixels, target, value, measures
        low, high = (self.measure(value + sign * nudge) for sign in (-1, 1))
        slopes = (high[0] - low[0]) / (high[1:] - low[1:])
        self.weights = np.array([1, *-slopes * list(measures.values())])

    def measure(self, value):
        size, copy = round_trip(self.pixels, self.target, value)
        return np.array([np.log(size), *(measure(self.pixels, copy) for measure in self.measures)])

    def cost(self):
        return self.weights @ self.measure(self.value)


class Constants:
    """Several arrays as one vector, in units of their sizes."""

    def __init__(self, descriptions):
        self.views, sizes = {}, []
        for name, kind, count, size in (text.split(":") for text in descriptions):
            self.views[name] = constants(name, kind, int(count))
            sizes.append(np.broadcast_to([float(part) for part in size.split(",")], int(count)))
        self.start, self.sizes = np.concatenate(list(self.views.values())), np.concatenate(sizes)

    def set(self, moves):
        values = self.start + moves * self.sizes
        for view in self.views.values():
            own, values = np.split(values, [len(view)])
            view[:] = np.round(own) if view.dtype.kind == "i" else own

    def __str__(self):
        return "\n".join(f"{name} = {{{', '.join(f'{value:.3g}' for value in view)}}}"
                         for name, view in self.views.items())


def descend(fitted, cases, rounds, rate):
    """Ends on the mean of the last third of the walk, which is steadier than its end."""
    random, moves, walk = np.random.default_rng(1), np.zeros(len(fitted.start)), []
    for done in range(rounds):
        case, direction = cases[random.integers(len(cases))], random.choice([-1, 1], len(moves))
        costs = []
        for sign in (1, -1):
            fitted.set(moves + sign * direction)
            costs.append(case.cost())
        change = np.clip(costs[0] - costs[1], -0.03, 0.03)
        moves = moves - rate * (1 - 0.7 * done / rounds) * (change * direction + PULL * moves)
        moves = np.clip(moves, -FURTHEST, FURTHEST)
        walk.append(moves)
    fitted.set(np.mean(walk[-(rounds // 3):], axis=0))


def fit(descriptions, cases, rounds, rate):
    fitted = Constants(descriptions)
    before = np.mean([case.cost() for case in cases])
    descend(fitted, cases, rounds, rate)
    change = np.expm1(np.mean([case.cost() for case in cases]) - before)
    print(f"{fitted}\n{change:+.2%} bytes at equal quality, on these photos", flush=True)


def cases_for(goal, photos):
    for photo in photos:
        if goal == "psnr":
            yield from (Case(photo, PSNR, value, 1, {psnr: 1}) for value in (32, 39))
        else:
            measures = {ssimulacra_2: 0.85, butteraugli: 0.15}
            yield from (Case(photo, QUALITY, value, 8, measures) for value in (45, 75))


def main():
    parser = argparse.ArgumentParser(description=__doc__, usage=argparse.SUPPRESS,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--for", dest="goal", choices=("psnr", "eye"), required=True)
    parser.add_argument("--rounds", type=int, default=3000)
    parser.add_argument("--rate", type=float, default=4)
    parser.add_argument("arguments", nargs="+", metavar="CONSTANT or PHOTO")
    given = parser.parse_args()
    photos = [np.asarray(Image.open(path).convert("RGB"))
              for path in given.arguments if Path(path).exists()]
    descriptions = [text for text in given.arguments if not Path(text).exists()]
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        fit(descriptions, list(cases_for(given.goal, photos)), given.rounds, given.rate)


if __name__ == "__main__":
    main()
