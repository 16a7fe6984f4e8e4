"""NPY files, and TIFF and NPY in the commands that analyse."""
import io

import numpy as np
from PIL import Image

from arrays import ArrayTest, cube, distance, load, npy_bytes, photo, tags_of, tiff_bytes


class Npy(ArrayTest):
    def test_pictures_keep_their_shape_and_format(self):
        opaque = photo(4)
        opaque[..., 3] = 255
        for source in cube(1)[0], photo(), opaque, photo(3, np.uint16).astype(">u2"):
            self.assert_same(load(self.round_trip("a.npy", npy_bytes(source))), source)
            self.assertNotEqual(self.report("info", "a.svdz")["layout"], "stack")
        self.assertEqual(self.report("decompress", "a.svdz")["output"], "a.decoded.npy")

    def test_every_version_and_an_odd_header_are_read(self):
        source, files = cube(1)[0], []
        for version in (2, 0), (3, 0):
            files.append(io.BytesIO())
            np.lib.format.write_array(files[-1], source, version)
        header = b'{"shape":(24L,40L,),"fortran_order" : False,"descr":"<u2"} \n'
        odd = b"\x93NUMPY\1\0" + bytes([len(header) + 1, 0]) + b" " + header + source.tobytes()
        for data in [file.getvalue() for file in files] + [odd]:
            self.assert_same(load(self.round_trip("a.npy", data)), source)

    def test_what_is_not_read_is_named(self):
        archive = io.BytesIO()
        np.savez(archive, a=cube())
        cases = {"objects": np.array([[{}, 1]]), "records": np.zeros((2, 2), [("a", "f4")]),
                 "strings": np.array([["a"]]), "complex": np.ones((2, 2), complex),
                 "64-bit signed": np.ones((2, 2), np.int64), "empty": np.ones((0, 3)),
                 "has 1": np.ones(5), "has 5": np.ones((2,) * 5)}
        files = {saying: npy_bytes(array) for saying, array in cases.items()}
        files.update({"cut off before": npy_bytes(cube())[:-1], ".npz": archive.getvalue(),
                      "cut off in": npy_bytes(cube())[:40],
                      "damaged": npy_bytes(cube()).replace(b"shape", b"shapf")})
        for saying, data in files.items():
            with self.subTest(saying):
                self.refuse("compress", self.write("a.npy", data), saying=saying)


class Matrices(ArrayTest):
    def test_any_type_of_number_is_analysed_unscaled(self):
        matrix = np.array([[3, 0, -1], [4, 5, 2]])
        for dtype in "i1", ">i4", "i8", "u1", ">u8", "f2", ">f4", "f8", "?":
            source = np.asfortranarray(matrix.astype(dtype))
            told = self.report("analyze", self.write("a.npy", npy_bytes(source)))
            truth = np.linalg.svd(np.float64(source), compute_uv=False)
            np.testing.assert_allclose(told["singular_values"][0], truth, 1e-9, 1e-9 * truth[0])

    def test_a_tiff_of_floats_is_exported(self):
        source = cube(1, dtype=np.float32)[0] * 1000
        self.succeed("export", self.write("a.tif", tiff_bytes(source)), "-o", "out")
        u, s, vt = (np.load(f"out/{name}.npy")[0] for name in ("U", "s", "Vt"))
        self.assertLess(distance(source, u * s @ vt), 1e-9)

    def test_gaps_and_stacks_are_refused(self):
        self.write("gap.npy", npy_bytes(np.array([[1, 2], [3, np.nan]])))
        self.refuse("analyze", "gap.npy", saying="row 2, column 2")
        self.refuse("denoise", "gap.npy", saying="row 2, column 2")
        self.write("a.tif", tiff_bytes(cube()))
        self.succeed("compress", self.write("a.npy", npy_bytes(cube())))
        for name in "a.tif", "a.npy", "a.svdz":
            self.refuse("analyze", name, saying="pca")
            self.refuse("export", name, "-o", "out", saying="pca")
        for name in "a.tif", "a.npy":
            self.refuse("denoise", name, saying="pca")
            self.refuse("pca", "table", name, saying="pca bands")

    def test_denoising_keeps_the_type_and_the_tags(self):
        y, x = np.mgrid[:64, :80]
        clean = 900 * np.sin(x / 9) * np.cos(y / 7)
        noisy = clean + np.random.default_rng(1).normal(0, 90, clean.shape)
        self.write("a.npy", npy_bytes(noisy))
        self.write("b.tif", tiff_bytes(np.int16(noisy), description="Heights"))
        self.succeed("denoise", "a.npy", "b.tif")
        for name, dtype in ("a.denoised.npy", np.float64), ("b.denoised.tif", np.int16):
            self.assertEqual(load(name).dtype, dtype)
            self.assertLess(distance(clean, load(name)), distance(clean, noisy) / 2)
        self.assertEqual(tags_of("b.denoised.tif")[270], "Heights")


class Components(ArrayTest):
    def assert_fits(self, data, components, scores, tolerance=1e-9):
        """Both arrays have an observation or a component in each row."""
        centred = data - data.mean(0)
        truth = np.linalg.svd(centred, full_matrices=False)[2][:len(components)]
        np.testing.assert_allclose(np.abs((truth * components).sum(1)), 1, 1e-6)
        self.assertLess(distance(centred @ components.T, scores), tolerance)

    def test_a_table_may_be_an_array(self):
        data = cube(1, 70000, 4, np.float64)[0]
        self.succeed("pca", "table", self.write("a.npy", npy_bytes(data)), "-o", "out")
        self.assert_fits(data, np.load("out/components.npy"), np.load("out/scores.npy"))

    def test_bands_leave_out_missing_pixels(self):
        source = cube(dtype=np.float32) * 50
        source[2, :3], source[4, 9, 9] = np.nan, -9999
        self.write("a.tif", tiff_bytes(source, extratags=[(42113, "s", 0, "-9999", True)]))
        told = self.report("pca", "bands", "a.tif", "--components", 3, "-o", "out")
        known, scores = (source > -9999).all(0), np.load("out/scores.npy")
        self.assertEqual((told["observations"], told["features"]), (known.sum(), 6))
        np.testing.assert_array_equal(np.isnan(scores), [~known] * 3)
        self.assert_fits(np.float64(source[:, known].T), np.load("out/components.npy"),
                         scores[:, known].T, 1e-6)
        self.assertEqual(self.read("out/component-3.png").width, 40)

    def test_a_stack_and_its_frames_as_files_give_one_fit(self):
        source = cube(dtype=np.uint8)
        self.write("a.npy", npy_bytes(source))
        self.write("in/notes.txt", "Not a picture")
        for number, frame in enumerate(source):
            Image.fromarray(frame).save(f"in/{number + 7}.png")
        for kind in "bands", "images":
            for name in "a.npy", "in":
                self.succeed("pca", kind, name, "--components", 3, "-o", f"{kind}-{name}")
            for array in "scores.npy", "components.npy":
                np.testing.assert_allclose(np.load(f"{kind}-a.npy/{array}"),
                                           np.load(f"{kind}-in/{array}"), atol=1e-6)

    def test_eigenpictures_have_the_pictures_shape(self):
        source = cube(18, dtype=np.float64).reshape(6, 3, 24, 40).transpose(0, 2, 3, 1)
        self.write("a.npy", npy_bytes(source))
        self.succeed("pca", "images", "a.npy", "--components", 2, "-o", "out")
        components = np.load("out/components.npy")
        self.assertEqual(components.shape, (2, 24, 40, 3))
        self.assert_fits(source.reshape(6, -1), components.reshape(2, -1),
                         np.load("out/scores.npy"))
