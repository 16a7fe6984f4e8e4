"""The .svdz format: stored files keep their pixels, and a decoder written from the docs agrees."""
import hashlib
import json
import zlib

import reference_decoder
from support import ROOT, CommandTest, parse_picture, png_chunks, scene

STORED = ROOT / "tests/data"
ICC, EXIF, TEXT = 1, 7, 10


def png_metadata(data):
    """The (kind, bytes) items that a PNG's chunks stand for."""
    items = []
    for tag, body in png_chunks(data):
        if tag == b"iCCP":
            items.append((ICC, zlib.decompress(body[body.index(0) + 2:])))
        elif tag not in (b"IHDR", b"IDAT", b"IEND"):
            items.append(({b"eXIf": EXIF, b"tEXt": TEXT}[tag], body))
    return items


def digest(decoded):
    metadata = [(kind, body.hex()) for kind, body in decoded.metadata]
    text = json.dumps(decoded._replace(metadata=metadata), separators=(",", ":"))
    return hashlib.sha256(text.encode()).hexdigest()


def stored_cases():
    """Each line of the lists as a digest, a file, and a rank or None."""
    for listing in STORED.glob("format-*/decoded.txt"):
        for line in listing.read_text().splitlines():
            expected, name, rank = line.split()
            yield expected, listing.parent / name, None if rank == "all" else int(rank)


class FormatTest(CommandTest):
    def decode_with_program(self, data, rank):
        options = [] if rank is None else ["--rank", rank]
        png = self.succeed("decompress", "-", *options, input=data).stdout
        return reference_decoder.Decoded(*parse_picture(png), png_metadata(png))

    def assert_decodes_stored_files(self, decode):
        for expected, path, rank in stored_cases():
            with self.subTest(file=path.name, rank=rank):
                self.assertEqual(digest(decode(path.read_bytes(), rank)), expected)

    def assert_decoders_agree(self, data, rank=None):
        self.assertEqual(digest(reference_decoder.decode(data, rank)),
                         digest(self.decode_with_program(data, rank)))

    def compress(self, picture, *options):
        source = self.write("source.png", picture)
        return self.succeed("compress", source, "-o", "-", *options).stdout

    def test_every_stored_file_is_listed(self):
        listed = {path for _, path, rank in stored_cases() if rank is None}
        self.assertEqual(listed, set(STORED.glob("format-*/*.svdz")))

    def test_the_program_decodes_the_stored_files(self):
        self.assert_decodes_stored_files(self.decode_with_program)

    def test_the_reference_decodes_the_stored_files(self):
        self.assert_decodes_stored_files(reference_decoder.decode)

    def test_fresh_files_decode_alike(self):
        for picture, *options in [(scene(37, 29, 4, 16), "--quality", 85),
                                  (scene(50, 35, 1, 16, noise=0), "--quality", 30),
                                  (scene(1, 40), "--psnr", 45),
                                  (scene(23, 18, 3, 16), "--layout", "whole", "--psnr", 35),
                                  (scene(21, 13, 4, 16), "--lossless"),
                                  (scene(1, 30, 1), "--lossless"),
                                  (scene(60, 44, noise=2), "--max-error", 6),
                                  (scene(9, 14, 2), "--rank", 9)]:
            with self.subTest(options=options):
                self.assert_decoders_agree(self.compress(picture, *options))

    def test_a_fresh_file_decodes_alike_at_each_rank(self):
        data = self.compress(scene(11, 4, 3, 16), "--rank", 4)
        for rank in range(1, 5):
            with self.subTest(rank=rank):
                self.assert_decoders_agree(data, rank)
