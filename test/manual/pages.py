"""Finds the commands on a page of the manual."""

import re
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from ..scenarios.support import ROOT

PAGES = sorted(str(path.relative_to(ROOT))
               for pattern in ("README.md", "test/README.md", "docs/*.md", "docs/man/*.1")
               for path in ROOT.glob(pattern))

PIECE = re.compile(r"(?ms)^```(?P<language>[^\n]*)\n(?P<fenced>.*?)^```"
                   r"|(?<=\n\n)(?P<indented>(?:    [^\n]*\n)+)"
                   r"|`(?P<inline>[^`]+)`")
# Shorter mentions, such as `mpiexec --check`, only name a flag.
WHOLE_INLINE_COMMAND = re.compile(r"mpiexec .* \./\w|make\b")
NUMBER = r" *\d+(?:\.\d+)?(?: [mun]?s\b *)?"


@dataclass
class Command:
    page: str
    text: str
    shown: str = None  # what the page says that it prints
    varies: bool = False

    def printed_as_shown(self, output):
        shown = self.shown
        if self.varies:
            shown, output = (re.sub(NUMBER, " 0", text) for text in (shown, output))
        pieces = re.split(r"(?m)^ *\.\.\.\n|\.\.\.", shown)
        return re.fullmatch("(?s)" + ".*".join(map(re.escape, pieces)), output) is not None


@dataclass
class Excuse:
    """A line of elsewhere.txt."""
    glob: str
    target: str
    reason: str

    def covers(self, page, simple_command):
        return fnmatchcase(f"{page}: {simple_command}", self.glob)


def read_excuses():
    lines = (Path(__file__).parent / "elsewhere.txt").read_text().splitlines()
    return [Excuse(*(field.strip() for field in line.split(" | ")))
            for line in lines if line and not line.startswith("#")]


def simple_commands(text):
    """Splits at &&, and drops a comment."""
    return [part.strip() for part in re.sub(r"\s+# .*", "", text).split("&&")]


def shell_lines(block):
    return re.sub(r"\\\n\s*", "", block).replace("&&\n", "&&").strip().splitlines()


def fenced_commands(page, language, block):
    if block.startswith("$ "):
        sessions = re.split(r"(?m)^\$ ", re.sub(r"\\\n\s*", "", block))[1:]
        return [Command(page, *session.split("\n", 1), varies=language.endswith(" varies"))
                for session in sessions]
    if language in ("sh", "bash"):
        return [Command(page, line) for line in shell_lines(block)]
    if language == "yaml":
        return [Command(page, line) for line in re.findall(r"(?m)^\W*run: (.*)", block)]
    return []


def man_page_commands(page, text):
    blocks = re.findall(r"(?ms)^\.SH EXAMPLES\n\.nf\n(.*?)^\.fi", text.replace("\\-", "-"))
    return [Command(page, line) for block in blocks for line in shell_lines(block)]


def commands_of(page):
    text = (ROOT / page).read_text(encoding="utf-8")
    if page.endswith(".1"):
        return man_page_commands(page, text)
    commands = []
    for piece in PIECE.finditer(text):
        if piece["fenced"]:
            commands += fenced_commands(page, piece["language"], piece["fenced"])
        elif piece["indented"]:
            commands += [Command(page, line.strip()) for line in shell_lines(piece["indented"])]
        elif piece["inline"] and WHOLE_INLINE_COMMAND.match(" ".join(piece["inline"].split())):
            commands.append(Command(page, " ".join(piece["inline"].split())))
    return commands
