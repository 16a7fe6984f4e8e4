"""The npm package's speed under Node, beside the program's on one core."""
import json
import os
import tarfile
from functools import partial

from measure import photos, print_table, race, run, svdimg

PACKAGE = os.environ.get("NPM_PACKAGE", "")
DECODE = "decompress", "-j", 1, "coded.svdz", "-o", "decoded.ppm"
TIMER = """
import { readFileSync } from "node:fs";
import { decode } from "./package/index.js";
const file = readFileSync("coded.svdz"), seconds = [];
for (let run = 0; run < %d; run++) {
  const start = performance.now();
  await decode(file);
  seconds.push((performance.now() - start) / 1000);
}
console.log(JSON.stringify(seconds));
"""


def rows(options):
    for name, _ in photos(options.pictures):
        for label, target in ("default", []), ("`--rank 100`", ["--rank", 100]):
            svdimg("compress", "source.ppm", *target, "-o", "coded.svdz")
            (native,) = race(options.runs, partial(svdimg, *DECODE))
            script = TIMER % (options.runs + 1)
            first, *later = json.loads(run("node", "--input-type=module", "-e", script))
            times = (f"{each * 1000:.1f} ms" for each in (native, first, min(later)))
            yield name, label, *times, f"{min(later) / native:.2f}×"


def report(options):
    if not os.path.exists(PACKAGE):
        print("\nTo time the npm package too, run `make web` first.")
        return
    with tarfile.open(PACKAGE) as archive:
        archive.extractall()
    print_table("WebAssembly", f"`decode` under Node {run('node', '--version').strip()}, beside "
                "`decompress -j 1` to PPM. The first call also compiles the decoder.",
                ["Picture", "File", "Native", "First call", "Later calls", "Slower by"],
                rows(options))
