"""The stack layout: stored files keep their samples, and a decoder written from the docs agrees."""
import unittest

from reference_decoder import decode_stack
from stored_stacks import FOLDER, RANKS, cases, compress, decode_with_program, digest


def decode_with_reference(data, rank):
    return decode_stack(data, rank).planes


class StackFormatTest(unittest.TestCase):
    def test_both_decoders_give_the_stored_samples(self):
        lines = [line.split() for line in (FOLDER / "decoded.txt").read_text().splitlines()]
        self.assertEqual({name for _, name, _ in lines}, {f"{name}.svdz" for name in cases()})
        for expected, name, rank in lines:
            for decode in decode_with_program, decode_with_reference:
                with self.subTest(file=name, rank=rank, decoder=decode.__name__):
                    data = (FOLDER / name).read_bytes()
                    self.assertEqual(digest(decode(data, None if rank == "all" else int(rank))),
                                     expected)

    def test_fresh_files_decode_alike(self):
        for name, case in cases().items():
            data = compress(*case)
            for rank in [None, *RANKS.get(name, [])]:
                with self.subTest(case=name, rank=rank):
                    self.assertEqual(digest(decode_with_reference(data, rank)),
                                     digest(decode_with_program(data, rank)))

    def test_there_is_a_list_of_metadata_for_the_whole_and_for_each_frame(self):
        stack = decode_stack(compress(*cases()["mark"]))
        self.assertEqual(len(stack.metadata), 1 + stack.frames)
        self.assertTrue(stack.metadata[0])
