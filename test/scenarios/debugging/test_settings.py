"""Mistakes in RINGMPI_* variables are named, with or without mpiexec."""

from ..support import EXAMPLES
from .support import Debugging

MISTAKES = [
    ("RINGMPI_EGER_LIMIT", "1", "Did you mean RINGMPI_EAGER_LIMIT?"),
    ("RINGMPI_EAGER_LIMIT", "lots", "must be a whole number"),
    ("RINGMPI_CHECK", "2", "must be on or off"),
    ("RINGMPI_SIMD", "mmx", "must be baseline, avx2 or avx512. Using"),
    ("RINGMPI_CHECK", "on\r", "is 'on?'"),
]


class Settings(Debugging):
    def test_mistakes_are_named(self):
        program = self.compile(EXAMPLES / "hello.c")
        for name, value, words in MISTAKES:
            with self.subTest(words):
                self.assert_says(self.mpiexec("true", env={name: value}), 0, words)
                self.assert_says(self.command(program, env={name: value}), 0, words)
