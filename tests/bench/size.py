"""Bytes at equal quality, as a share of JPEG's: as the eye judges it, and then by PSNR."""
import math
import statistics

import matplotlib
import numpy as np
from matplotlib.figure import Figure
from scipy.interpolate import PchipInterpolator

from measure import photos, print_table, psnr
from perceived import butteraugli, ssimulacra_2
from rivals import baseline, ours, peers

BITS = 0
SCORES = 50, 85


def curve(pixels, codec, settings, measures):
    """A row for each setting: bits a pixel, then each measure."""
    points = []
    for setting in settings:
        size, copy = codec.code(setting)
        copy = np.broadcast_to(copy, pixels.shape)  # a grey picture may come back as one channel
        points.append([8 * size / pixels[:, :, 0].size,
                       *(min(measure(pixels, copy), 100) for measure in measures)])
    return np.array(points)


def log_bits(points, column):
    levels, first = np.unique(points[:, column], return_index=True)
    return PchipInterpolator(levels, np.log(points[first, BITS]))


def share(points, reference, column, span):
    """Bjøntegaard's measure: the mean log ratio of sizes, where both reach into the span."""
    low = max(span[0], points[:, column].min(), reference[:, column].min())
    high = min(span[1], points[:, column].max(), reference[:, column].max())
    if low >= high:
        return math.nan
    mine, theirs = (log_bits(each, column).integrate(low, high) for each in (points, reference))
    return math.exp((mine - theirs) / (high - low))


def print_shares(title, note, codecs, shares):
    settings = "".join(f"\n- {codec.name}: {codec.description}." for codec in codecs)
    means = [statistics.geometric_mean(each) for each in zip(*shares.values())]
    print_table(title, f"{note} Lower is better.\n{settings}" if settings else note,
                ["Picture", "svdimg", "WebP", "JPEG XL", "AVIF"],
                ((name, *(f"{value:.3f}" for value in values))
                 for name, values in {**shares, "Geometric mean": means}.items()))


def plot(codecs, curves, path):
    figure = Figure(figsize=(6.4, 4), layout="tight")
    axes = figure.subplots()
    means = [np.mean(each, axis=0) for each in zip(*curves)]
    for codec, points, marker in zip(codecs, means, "so^vD"):
        axes.plot(points[:, BITS], points[:, 1], marker=marker, markersize=4, label=codec.name)
    axes.set(xlabel="Bits a pixel", ylabel="SSIMULACRA 2", title=f"Mean of {len(curves)} pictures",
             xlim=(0, means[0][-2, BITS]), ylim=(30, 95))
    axes.grid(alpha=0.3)
    axes.legend(loc="lower right")
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "svdimg"}):
        figure.savefig(path, metadata={"Date": None})


def report_for_the_eye(options):
    codecs = [baseline([10, 20, 35, 55, 75, 85, 92, 96, 99]),
              ours("--quality", [10, 25, 40, 55, 65, 75, 85, 92]), *peers(for_the_eye=True)]
    curves, by_score, by_distance = [], {}, {}
    for name, pixels in photos(options.pictures):
        jpeg, *others = (curve(pixels, codec, codec.settings, [ssimulacra_2, butteraugli])
                         for codec in codecs)
        curves.append([jpeg, *others])
        distances = np.interp(SCORES, np.sort(jpeg[:, 1]), np.sort(jpeg[:, 2]))
        by_score[name] = [share(points, jpeg, 1, SCORES) for points in others]
        by_distance[name] = [share(points, jpeg, 2, distances) for points in others]
    print_shares("Bytes at equal SSIMULACRA 2, as a share of JPEG's",
                 f"Over scores from {SCORES[0]} to {SCORES[1]}.", codecs, by_score)
    print_shares("Bytes at equal Butteraugli, as a share of JPEG's",
                 "The same files by the 3-norm, where JPEG has those scores.", [], by_distance)
    if curves:
        plot(codecs, curves, options.plot)
        print(f"\nThe rate-distortion plot is {options.plot}.")


def report_by_psnr(options):
    codecs = [baseline([15, 25, 40, 60, 75, 85, 90]), ours("--psnr", None),
              *peers(for_the_eye=False)]
    shares = {}
    for name, pixels in photos(options.pictures):
        jpeg = curve(pixels, codecs[0], codecs[0].settings, [psnr])
        span = jpeg[:, 1].min(), jpeg[:, 1].max()
        targets = np.linspace(span[0] - 0.5, span[1] + 0.5, 6).round(2)
        others = (curve(pixels, codec, codec.settings or targets, [psnr]) for codec in codecs[1:])
        shares[name] = [share(points, jpeg, 1, span) for points in others]
    print_shares("Bytes at equal PSNR, as a share of JPEG's", "Over JPEG's qualities 15 to 90.",
                 codecs, shares)


def report(options):
    report_for_the_eye(options)
    report_by_psnr(options)
