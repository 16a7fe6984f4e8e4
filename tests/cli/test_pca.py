"""The pca and match commands, with the published examples that need real data."""
import csv
import math
import random
import re
from pathlib import Path
from xml.etree import ElementTree

from support import ROOT, CommandTest, Picture, scene

DATA = ROOT / "tests/data"
IRIS = DATA / "iris.csv"


def rounded(values, digits):
    return [round(value, digits) for value in values]


def rows_of(path):
    with open(path, newline="", encoding="utf-8") as file:
        return list(csv.reader(file))


def texts_of(path):
    return ["".join(node.itertext()) for node in ElementTree.parse(path).iterfind(".//{*}text")]


class PublishedExamples(CommandTest):
    def test_iris(self):
        told = self.report("pca", "table", IRIS)
        self.assertEqual(rounded(told["explained"], 4), [0.9246, 0.0531, 0.0171, 0.0052])
        self.assertEqual([told[key] for key in ("observations", "features", "components")],
                         [150, 4, 4])

    def test_iris_standardised(self):
        told = self.report("pca", "table", IRIS, "--standardize", "--components", 2, "-o", "out")
        self.assertEqual(rounded(told["explained"], 4), [0.7296, 0.2285, 0.0367, 0.0052])
        self.assertEqual(rounded(told["directions"][0], 3), [0.521, -0.269, 0.580, 0.565])
        errors = [((float(a) - float(b)) / scale) ** 2
                  for row, copy in zip(rows_of(IRIS)[1:], rows_of("out/reconstructed.csv")[1:])
                  for a, b, scale in zip(row, copy[1:], told["scale"])]
        self.assertEqual((len(errors), round(sum(errors) / 600, 4)), (600, 0.0419))

    def test_iris_not_centred(self):
        told = self.report("pca", "table", IRIS, "--no-center")
        product = sum(a * b for a, b in zip(told["directions"][0], told["mean"]))
        self.assertEqual(math.floor(1000 * product / math.hypot(*told["mean"])), 999)

    def test_digits(self):
        lines = (DATA / "digits.txt").read_text().split()
        self.write("digits.txt", "\n".join(" ".join(str(int(c, 17)) for c in x) for x in lines))
        command = "pca", "table", "digits.txt", "--variance", "90%"
        self.assertEqual(self.report(*command)["components"], 21)
        self.assertEqual(self.report(*command, "--standardize")["components"], 31)


