"""Draws still-life.tif: balls on a patterned cloth, seen from above, under twelve lights."""
import sys

import numpy as np
import tifffile

WIDTH, HEIGHT, LIGHTS, FINE = 192, 128, 12, 3
# Each has a centre, a radius, a colour, and the colour of its stripes.
BALLS = [((52, 62), 36, (0.85, 0.25, 0.2), (0.95, 0.85, 0.7)),
         ((124, 44), 27, (0.2, 0.45, 0.85), (0.15, 0.25, 0.5)),
         ((150, 97), 19, (0.95, 0.8, 0.25), (0.3, 0.6, 0.3))]


def draw(light: np.ndarray) -> np.ndarray:
    """Matt surfaces with soft shadows, drawn finer than the pixels and then averaged."""
    y, x = (np.mgrid[:HEIGHT * FINE, :WIDTH * FINE] + 0.5) / FINE
    checks = (np.floor(x / 12) + np.floor(y / 12)) % 2
    colour = np.dstack([0.6 + 0.2 * checks, 0.6 + 0.17 * checks, 0.55 + 0.12 * checks])
    normal = np.dstack([0.25 * np.sin(x * 1.1), 0.25 * np.sin(y * 1.1), np.ones_like(x)])
    lit = np.ones_like(x)
    for (across, down), radius, _, _ in BALLS:
        offset = np.dstack([across - x, down - y, np.full_like(x, radius / 3)])
        lit *= np.clip((np.linalg.norm(np.cross(offset, light), axis=2) - radius) / 24 + 0.6, 0, 1)
    for (across, down), radius, plain, stripe in BALLS:
        u, v = (x - across) / radius, (y - down) / radius
        inside = u * u + v * v < 1
        w = np.sqrt(np.maximum(1 - u * u - v * v, 0))
        normal[inside], lit[inside] = np.dstack([u, v, w])[inside], 1
        striped = np.sin(11 * (u + v / 2 + w))[..., None] > 0.4
        colour[inside] = np.where(striped, stripe, plain)[inside]
    shade = np.maximum(normal @ light / np.linalg.norm(normal, axis=2), 0) * lit
    fine = colour * (0.12 + 0.95 * shade)[..., None]
    return fine.reshape(HEIGHT, FINE, WIDTH, FINE, 3).mean((1, 3))


def main(path: str) -> None:
    angles = np.arange(LIGHTS) * 2 * np.pi / LIGHTS
    lights = np.column_stack([0.6 * np.cos(angles), 0.6 * np.sin(angles), np.full(LIGHTS, 0.8)])
    frames = 255 * np.array([draw(light) for light in lights])
    tifffile.imwrite(path, frames.round().clip(0, 255).astype(np.uint8), photometric="rgb",
                     compression="zlib", predictor=True, metadata=None, software=False)


if __name__ == "__main__":
    main(sys.argv[1])
