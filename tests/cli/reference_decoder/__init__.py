"""A second decoder of .svdz files, written from docs/format.md alone.

It shares nothing with the library, so where the two agree the page is complete. Names follow the
page. It is made to be read: it is slow, and it doesn't refuse every damaged file.
"""
from .container import Decoded, decode
from .stack import decode_stack

__all__ = ["Decoded", "decode", "decode_stack"]