class Tables(CommandTest):
    def test_report_and_files(self):
        text = self.text("pca", "table", IRIS, "-o", "out")
        self.assertRegex(text, r"columns +sepal length, .*petal width\n +labels +species\n")
        self.assertNotIn("\\x", text)
        self.assertEqual(self.listing("out"), ["components.npy", "loadings.csv", "model.svdm",
                                               "reconstructed.csv", "scatter.svg", "scores.csv",
                                               "scores.npy", "scree.svg"])
        self.assertEqual(rows_of("out/scores.csv")[0], ["species", "PC1", "PC2", "PC3", "PC4"])
        self.assertEqual(rows_of("out/loadings.csv")[3][0], "petal length")
        self.assertIn("versicolor", texts_of("out/scatter.svg"))
        self.assertIn("4 kept: 100.0%", texts_of("out/scree.svg"))
        self.refuse("pca", "table", IRIS, "-o", "out", saying="-f")

    def test_numbers_of_any_size_are_written_back(self):
        for value in (1e-30, 9.99999999999999e-5, 0.00012, 0.5, 1, 120, 1.7e9, 1.2345678e15):
            self.succeed("pca", "table", "-", "-fo", "out", input=f"{value}\n{-value}\n".encode())
            copy = [float(row[0]) / value for row in rows_of("out/reconstructed.csv")[1:]]
            self.assertEqual(rounded(copy, 12), [1, -1])

    def test_labels_stay_text(self):
        self.write("t.csv", '@n,=x,y\n=1+1,1,2\n"<b>&""a"",\nb",3,5\n-7,4,4\n')
        self.succeed("pca", "table", "t.csv", "-o", "out")
        rows = rows_of("out/reconstructed.csv")
        self.assertEqual(rows[0], ["'@n", "'=x", "y"])
        self.assertEqual([row[0] for row in rows[1:]], ["'=1+1", '<b>&"a",\nb', "-7"])
        self.assertTrue(any(text.startswith('<b>&"a"') for text in texts_of("out/scatter.svg")))

    def test_a_crowded_scatter_stays_small_for_any_thread_count(self):
        draw = random.Random(1).random
        self.write("t.csv", "".join(f"{draw() ** 9},{draw() ** 9}\n" for _ in range(50000)))
        told = [self.report("pca", "table", "t.csv", "-j", j, "-fo", "out") for j in (1, 2)]
        self.assertEqual(told[0], told[1])
        self.assertLess(Path("out/scatter.svg").stat().st_size, 1e6)

    def test_match_finds_columns_by_name(self):
        self.succeed("pca", "table", IRIS, "--standardize", "-o", "out")
        header, *rows = rows_of(IRIS)
        self.write("new.csv", "\n".join(";".join(row[::-1]) for row in (header, rows[77])))
        (found,) = self.reports("match", "out/model.svdm", "new.csv")
        self.assertEqual((found["row"], found["nearest"], found["label"]), (1, 78, "versicolor"))
        for score, stored in zip(found["scores"], rows_of("out/scores.csv")[78][1:]):
            self.assertAlmostEqual(score, float(stored), 12)
        self.write("other.csv", "sepal length,a,b,c\n1,2,3,4\n")
        self.refuse("match", "out/model.svdm", "other.csv", saying='"sepal width"')
        self.refuse("match", "out/model.svdm", "-", input=b"1 2 3\n", saying="3 columns")

    def test_match_ignores_what_the_model_does_not_use(self):
        self.succeed("pca", "table", "-", "--label=kind", "-o", "out",
                     input=b"a,b,kind\n1,2,7\n3,1,8\n2,7,7\n")
        for text in (b"a,b,kind\n3,1,?\n", b"kind,b,a\n?,1,3\n7,2,1\n,2,1\n", b"3,1,?\n"):
            self.assertEqual(self.reports("match", "out/model.svdm", "-", input=text)[0]["label"],
                             "8")
        self.refuse("match", "out/model.svdm", "-", input=b"a,b\n3,?\n", saying='(b): "?"')
        self.refuse("match", "out/model.svdm", "-", input=b"x,y\n3,1\n", saying='"a"')

    def test_columns_of_numbers_can_be_labels(self):
        self.write("t.csv", "id,x,class,y\n007,1,1,2\n008,3,2,5\n,4,1,4\n010,9,2,1\n")
        told = self.report("pca", "table", "t.csv", "--label", "id", "--label", 3, "-o", "out")
        self.assertEqual((told["columns"], told["labels"]), (["x", "y"], ["id", "class"]))
        self.assertEqual(told["mean"], [4.25, 3])
        self.assertEqual([row[0] for row in rows_of("out/scores.csv")[1:]],
                         ["007", "008", "", "010"])
        found = self.report("match", "out/model.svdm", "-", "--label", 1, input=b"77,3,5\n")
        self.assertEqual((found["nearest"], found["label"]), (2, "2"))
        self.assertEqual(self.report("analyze", "t.csv", "--label", "id")["width"], 3)

        for wrong in ("ID", 0, 5, "", "9" * 30):
            self.refuse("pca", "table", "t.csv", "--label", wrong, saying="from 1 to 4")
        self.refuse("pca", "table", "t.csv", *(f"--label={i}" for i in "1234"), saying="is left")
        self.refuse("pca", "bands", self.write("a.png"), "--label", 1, status=2, saying="table")
        self.refuse("analyze", "a.png", "--label", 1, saying="tables")

    def test_serial_numbers_and_totals_get_notices(self):
        self.write("t.csv", "n,x\n" + "".join(f"{i},{i * i}\n" for i in range(1, 6)))
        self.write("sum.csv", "who,x,y\na,1,2\nb,3,5\nc,4,4\nTotal,8,11\n")
        for command in (["pca", "table"], ["analyze"]):
            self.assertIn(b"--label 'n'", self.succeed(*command, "t.csv").stderr)
            self.assertNotIn(b"--label", self.succeed(*command, "t.csv", "--label=n").stderr)
            self.assertIn(b"row of totals", self.succeed(*command, "sum.csv", "--json").stderr)

    def test_a_column_with_nearly_all_the_variance_is_named(self):
        self.write("t.csv", "x,when,y\n1,1700000000,2\n3,1700086400,5\n4,1700300000,4\n")
        self.assertRegex(self.succeed("pca", "table", "t.csv").stderr,
                         b"'when' holds 100.0%.*--label 'when'.*--standardize")
        for remedy in "--label=when", "--standardize":
            self.assertEqual(self.succeed("pca", "table", "t.csv", remedy).stderr, b"")
        self.assertEqual(self.succeed("pca", "table", IRIS).stderr, b"")

    def test_a_table_has_no_psnr(self):
        self.assertNotIn("PSNR", self.text("analyze", IRIS, "-o", "out"))
        self.assertIsNone(self.report("analyze", IRIS)["table"][0]["psnr"])
        self.assertEqual(dict(zip(*rows_of("out/spectrum.csv")[:2]))["psnr"], "")

    def test_brackets_and_closing_statistics_are_not_data(self):
        plain = self.report("pca", "table", "-", input=b"1 2\n3 -5\n4 9\n")["covariance"]
        for text in ("[[1,2],[3,-5],[4,9]]", "[[ 1.\n   2.]\r\n [ 3.\n  -5.]\n [4e0\n 9.]]\n",
                     "[1 2; 3, -5;\n 4 9];", "[1 2\n3 -5\n4 9]",
                     "who,x,y\nAl,1,2\nBo,3,-5\nMax,4,9\nAverage,2.67,2\nStdDev,1.53,7\n"):
            told = self.report("pca", "table", "-", input=text.encode())
            self.assertEqual(told["covariance"], plain, text)
        for text in (b"[[1,2],[3],[4,9],[5,5]]", b"[[1 2 ... 3]\n [4 5 ... 6]]"):
            self.refuse("pca", "table", "-", input=text)

    def test_a_column_of_totals_is_never_data_in_silence(self):
        self.write("pivot.csv", "who,x,y,All\na,1,2,3\nb,3,6,9\nAll,4,8,12\n")
        self.refuse("pca", "table", "pivot.csv", saying="--label 'All'")
        self.assertEqual(self.report("pca", "table", "pivot.csv", "--label", "All")["mean"], [2, 4])
        done = self.succeed("pca", "table", "-", input=b"x,y,Total\n1,2,3\n3,6,9\n")
        self.assertIn(b"--label 'Total'", done.stderr)

    def test_a_first_row_of_0_1_2_is_never_lost_in_silence(self):
        done = self.succeed("analyze", "-", input=b"0,1,2\n1.5,2.5,0.5\n")
        self.assertIn(b"taken as a header", done.stderr)
        for text in (b"0.0,1,2\n1.5,2.5,0.5\n", b"[[0,1,2],[1.5,2.5,0.5]]"):
            self.assertEqual(self.report("analyze", "-", input=text)["height"], 2)

    def test_options_settle_a_table(self):
        self.write("t.csv", "0,1,2\n1.5,2.5,0.5\n2.5,4.5,1.5\n")
        self.assertEqual(self.report("analyze", "t.csv", "--no-header")["height"], 3)
        self.assertEqual(self.succeed("export", "t.csv", "--header", "-o", "out").stderr, b"")
        self.write("w.csv", "w\n5,5\n4,5\n")
        self.refuse("pca", "table", "w.csv", saying="--decimal comma")
        self.assertEqual(self.report("pca", "table", "w.csv", "--decimal", "comma")["mean"], [5])
        self.refuse("pca", "table", "w.csv", "--decimal", "x", status=2, saying="point or comma")
        self.write("oil.csv", "firm,x\nBP,2\nTotal,9\n")
        self.refuse("pca", "table", "oil.csv", saying="--label")
        self.assertEqual(self.report("pca", "table", "oil.csv", "--label", "firm")["mean"], [5.5])

    def test_the_stated_need_of_memory_is_enough(self):
        draw = random.Random(2).random
        for rows, columns in (60000, 1), (20000, 8), (30, 3000), (300, 300):
            cells = ("".join(f",{draw():.3f}" for _ in range(columns)) for _ in range(rows))
            self.write("t.csv", "".join(f"row {i}{line}\n" for i, line in enumerate(cells)))
            command = "pca", "table", "t.csv", "-fo", "out", "--max-memory"
            need = re.search(r"up to (\d+ MB)", self.refuse(*command, "2M"))[1]
            self.succeed(*command, need)

    def test_refusals(self):
        self.write("t.csv", "x,y\n1,2\n3,oops\n5,6\n")
        self.refuse("pca", "table", "t.csv", "-o", "out", saying='row 3, column 2 (y): "oops"')
        self.refuse("pca", "table", "-", input=b"x,y\n1,2\n", saying="at least 2")
        self.refuse("pca", "t.csv", status=2, saying="bands, images or table")
        self.refuse("pca", "table", IRIS, IRIS, status=2, saying="one file")
        self.refuse("pca", "table", IRIS, "--components", 1, "--variance", "9%", status=2)
        self.refuse("match", IRIS, IRIS, saying="not a model")


