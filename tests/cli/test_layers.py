"""src/ depends one way: a folder only on those above it in docs/architecture.md, and no file on
one that depends on it."""
import graphlib
import re
import unittest
from collections import defaultdict
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SOURCE = ROOT / "src"

# A function's definition starts in the first column, and its brace has a line of its own.
DEFINITION = re.compile(r"^(?!static|SIMD_INLINE)\w[\w *]*?(?:SIMD_NAME\()?(\w+)\)?\([^;{]*\)\n\{",
                        re.MULTILINE)
INLINE_DEFINITION = re.compile(r"^(?:static|SIMD_INLINE)[\w *]*?(\w+)\([^;{]*\)\n\{", re.MULTILINE)
DECLARATION = re.compile(r"^\w[^;{]*;", re.MULTILINE)


def code_of(path):
    text = path.read_text(encoding="utf-8")
    return re.sub(r'/\*.*?\*/|"(?:\\.|[^"\\\n])*"', "", text, flags=re.DOTALL)


def calls_between(files):
    """For each module (x.c, x.simd.c and x.h), the others whose functions it calls."""
    owners, defined, called = {}, defaultdict(set), defaultdict(set)
    for name, code in files.items():
        module = name.split(".")[0]
        shared, private = DEFINITION.findall(code), INLINE_DEFINITION.findall(code)
        owners.update(dict.fromkeys(shared + (private if name.endswith(".h") else []), module))
        defined[module].update(shared + private)
        called[module].update(re.findall(r"(?<![.>\w])(\w+)\)?\s*\(", DECLARATION.sub("", code)))
    return {module: {owners[name] for name in names - defined[module] if name in owners}
            for module, names in called.items()}


def circle_in(files):
    try:
        graphlib.TopologicalSorter(calls_between(files)).prepare()
    except graphlib.CycleError as error:
        return error.args[1]
    return None


class Layers(unittest.TestCase):
    def test_folders_depend_one_way(self):
        page = (ROOT / "docs/architecture.md").read_text(encoding="utf-8")
        order = re.findall(r"^\| `(\w+)/` \|", page, re.MULTILINE)
        self.assertCountEqual(order, [p.name for p in SOURCE.iterdir() if p.is_dir()])
        for place, folder in enumerate(order):
            allowed = ["base", "cli"] if folder == "cli" else order[:place + 1]
            for source in (SOURCE / folder).rglob("*.[ch]"):
                text = source.read_text(encoding="utf-8")
                for used in re.findall(r'#include "(\w+)/', text):
                    self.assertIn(used, allowed, source)

    def test_no_files_call_each_other(self):
        paths = SOURCE.glob("*/**/*.[ch]")
        files = {str(path.relative_to(SOURCE)): code_of(path) for path in paths}
        self.assertIn("base/parallel", calls_between(files)["whole/decoder"])
        self.assertIsNone(circle_in(files))

    def test_a_circle_would_be_found(self):
        files = {"a.c": "int a(void)\n{\n    return SIMD_CALL(b)();\n}\n",
                 "b.simd.c": "int SIMD_NAME(b)(void)\n{\n    return c();\n}\n",
                 "c.h": "static inline int c(void)\n{\n    return a();\n}\n"}
        self.assertEqual(set(circle_in(files)), {"a", "b", "c"})
