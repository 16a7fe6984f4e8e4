"""What the native program decodes files to, written down for compare.js."""
import json
import os
import struct
import subprocess
import tarfile
from pathlib import Path

from support import PROGRAM, ROOT, parse_picture

PACKAGE = os.environ.get("NPM_PACKAGE")
STORED = sorted(ROOT.glob("tests/data/format-*/**/*.svdz"))


def program(*arguments):
    return subprocess.run([PROGRAM, *map(str, arguments)], capture_output=True, check=True).stdout


def rgba_16(picture):
    scale, step = 1 if picture.depth == 16 else 257, picture.channels
    pixels = [picture.samples[at:at + step] for at in range(0, len(picture.samples), step)]
    return [sample * scale for pixel in pixels
            for sample in (pixel[:3] if step > 2 else pixel[:1] * 3)
            + [65535 // scale if step % 2 else pixel[-1]]]


def choices(info):
    """Options that take each route through the decoder."""
    longer = max(info["width"], info["height"])
    frame = {"frame": info["frames"]} if info["layout"] == "stack" else {}
    yield frame
    for reduction in 2, 17:
        yield {**frame, "fit": longer // reduction + 1}
    if info["layout"] in ("whole", "stack") and info["rank"]:
        yield {**frame, "rank": 1}


def write_cases(folder, files):
    """cases.json, and the files that it names."""
    cases = []
    for path in files:
        name = f"{path.parent.name}-{path.name}"
        (folder / name).write_bytes(path.read_bytes())
        for options in choices(json.loads(program("info", "--json", path))):
            words = [word for key, value in options.items() for word in (f"--{key}", value)]
            picture = parse_picture(
                program("decompress", path, *words, "-o", "-", "--format", "png"))
            samples, wanted = rgba_16(picture), f"{len(cases)}.rgba"
            (folder / wanted).write_bytes(struct.pack(f"<{len(samples)}H", *samples))
            cases.append({"file": name, "options": options, "wanted": wanted,
                          "width": picture.width})
    (folder / "cases.json").write_text(json.dumps(cases))
    (folder / "compare.js").write_bytes(Path(__file__).with_name("compare.js").read_bytes())
    return len(cases)


def unpack(folder):
    with tarfile.open(PACKAGE) as archive:
        archive.extractall(folder)