class Pictures(CommandTest):
    def test_bands(self):
        self.write("rgb.png")
        self.write("deep.pgm", scene(channels=1, depth=16, seed=2))
        told = self.report("pca", "bands", "rgb.png", "deep.pgm", "-o", "out")
        self.assertEqual((told["observations"], len(told["covariance"])), (48 * 32, 4))
        self.assertAlmostEqual(told["mean"][0], sum(scene().samples[::3]) / 48 / 32 / 255, 12)
        self.assertEqual(self.listing("out"), [f"component-{k}.png" for k in range(1, 5)]
                         + ["components.npy", "false-color.png", "scores.npy", "scree.svg"])
        self.assertEqual(self.read("out/component-4.png")[:3], (48, 32, 1))

    def test_another_run_s_files_stay_with_a_notice(self):
        self.write("rgb.png")
        self.write("out/component-2 copy.png")
        for command, more, fewer, notice in (
                (["pca", "bands"], "--components=3", "--components=2", b"component-3.png is not"),
                (["analyze"], "-k1,2,10", "-k1", b"layer-2.png and 3 more are not")):
            self.assertEqual(self.succeed(*command, "rgb.png", more, "-fo", "out").stderr, b"")
            before = self.listing("out")
            self.assertIn(notice, self.succeed(*command, "rgb.png", fewer, "-fo", "out").stderr)
            self.assertEqual(self.listing("out"), before)
        done = self.succeed("pca", "table", IRIS, "-fo", "out")
        self.assertIn(b"component-1.png and 3 more", done.stderr)

    def test_eigenfaces(self):
        names = [f"{folder}/{i}.pgm" for folder in ("north", "south") for i in range(3)]
        pictures = [scene(12, 10, 1, seed=i, noise=30) for i in range(6)]
        for name, picture in zip(names, pictures):
            self.write(name, picture)
        kept = self.report("pca", "images", *names, "-o", "out")["components"]
        self.assertEqual(len(self.listing("out")), kept + 9)
        self.assertIn("south", texts_of("out/scatter.svg"))
        self.assertEqual([row[0] for row in rows_of("out/scores.csv")[1:]], names)
        for mean, *samples in zip(self.read("out/mean.png").samples, *(p[3] for p in pictures)):
            self.assertAlmostEqual(mean, sum(samples) / 6, delta=0.51)

        self.write("again.png", Picture(12, 10, 3, [v for v in pictures[4].samples for _ in "rgb"]))
        self.write("white.pgm", Picture(12, 10, 1, [255] * 120))
        face, blank = self.reports("match", "out/model.svdm", "again.png", "white.pgm")
        self.assertEqual((face["nearest"], round(face["distance"], 9)), (names[4], 0))
        self.assertGreater(blank["residual"], face["residual"] + 1)

        self.write("big.png")
        message = self.refuse("pca", "images", *names, "big.png")
        self.assertRegex(message, "big.png.*48 x 32.*12 x 10")
        done = self.attempt("match", "out/model.svdm", "big.png", "again.png")
        self.assertRegex(done.stderr.decode(), "big.png.*48 x 32.*12 x 10")
        self.assertEqual((done.returncode, names[4] in done.stdout.decode()), (1, True))


class StoredModels(CommandTest):
    def test_table(self):
        """Fitted to (5, 4), (-1, -2), (3, 0) and (1, 2), with one component."""
        found = self.report("match", DATA / "format-1/table.svdm", "-", input=b"y,x\n-3,0\n")
        self.assertEqual((found["nearest"], found["label"]), (2, "west"))
        self.assertEqual(rounded([*found["scores"], found["distance"], found["residual"]], 9),
                         rounded([-3 * math.sqrt(2), 0, math.sqrt(2)], 9))

    def test_pictures(self):
        """Fitted to three 3 x 2 pictures, each black but for one column, with two components."""
        self.write("new.pgm", Picture(3, 2, 1, [0, 255, 0, 0, 204, 0]))
        found = self.report("match", DATA / "format-1/pictures.svdm", "new.pgm")
        self.assertEqual(found["nearest"], "middle.pgm")
        self.assertEqual(rounded([*found["scores"], found["distance"], found["residual"]], 6),
                         [-0.9, 0.250185, 0.138778, 0.144016])
