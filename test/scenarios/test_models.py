"""SPIN checks each model of test/models, and finds the fault when a safeguard is taken out."""

import re

from .support import ROOT, Scenario

MODELS = ROOT / "test/models"


class Models(Scenario):
    def search(self, model, *defines):
        """What the exhaustive search prints."""
        self.output_of("spin", *defines, "-a", model)
        self.output_of("cc", "-w", "-DSAFETY", "pan.c", "-o", "pan")
        report = self.output_of("./pan", "-m100000", "-w20", "-n")
        self.assertNotIn("depth too small", report)
        return report

    def check(self, name):
        model = MODELS / f"{name}.pml"
        report = self.search(model)
        self.assertIn("errors: 0", report)
        self.assertNotIn("Search not completed", report)
        for safeguard in re.search(r"Fails without: (.*)", model.read_text())[1].split():
            self.assertRegex(self.search(model, f"-DWITHOUT_{safeguard}"),
                             "pan:1: (assertion violated|invalid end state)", safeguard)

    def test_ring(self):
        self.check("ring")

    def test_doorbell(self):
        self.check("doorbell")

    def test_snapshot(self):
        self.check("snapshot")

    def test_poller(self):
        self.check("poller")

    def test_threads(self):
        self.check("threads")

    def test_board_slots(self):
        self.check("board_slots")

    def test_board_stream(self):
        self.check("board_stream")

    def test_board_wake(self):
        self.check("board_wake")
