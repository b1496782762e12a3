"""Prints the share of the product's C lines that ran. Usage: report.py BUILD LEAST_PERCENT

A line counts once, however many objects and ABIs it is compiled into. Generated code and tests
do not count. BUILD/uncovered.txt lists the lines that never ran."""

import json
import os
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

PRODUCT = ("shm/", "dtype/", "coll/", "lib/", "tools/")


def read_lines(build):
    """Maps each (file, line) to whether it ran."""
    notes = [path for path in build.glob("obj/**/*.gcno") if "test" not in path.parts]
    documents = subprocess.run(["gcov", "--json-format", "--stdout", *notes], check=True,
                               capture_output=True, text=True).stdout
    ran = defaultdict(bool)
    for document in documents.splitlines():
        for source in json.loads(document)["files"]:
            name = os.path.normpath(source["file"])
            for line in source["lines"] if name.startswith(PRODUCT) else []:
                ran[name, line["line_number"]] |= line["count"] > 0
    return ran


def print_share(name, lines):
    percent = 100 * sum(lines) / len(lines)
    print(f"{percent:5.1f}% of {len(lines):5} lines  {name}")
    return percent


def main():
    build, least = Path(sys.argv[1]), float(sys.argv[2])
    ran = read_lines(build)
    (build / "uncovered.txt").write_text(
        "".join(f"{name}:{line}\n" for name, line in sorted(ran) if not ran[name, line]))
    folders = defaultdict(list)
    for (name, _), has_run in ran.items():
        folders[os.path.dirname(name)].append(has_run)
    for folder in sorted(folders):
        print_share(folder, folders[folder])
    if print_share("in all", list(ran.values())) < least:
        sys.exit(f"That is below {least:g}%. See {build}/uncovered.txt.")


if __name__ == "__main__":
    main()
