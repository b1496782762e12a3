"""The tutorial's examples print what the tutorial says."""

from .support import EXAMPLES, Scenario


class Examples(Scenario):
    def test_ring(self):
        self.assertEqual(self.job_output("-n", 8, self.compile(EXAMPLES / "ring.c")),
                         "The token came back from 8 ranks with the sum 28.\n")
