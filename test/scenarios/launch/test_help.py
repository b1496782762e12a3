"""Each command's --help, and the manual pages and the completion, which must agree with it."""

import os
import re
from pathlib import Path

from ..support import BIN, BUILD, ROOT
from .support import MPIEXEC, Launch

FLAG = r"(?<![-\w])--?[A-Za-z][-\w]*"


def manual_page(command):
    page = (BUILD / f"share/man/man1/{command}.1").read_text()
    if page.startswith(".so"):
        return manual_page(Path(page.split()[1]).stem)
    return re.sub(r"\\f[BIR]", " ", page).replace("\\-", "-")


class Help(Launch):
    def flags(self, *topic):
        """Each flag in the help, with the word for its value, or else an empty one."""
        entries = re.findall(r"^  (-[-\w]+(?:, -[-\w]+)*) ?(\S*)",
                             self.job_output("--help", *topic), re.M)
        return {name: value for names, value in entries for name in names.split(", ")}

    def on_a_terminal(self, *words):
        screen, terminal = os.openpty()
        with os.fdopen(screen) as shown:
            self.mpiexec(*words, capture_output=False, stdout=terminal)
            os.write(terminal, b"END\n")
            lines = list(iter(shown.readline, "END\n"))
            os.close(terminal)
        return [line.rstrip() for line in lines]

    def complete(self, word, *previous_words):
        """What the completion offers after each of those words."""
        script = (f". {BUILD}/share/bash-completion/completions/mpiexec\n"
                  f'for previous; do COMPREPLY=(); _ringmpi_mpiexec {MPIEXEC} "$0" "$previous"\n'
                  'echo "${COMPREPLY[*]}"; done')
        output = self.output_of("bash", "-c", script, word, *previous_words)
        return [line.split() for line in output.splitlines()]

    def test_a_terminal_gets_one_screen(self):
        lines = self.on_a_terminal("--help")
        self.assertLess(len(lines), 24)
        self.assertEqual([line for line in lines if len(line) > 80], [])
        self.assertIn("  -n RANKS", "\n".join(lines))
        self.assertEqual(self.job_output("--help").splitlines()[:len(lines)], lines)

    def test_the_topics_hold_every_flag(self):
        (topics,) = self.complete("", "--help")
        self.assertEqual(topics[-2:], ["settings", "all"])
        grouped = [flag for topic in topics[:-1] for flag in self.flags(topic)]
        self.assertEqual(sorted(grouped), sorted(self.flags()))

    def test_the_manual_has_the_table_of_settings(self):
        listed = re.findall(r"^  (RINGMPI_\w+)=(\S*)\s+(.*)", self.job_output("--help"), re.M)
        rows = [f"| `{name}` | `{initial}` | {meaning} |".replace(" `` ", " ")
                for name, initial, meaning in listed]
        manual = (ROOT / "docs/launching.md").read_text()
        self.assertGreater(len(rows), 10)
        self.assertEqual(re.findall(r"^\| `RINGMPI_.*", manual, re.M), rows)

    def test_the_man_page_has_an_entry_for_each_flag_and_for_no_other(self):
        page = manual_page("mpiexec").partition(".SS Accepted")
        headings = " ".join(re.findall(r"^\.TP\n(.*)", page[0], re.M))
        described = set(re.findall(FLAG, headings))
        ignored = set(self.flags("ignored"))
        self.assertEqual(set(self.flags()) - ignored, described)
        self.assertEqual(ignored - set(page[2].split()), set())

    def test_the_completion_offers_every_flag(self):
        self.assertEqual(sorted(self.complete("-", "4")[0]), sorted(self.flags()))
        self.assertEqual(self.complete("top", "--display", "-display"), [["topo"]] * 2)

    def test_the_completion_knows_what_follows_each_flag(self):
        self.write("zz-file", "")
        self.write("zz-folder/file", "")
        expected = {"": ["zz-file", "zz-folder"], "FILE": ["zz-file", "zz-folder"],
                    "FOLDER": ["zz-folder"]}
        flags = {name: value for topic in ("debugging", "tests", "cluster", "output")
                 for name, value in self.flags(topic).items()}
        for (name, value), offered in zip(flags.items(), self.complete("zz", *flags)):
            self.assertEqual(sorted(set(offered)), expected.get(value, []), name)

    def test_version(self):
        self.assertRegex(self.job_output("--version"), r"^mpiexec \(RingMPI\) \d+\.\d+")


class OtherCommands(Launch):
    COMMANDS = sorted({path.name for path in BIN.iterdir()} - {"mpiexec", "mpirun"})

    def own_help(self, command):
        """Without the compiler's help, or examples."""
        text = self.command(BIN / command, "--help", env={"RINGMPI_FC": "true"}).stdout
        return text.partition("Examples:" if command == "mpibench" else "\n\n")[0]

    def flags(self, text):
        return set(re.findall(FLAG, text)) - {"-h", "--help"}

    def complete(self, line):
        command, word = line.split()[0], re.split("[ =:]", line)[-1]
        script = (f'. {BUILD}/share/bash-completion/completions/{command}\n'
                  f'read -r _ _ _ _ function _ < <(complete -p {command})\n'
                  f'COMP_LINE=$0 COMP_POINT=${{#0}}; $function {BIN}/{command} "$1" {command}\n'
                  'echo "${COMPREPLY[*]}"')
        return self.output_of("bash", "-c", script, line, word)

    def test_the_man_pages_have_the_flags_of_the_help_and_no_others(self):
        flags_by_page = {}
        for command in self.COMMANDS:
            page = re.split(r"\.SH (?:EXAMPLES|SEE ALSO)", manual_page(command))[0]
            flags_by_page.setdefault(page, set()).update(self.flags(self.own_help(command)))
        for page, flags in flags_by_page.items():
            self.assertTrue(flags)
            self.assertEqual(self.flags(page), flags, page.split()[1])

    def test_the_completions_offer_the_flags_of_the_help(self):
        for command in self.COMMANDS:
            flags = self.flags(self.own_help(command))
            if command == "mpibench":
                flags = {flag for flag in flags if flag.startswith("--")}
            self.assertEqual(self.flags(self.complete(f"{command} -")), flags, command)

    def test_the_completion_offers_values(self):
        self.assertEqual(self.complete("mpicc --abi=m"), "mpich\n")
        self.assertEqual(self.complete("mpicc -showme:lib"), "libdirs libs\n")
        job = self.start(MPIEXEC, "sh", "-c", "touch begun; exec sleep 100")
        self.wait_until((self.folder / "begun").exists)
        self.assertIn(str(job.pid), self.complete("mpips ").split())
