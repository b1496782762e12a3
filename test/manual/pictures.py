"""`make course-pictures` runs the course's commands, and photographs the pages that they write."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from ..scenarios.browser import browser_command
from ..scenarios.support import BIN, EXAMPLES, ROOT
from .pages import commands_of

# Each has a width, the height that is kept of each page, and the pages.
PICTURES = {
    "network": (560, 380, ["latency.svg"]),
    "broadcast": (1000, 440, ["loop.html", "tree.html"]),
    "scaling": (1000, 442, ["strong.html", "weak.html"]),
    "overlap": (1000, 305, ["wait.html", "overlap.html"]),
    "balance": (1000, 440, ["blocks.html", "master.html"]),
}


def photograph(folder, name, width, height, pages):
    sheet = folder / "sheet.html"
    sheet.write_text('<body style="margin: 0">' + "".join(
        f'<iframe src="{page}" width="{width}" height="{height}" scrolling="no" '
        'style="display: block; border: 0"></iframe>' for page in pages))
    subprocess.run([*browser_command(folder), f"--window-size={width},{height * len(pages)}",
                    f"--screenshot={ROOT}/docs/images/course-{name}.png", "--hide-scrollbars",
                    sheet.as_uri()], check=True, stderr=subprocess.DEVNULL)


def main():
    with tempfile.TemporaryDirectory(prefix="ringmpi-course-") as folder:
        shutil.copytree(EXAMPLES, Path(folder, "docs/examples"))
        script = "\n".join(command.text for command in commands_of("docs/course.md"))
        subprocess.run(["sh", "-ec", script], cwd=folder, check=True,
                       env={**os.environ, "PATH": f"{BIN}:{os.environ['PATH']}"})
        for name, picture in PICTURES.items():
            photograph(Path(folder, "labs"), name, *picture)


if __name__ == "__main__":
    main()
