"""Two measures of quality as the eye judges it, for 8-bit sRGB. Higher is better in both.

Debian 12 has no program for SSIMULACRA 2, so it is computed here. Its definition and constants are
Jon Sneyers's, as published in libjxl's tools."""
import math

import numpy as np
from scipy.ndimage import correlate1d

from measure import run, write_pixels

CONES = np.array([[0.30, 0.622, 0.078], [0.23, 0.692, 0.078], [0.24342269, 0.20476744, 0.55180987]],
                 np.float32)
CONE_BIAS = 0.0037930733
X, Y, B = range(3)
# The response of libjxl's recursive stand-in for a Gaussian of width 1.5.
BLUR = [0.009414, 0.036011, 0.109335, 0.212929, 0.264622, 0.212929, 0.109335, 0.036011, 0.009414]

# For a channel and a number of halvings: the weights of the mean unlikeness, added edges and lost
# edges, and then of their 4-norms. Those under 0.003 move no score by 0.01, and are left out.
WEIGHTS = {
    (X, 1): (0, 0, 0, 1.10417, 0, 0),
    (X, 2): (0, 0, 0, 1.84225, 11.4412, 0),
    (X, 3): (0, 0, 0, 1.87876, 10.9491, 0),
    (X, 4): (0, 0.967794, 0, 0, 0.998177, 0),
    (Y, 0): (0, 0, 0, 7.46689, 0, 17.4458),
    (Y, 1): (0, 0, 0, 6.68368, 0, 1.02789),
    (Y, 2): (225.205, 0, 0, 19.2132, 0, 0),
    (Y, 3): (176.393, 0, 0, 24.4330, 0.285208, 0),
    (Y, 4): (0, 0, 0, 34.7791, 44.8356, 0),
    (B, 3): (0, 0, 0, 8.82698, 23.1924, 0),
    (B, 4): (95.1080, 0.986398, 0.983438, 0, 171.267, 0.980786),
}


def halved(light):
    light = np.pad(light, [(0, light.shape[0] % 2), (0, light.shape[1] % 2), (0, 0)], "edge")
    return (light[::2, ::2] + light[::2, 1::2] + light[1::2, ::2] + light[1::2, 1::2]) / 4


def opponent_pyramid(pixels):
    """The planes X, Y and B at each size. Halving is done in linear light."""
    levels = np.arange(256) / 255
    light = np.where(levels <= 0.04045, levels / 12.92, ((levels + 0.055) / 1.055) ** 2.4)
    light = light.astype(np.float32)[pixels]
    for _ in range(5):
        cones = np.cbrt(light @ CONES.T + CONE_BIAS) - CONE_BIAS ** (1 / 3)
        long, medium, short = np.moveaxis(cones, 2, 0)
        luma = (long + medium) / 2
        yield 7 * (long - medium) + 0.42, luma + 0.01, short - luma + 0.55
        light = halved(light)


def error_norms(source, copy):
    def blur(plane):
        return correlate1d(correlate1d(plane, BLUR, 0, mode="constant"), BLUR, 1, mode="constant")

    source, copy = source.astype(np.float64), copy.astype(np.float64)
    mean, copy_mean = blur(source), blur(copy)
    spread = blur(source ** 2 + copy ** 2) - mean ** 2 - copy_mean ** 2
    covariance = blur(source * copy) - mean * copy_mean
    likeness = (1 - (mean - copy_mean) ** 2) * (2 * covariance + 0.0009) / (spread + 0.0009)
    edges = (1 + abs(copy - copy_mean)) / (1 + abs(source - mean)) - 1
    errors = [np.maximum(each, 0) for each in (1 - likeness, edges, -edges)]
    return [each.mean() for each in errors] + [((each ** 2) ** 2).mean() ** 0.25 for each in errors]


def ssimulacra_2(source, copy):
    """100 for a perfect copy; 70 is high quality, and 50 medium. For sides of 128 or more."""
    ours, theirs = list(opponent_pyramid(source)), list(opponent_pyramid(copy))
    error = 0.956238 * sum(
        np.dot(weights, error_norms(ours[halvings][channel], theirs[halvings][channel]))
        for (channel, halvings), weights in WEIGHTS.items())
    return 100 - 10 * np.polyval([6.24850e-5, -0.0208845, 2.32677, 0], error) ** 0.627634


def butteraugli(source, copy):
    """Minus the logarithm of its 3-norm."""
    write_pixels("first.ppm", source)
    write_pixels("second.ppm", copy)
    printed = run("butteraugli_main", "first.ppm", "second.ppm", "--pnorm", 3)
    return -math.log(max(float(printed.split()[-1]), 1e-3))
