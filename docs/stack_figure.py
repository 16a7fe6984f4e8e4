"""Makes stack.jpg from the sample stack. Needs the program, tifffile and Matplotlib."""
import json
import os
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import tifffile

ROOT = Path(__file__).resolve().parents[1]
PROGRAM = os.environ.get("SVDIMG", ROOT / "build/svdimg")
STACK, PSNR, SHOWN = ROOT / "samples/still-life.tif", 42, 6


def svdimg(*arguments: object) -> Any:
    return json.loads(subprocess.check_output([PROGRAM, *map(str, arguments), "--json"]))


def bytes_alone(frame: np.ndarray, path: Path) -> int:
    np.save(path, frame)
    return svdimg("compress", path, "--psnr", PSNR)["bytes"]


def main(folder: Path) -> None:
    frames = tifffile.imread(STACK)
    report = svdimg("compress", STACK, "--psnr", PSNR, "-o", folder / "stack.svdz")
    svdimg("decompress", folder / "stack.svdz", "-q", "-o", folder / "copy.npy")
    svdimg("pca", "bands", STACK, "--components", SHOWN, "-o", folder)
    alone = sum(bytes_alone(frame, folder / f"{n}.npy") for n, frame in enumerate(frames))
    step = len(frames) // SHOWN
    rows = {
        f"{len(frames)} frames, of which every second is shown": frames[::step],
        f"Their first {SHOWN} eigenpictures": np.load(folder / "scores.npy"),
        f"Decoded at {PSNR} dB from {report['bytes'] / 1000:.1f} kB; as separate pictures they "
        f"take {alone / 1000:.1f} kB": np.load(folder / "copy.npy")[::step],
    }
    figure, grid = plt.subplots(len(rows), SHOWN, figsize=(10.8, 4.5), dpi=100)
    figure.subplots_adjust(0.008, 0.005, 0.992, 0.945, 0.04, 0.2)
    for (title, pictures), panels in zip(rows.items(), grid):
        panels[0].set_title(title, loc="left", fontsize=11.5, color="#1d2433", pad=5)
        for picture, panel in zip(pictures, panels):
            reach = float(np.abs(picture).max())
            panel.imshow(picture, cmap="RdBu_r", vmin=-reach, vmax=reach)
            panel.set_axis_off()
    figure.savefig(ROOT / "docs/stack.jpg", pil_kwargs={"quality": 85, "subsampling": 0})


with tempfile.TemporaryDirectory() as temporary:
    main(Path(temporary))
