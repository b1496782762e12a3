"""Result files, stored and invented.

The files named version1.* were written in version 1 of their formats. They must keep opening, and
must never be changed."""

import json
from pathlib import Path

from ..support import BIN, Scenario

HERE = Path(__file__).parent
CSV, JSON, TUNING = (HERE / f"version1.{ending}" for ending in ("csv", "json", "tuning"))
STORED = json.loads(JSON.read_text())


def invented(benchmark, size, time, algorithm="default", ranks=4):
    times = {f"{name}_us": time for name in ("min", "q1", "median", "q3", "max")}
    return {**STORED["results"][0], **times, "benchmark": benchmark, "bytes": size,
            "algorithm": algorithm, "ranks": ranks}


def as_json(results, **options):
    return json.dumps({**STORED, "results": results}, **options)


class WithFiles(Scenario):
    def mpibench(self, *words):
        return self.output_of(BIN / "mpibench", *words)

    def save(self, text, name="saved.txt"):
        (self.folder / name).write_bytes(text.encode() if isinstance(text, str) else text)
        return name

    def read(self, *words):
        return json.loads(self.mpibench(*words, "--json", "-"))["results"]
