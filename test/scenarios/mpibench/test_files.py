"""mpibench reads, converts and plots stored results."""

import csv
import io
import json
import math
import re
from xml.etree import ElementTree

from ..support import BIN
from .support import CSV, JSON, STORED, TUNING, WithFiles, as_json, invented

SVG = "{http://www.w3.org/2000/svg}"


def as_csv(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


class Files(WithFiles):
    def test_version_1_results_open_whole(self):
        self.assertEqual(self.read(JSON), STORED["results"])
        self.assertEqual(self.read(CSV), STORED["results"])
        self.assertEqual(self.read(self.save(self.mpibench(JSON, "--csv", "-"))), STORED["results"])

    def test_a_version_1_tuning_file_opens(self):
        self.job_output("-n", 2, BIN / "mpibench", "allreduce", "--sizes", 8, "--time", 0,
                        env={"RINGMPI_TUNING_FILE": str(TUNING)})

    def test_files_as_people_save_them(self):
        text = CSV.read_text()
        rows = list(csv.reader(io.StringIO(text)))
        with_commas = [[re.sub(r"^(\d+)\.(?=[\de+]+$)", r"\1,", cell) for cell in row]
                       for row in rows]
        for variant in ("\ufeff" + text.replace("\n", "\r\n\r\n"),
                        "My results\n" + text.replace("\n", ",,\n") + ",,,\n",
                        as_csv([map(str.upper, rows[0]), *rows[1:3], rows[0], *rows[3:]]),
                        as_csv([row[::-1] for row in rows], delimiter="\t", quoting=csv.QUOTE_ALL),
                        as_csv(with_commas, delimiter=";"),
                        json.dumps({**STORED, "note": [{"a": None}]}, indent=2, sort_keys=True)):
            self.assertEqual(self.read(self.save(variant)), STORED["results"], variant)

    def test_the_optional_fields_pass_through_both_formats(self):
        result = {**STORED["results"][0], "settings": "A=1,2; B=é", "forced_algorithm": "tree",
                  "datatype": "int", "operation": "max", "buffers": "cold", "overlap_percent": 12.5}
        results = [result, STORED["results"][1]]
        text = self.mpibench(self.save(as_json(results)), "--csv", "-")
        self.assertEqual(self.read(self.save(text)), results)

    def test_json_escapes_are_read(self):
        result = {**STORED["results"][0], "label": 'é "😀" \\'}
        self.assertEqual(self.read(self.save(as_json([result]))), [result])

    def test_bad_files_are_explained(self):
        text, first = CSV.read_text(), STORED["results"][0]
        for content, message in (
                ("", "is neither JSON nor CSV"),
                (text.encode("utf-16"), "Save it as UTF-8"),
                (text.replace("\n1,", "\n2,"), "line 2: version 2 of the format is newer"),
                (text.replace("median_us", "middle"), "line 2: a result has no median_us"),
                (text + text.splitlines()[1], "repeats the result"),
                (JSON.read_text()[:-4], "the file ends too early"),
                (json.dumps({**STORED, "version": 2}), "version 2 of the format is newer"),
                ('{"a": ' + "[" * 100000, "the nesting is too deep"),
                (as_json([]), "holds no results"),
                (as_json([{**first, "median_us": -1}]), "median_us is '-1', not a positive time"),
                (as_json([{**first, "bytes": "1,024"}]), "bytes is '1,024', not a whole number")):
            result = self.command(BIN / "mpibench", self.save(content))
            self.assertEqual(result.returncode, 2, message)
            self.assertIn(message, result.stderr)

    def test_an_input_is_never_overwritten(self):
        name = self.save(JSON.read_text(), "a.json")
        result = self.command(BIN / "mpibench", name, "bcast", "--json", f"./{name}")
        self.assertIn("both read and written", result.stderr)
        self.assertEqual(self.read(name), STORED["results"])

    def test_a_page_overlays_files_and_stands_alone(self):
        slower = [invented(each["benchmark"], each["bytes"], 2 * each["median_us"],
                           each["algorithm"], each["ranks"]) for each in STORED["results"]]
        page = self.mpibench(JSON, self.save(as_json(slower), "slow.json"), "--html", "-")
        self.assertIn(f"2.00× <small>in {len(slower)} cases", page)
        self.assertIn("(slow.json): doubling</text>", page)
        self.assertNotRegex(page, r"<script|<link|src=|url\(|http|nan|inf")

    def test_plots_are_logarithmic(self):
        name = self.save(as_json([invented("bcast", size, math.sqrt(size)) for size in (1, 16, 256)]
                                 + [invented("scan", 8, 1)]))
        image = ElementTree.fromstring(self.mpibench(name, "bcast", "--svg", "-"))
        (line,) = image.iter(SVG + "polyline")
        points = [map(float, point.split(",")) for point in line.get("points").split()]
        for first, middle, last in zip(*points):
            self.assertNotEqual(first, last)
            self.assertAlmostEqual(middle, (first + last) / 2, delta=0.2)

    def test_tuning_keeps_clear_winners(self):
        times = {"flat": (1, 2, 9), "tree": (3, 1.98, 4), "default": (0.5, 0.5, 0.5)}
        results = [invented("allreduce", size, time, algorithm) for algorithm, row in times.items()
                   for size, time in zip((8, 1024, 4096), row)]
        lines = self.mpibench(self.save(as_json(results)), "--tune", "-").splitlines()
        self.assertEqual([line.split() for line in lines if line and line[0] != "#"],
                         [["ringmpi-tuning", "1"], ["allreduce", "4", "0", "flat"],
                          ["allreduce", "4", "2048", "tree"], ["allreduce", "8", "0", "default"]])
