"""The npm package, installed outside the checkout and used from Node."""
import gzip
import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

from cases import PACKAGE, STORED, program, write_cases
from support import ROOT

PRELUDE = """
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import * as svdimg from "svdimg";
const { decode, inspect } = svdimg;
const read = (name) => new Uint8Array(readFileSync(name)).buffer;
"""
WHOLE = json.dumps(str(ROOT / "tests/data/format-1/whole-rank.svdz"))


class Package(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        scratch = tempfile.TemporaryDirectory(prefix="svdimg-npm-")
        cls.addClassCleanup(scratch.cleanup)
        cls.folder = Path(scratch.name)
        (cls.folder / "package.json").write_text('{"private": true, "type": "module"}')
        cls.succeed("npm", "install", "--offline", "--no-audit", "--no-fund",
                    "--no-update-notifier", "--cache", "cache", PACKAGE)

    @classmethod
    def succeed(cls, *command):
        done = subprocess.run(command, cwd=cls.folder, capture_output=True, text=True, timeout=120)
        if done.returncode:
            raise AssertionError(done.stdout + done.stderr)
        return done.stdout

    def node(self, script):
        return self.succeed("node", "--input-type=module", "-e", PRELUDE + script)

    def test_samples_are_the_native_ones(self):
        fresh = self.folder / "fresh"
        fresh.mkdir()
        for name, *options in ("default",), ("psnr", "--psnr", 33), ("rank", "--rank", 30):
            program("compress", ROOT / "samples/chelsea.png", *options,
                    "-o", fresh / f"{name}.svdz")
        count = write_cases(self.folder, STORED + sorted(fresh.iterdir()))
        found = self.node("""import { compare } from "./compare.js";
                             console.log(JSON.stringify(await compare(svdimg, read)));""")
        self.assertEqual(json.loads(found), {"compared": count, "differing": []})

    def test_it_describes_files_as_the_program_does(self):
        found = self.node(f"""const paths = {json.dumps(list(map(str, STORED)))};
            console.log(JSON.stringify(await Promise.all(paths.map(read).map(inspect))));""")
        for path, got in zip(STORED, json.loads(found), strict=True):
            wanted = {"frames": 1, **json.loads(program("info", "--json", path))}
            for key in "width", "height", "frames":
                self.assertEqual(got[key], wanted[key], path)

    def test_bytes_come_in_any_form_and_results_stay(self):
        self.node(f"""
            const file = readFileSync({WHOLE}), first = await decode(file), kept = [...first.data];
            const padded = Buffer.concat([Buffer.alloc(3), file, Buffer.alloc(5)]);
            const pending = decode(new DataView(padded.buffer, padded.byteOffset + 3, file.length));
            padded.fill(0);
            assert.deepEqual(await pending, first);
            await decode(file, {{ rank: 1 }});
            assert.ok(first.data instanceof Uint8ClampedArray);
            assert.deepEqual([...first.data], kept);""")

    def test_bad_input_is_refused_by_name_and_harms_nothing(self):
        self.node(f"""
            const file = readFileSync({WHOLE}), before = await decode(file);
            const refuses = (code, message, ...given) =>
              assert.rejects(decode(...given), {{ name: "SvdimgError", code, message }});
            await refuses("unrecognised", /not an svdimg container/, new Uint8Array());
            await refuses("damaged", /cut off/, file.subarray(0, 100));
            await refuses("damaged", /checksum/, file.map((byte, i) => byte ^ (i === 200)));
            await refuses("over-limit", /256 MiB/, new ArrayBuffer(2 ** 28 + 1));
            await refuses("bad-argument", /whole number/, file, {{ fit: -1 }});
            await refuses("bad-argument", /whole number/, file, {{ rank: "many" }});
            await refuses("bad-argument", /frame/, file, {{ frame: 2 }});
            await assert.rejects(decode("photo.svdz"), TypeError);
            assert.deepEqual(await decode(file), before);""")

    def test_a_server_can_import_the_element(self):
        self.assertEqual(self.node('console.log((await import("svdimg/element")).SvdzImage.name)'),
                         "SvdzImage\n")

    def test_the_types_fit_a_canvas(self):
        (self.folder / "use.ts").write_text("""
            import { decode, SvdimgError } from "svdimg";
            import { SvdzImage } from "svdimg/element";
            const { width, height, data } = await decode(new Uint8Array(), { fit: 256, frame: 2 });
            new ImageData(data, width, height);
            new SvdzImage().src = new SvdimgError("damaged", "").code;
            // @ts-expect-error
            await decode("photo.svdz");""")
        self.succeed("tsc", "--noEmit", "--strict", "--target", "es2022", "--module", "node16",
                     "use.ts")

    def test_all_its_scripts_are_under_100_kb_gzipped(self):
        scripts = sorted(self.folder.glob("node_modules/svdimg/*.js"))
        self.assertIn("wasm.js", map(os.path.basename, scripts))
        self.assertLess(sum(len(gzip.compress(path.read_bytes(), 6)) for path in scripts), 100_000)
