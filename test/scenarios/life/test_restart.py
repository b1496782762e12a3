"""The only rank of a job may be a script that starts one MPI program after another."""

from .support import Life


class Restarts(Life):
    def test_however_the_first_one_ended(self):
        for first in "hello", "skip-finalize", "fail signal 9":
            script = f"exec 3>&2 2>/dev/null; {self.actor} {first} >&2; {self.actor} hello 2>&3"
            self.assertEqual(self.lines("sh", "-c", script), ["0 of 1"])

    def test_a_killed_program_takes_only_its_children_along(self):
        family = self.program("family.c")
        script = f"{family} sk w; sleep 1; {self.actor} spawn 1 {self.actor} hello"
        self.assertCountEqual(self.job_output("sh", "-c", script).splitlines(),
                              ["0 of 2", "1 of 2"])
