"""The samples' files stay as small as they are. After a change that shrinks them, pin them anew."""
from support import ROOT, CommandTest

# Another processor or BLAS moves a size by much less than this.
SIZE_TOLERANCE = 0.03
PSNR_TOLERANCE = 0.15

# A sample, the options, and the bytes and PSNR that they give.
PINNED = [
    ("chelsea.png", "", 18396, 38.03),
    ("chelsea.png", "--psnr 30", 4623, 30.03),
    ("chelsea.png", "--rank 20", 13838, 28.68),
    ("chelsea.png", "--layout whole --psnr 32", 9625, 32.07),
    ("coffee.png", "--psnr 40", 56198, 40.04),
    ("coffee.png", "--error 10%", 44638, 26.36),
    ("rocket.jpg", "--psnr 30", 4870, 30.06),
    ("rocket.jpg", "--rank 20", 16634, 28.81),
    ("disc-and-stripes.png", "--psnr 40", 1155, 40.04),
]


class Sizes(CommandTest):
    def test_bytes_at_a_given_quality(self):
        for sample, options, size, decibels in PINNED:
            with self.subTest(sample=sample, options=options):
                report = self.report("compress", ROOT / "samples" / sample, *options.split(),
                                     "--strip", "-f", "-o", "pinned.svdz")
                self.assertAlmostEqual(report["bytes"], size, delta=SIZE_TOLERANCE * size)
                self.assertAlmostEqual(report["psnr"], decibels, delta=PSNR_TOLERANCE)
