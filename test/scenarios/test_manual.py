"""The manual's commands work and print what it shows, and its links lead somewhere."""

import os
import re
import shlex
import shutil

from ..manual.pages import PAGES, commands_of, read_excuses, simple_commands
from .mpibench.support import JSON
from .support import BIN, BUILD, EXAMPLES, ROOT, Scenario

PROPS = ROOT / "test/manual/props"
SOURCES = {**{name: PROPS / "program.c" for name in ("program", "master", "worker")},
           **{source.stem: source for source in EXAMPLES.rglob("*.c")}}
EXCUSES = read_excuses()
OWN_TARGET = os.environ.get("MANUAL_TARGET")


def excuse_for(page, simple_command):
    return next((excuse for excuse in EXCUSES if excuse.covers(page, simple_command)), None)


def is_make(simple_command):
    return simple_command.split()[0] == "make"


def runnable_text(command):
    """The command less the parts that a make target stands for."""
    def runs_here(part):
        excuse = excuse_for(command.page, part)
        return not is_make(part) and (not excuse or excuse.target == OWN_TARGET)

    return " && ".join(filter(runs_here, simple_commands(command.text)))


def all_simple_commands():
    return [(page, part) for page in PAGES for command in commands_of(page)
            for part in simple_commands(command.text)]


def makefiles_text():
    paths = [ROOT / "Makefile", *(path for folder in ("lib", "tools", "test")
                                  for path in (ROOT / folder).rglob("*.mk"))]
    return "".join(path.read_text() for path in paths).replace("\\\n", " ")


def anchors_of(path):
    text = re.sub(r"(?ms)^```.*?^```", "", path.read_text(encoding="utf-8"))
    return [re.sub(r"[^-\w ]", "", title.lower()).replace(" ", "-")
            for title in re.findall(r"(?m)^#+ (.*)", text)]


class Inventory(Scenario):
    def test_make_has_every_target_that_is_named(self):
        makefiles = makefiles_text()
        targets = " ".join(re.findall(r"(?m)^\.PHONY:(.*)", makefiles)).split()
        for excuse in EXCUSES:
            self.assertIn(excuse.target, targets, excuse)
        for page, part in all_simple_commands():
            if not is_make(part):
                continue
            for word in shlex.split(re.sub(r"-C \S+", "", part))[1:]:
                if re.fullmatch(r"[a-z][-\w]*", word):
                    self.assertTrue(word in targets, f"{page}: {part}")

    def test_every_excuse_is_needed(self):
        used = [excuse_for(page, part) for page, part in all_simple_commands()]
        self.assertEqual([excuse.glob for excuse in EXCUSES if excuse not in used], [])

    def test_links(self):
        broken = []
        for page in PAGES:
            text = (ROOT / page).read_text(encoding="utf-8")
            for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
                path = (ROOT / page).parent / file if file else ROOT / page
                if not path.exists() or anchor and anchor not in anchors_of(path):
                    broken.append(f"{page}: {file}#{anchor}")
        self.assertEqual(broken, [])


class Commands(Scenario):
    """Has a test for each page, which runs its commands in one shell."""

    def furnish(self, script):
        """Makes the folder look like the source tree, and like a reader's project."""
        shutil.copytree(PROPS, self.folder, dirs_exist_ok=True)
        shutil.copytree(EXAMPLES, self.folder / "docs/examples")
        (self.folder / "data").mkdir()
        for name in ("build", "ringmpi"):
            (self.folder / name).symlink_to(BUILD)
        for name in ("before", "after", "openmpi", "other"):
            shutil.copy(JSON, self.folder / f"{name}.json")
        for name, source in SOURCES.items():
            shutil.copy(source, self.folder)
            if re.search(rf"\./{name}\b", script) and not re.search(rf"-o {name}\b", script):
                os.rename(self.compile_once(source), self.folder / name)

    def run_page(self, page):
        commands = [command for command in commands_of(page) if runnable_text(command)]
        script = "".join(f"{{ {runnable_text(command)}\n}} >~/{number}.out 2>&1; echo $?\n"
                         for number, command in enumerate(commands))
        if "mpifort" in script and not (BUILD / "lib/libmpifort.so").exists():
            self.skipTest("Fortran is not built")
        self.furnish(script)
        stand_ins = f"{PROPS}/bin:" if OWN_TARGET else ""
        environment = {"PATH": f"{stand_ins}{BIN}:{os.environ['PATH']}", "HOME": str(self.folder),
                       "GITHUB_PATH": os.devnull}
        statuses = self.output_of("bash", "-c", script, env=environment).split()
        self.assertEqual(len(statuses), len(commands))
        for number, (command, status) in enumerate(zip(commands, statuses)):
            output = (self.folder / f"{number}.out").read_text(errors="replace")
            with self.subTest(command.text):
                if not command.shown:
                    self.assertEqual(status, "0", output)
                elif not command.printed_as_shown(output):
                    self.assertEqual(output, command.shown)


for PAGE in PAGES:
    if any(map(runnable_text, commands_of(PAGE))):
        setattr(Commands, "test_" + re.sub(r"\W", "_", PAGE),
                lambda self, page=PAGE: self.run_page(page))
