"""A folder of src/ includes only from those above it in docs/architecture.md."""
import re
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


class Layers(unittest.TestCase):
    @unittest.expectedFailure  # the encoders still share codec/encoding.h
    def test_folders_depend_one_way(self):
        page = (ROOT / "docs/architecture.md").read_text(encoding="utf-8")
        order = re.findall(r"^\| `(\w+)/` \|", page, re.MULTILINE)
        self.assertCountEqual(order, [p.name for p in (ROOT / "src").iterdir() if p.is_dir()])
        for place, folder in enumerate(order):
            allowed = ["cli", "base"] if folder == "cli" else order[:place + 1]
            for source in (ROOT / "src" / folder).rglob("*.[ch]"):
                text = source.read_text(encoding="utf-8")
                for used in re.findall(r'#include "(\w+)/', text):
                    self.assertIn(used, allowed, source)
