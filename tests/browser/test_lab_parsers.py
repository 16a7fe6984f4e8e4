"""Seeded fuzzing of the two readers that the lab has in JavaScript."""
import re

from lab_case import LabCase
from support import ROOT

RANDOM = """
    let state = 1;
    const below = (end) => (state = state * 48271 % 2147483647) % end;
"""


class Parsers(LabCase):
    def run_with(self, module, script, *arguments):
        source = (ROOT / "src/web/lab" / module).read_text(encoding="utf-8")
        self.browser.get("about:blank")
        return self.browser.execute_script(re.sub(r"(?m)^export ", "", source) + RANDOM + script,
                                           *arguments)

    def test_any_text_is_a_matrix_or_gets_a_message(self):
        outcomes = self.run_with("matrix.js", r"""
            const pieces = [..."12345.-e,;/[] \t\n", " / ", "1e999", "−"], outcomes = new Set();
            for (let i = 0; i < 20000; i++) {
                const text = Array.from({ length: below(12) }, () => pieces[below(pieces.length)]);
                try {
                    const rows = readMatrix(text.join(""));
                    outcomes.add(rows.every((row) =>
                        row.length === rows[0].length && row.every(Number.isFinite)) || text);
                } catch (error) {
                    outcomes.add(error.name);
                }
            }
            return [...outcomes];""")
        self.assertCountEqual(outcomes, [True, "Error"])

    def test_a_cut_is_found_and_no_damage_upsets_the_check(self):
        for name in "gif/grey", "bmp/colour", "png/interlaced-palette", "jpeg/exif-and-iptc":
            whole, cut, damaged = self.run_with("damage.js", """
                const file = Uint8Array.from(arguments[0]), outcomes = [[], [], []];
                const check = (bytes) => {
                    // Any checksum agrees, so that damage reaches the code behind it.
                    const stored = (part) => new DataView(part.buffer).getInt32(
                        part.byteOffset + part.length);
                    try {
                        return checkForDamage(bytes, stored) ?? "passed";
                    } catch (error) {
                        return error.message;
                    }
                };
                outcomes[0].push(check(file));
                for (let i = 0; i < 3000; i++) {
                    outcomes[1].push(check(file.slice(0, 8 + below(file.length - 12))));
                    const copy = file.slice();
                    for (let j = 0; j < 4; j++) copy[below(copy.length)] = below(256);
                    outcomes[2].push(check(copy));
                }
                return outcomes.map((list) => [...new Set(list)]);
                """, list((ROOT / "tests/data/fuzz" / name).read_bytes()))
            self.assertEqual((whole, cut), (["passed"], ["the file is cut off"]), name)
            self.assertLessEqual(set(damaged), {"passed", "the file is cut off"}, name)
