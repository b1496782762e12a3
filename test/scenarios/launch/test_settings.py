"""Ranks of one job whose settings differ."""

from functools import cached_property

from .support import HERE, Launch

TUNING = "ringmpi-tuning 1\nallreduce 2 0 tree\nbarrier 2 0 {}\n"
WORLD_WIDE = ["RINGMPI_CHECK=on", "RINGMPI_CORES=64", "RINGMPI_ALGORITHM=allreduce=tree"]
OWN = ["RINGMPI_EAGER_LIMIT=0", "RINGMPI_RING_BYTES=4K", "RINGMPI_POOL_BYTES=64K",
       "RINGMPI_BACKLOG_LIMIT=1M", "RINGMPI_SIMD=baseline", "RINGMPI_SHUFFLE=3"]


class Disagreement(Launch):
    @cached_property
    def program(self):
        return self.compile_once(HERE / "agreeing.c")

    def warnings(self, *words, ranks=3):
        result = self.mpiexec("--timeout", 60, *words, env={"RINGMPI_CORES": "1"})
        self.assertEqual((result.returncode, result.stdout), (0, "ok\n" * ranks), result.stderr)
        return result.stderr

    def test_a_script_changes_what_ranks_must_agree_on(self):
        self.write("tuning", TUNING.format("board"))
        for setting in WORLD_WIDE + ["RINGMPI_TUNING_FILE=tuning"]:
            warnings = self.warnings("-n", 2, self.program, ":", "env", setting, self.program)
            name, _, value = setting.partition("=")
            self.assertEqual(warnings.count(f"warning: {name} is "), 1, warnings)
            self.assertIn(f"'{value}' on rank 2", warnings)

    def test_a_flag_for_one_program_holds_for_all(self):
        for setting in WORLD_WIDE:
            self.assertEqual(self.warnings("-n", 2, self.program, ":", "-env", setting,
                                           self.program), "")
        show = ("printenv", "RINGMPI_CORES")
        result = self.mpiexec(*show, ":", "-x", "RINGMPI_CORES=5", *show, ":", "-x",
                              "RINGMPI_CORES=7", *show)
        self.assertEqual(result.stdout, "5\n" * 3)
        self.assert_one_line(result, 0, "RINGMPI_CORES=5 and another RINGMPI_CORES=7")

    def test_tuning_files_count_by_their_contents(self):
        words = ("-genv", "RINGMPI_TUNING_FILE=tuning", "-n", 2, self.program, ":", "-wdir",
                 "other", self.program)
        self.write("tuning", TUNING.format("board"))
        self.write("other/tuning", TUNING.format("board"))
        self.assertEqual(self.warnings(*words), "")
        self.write("other/tuning", TUNING.format("default"))
        self.assertIn("but another file 'tuning' on rank", self.warnings(*words))

    def test_the_other_settings_are_each_ranks_own(self):
        self.assertEqual(self.warnings("-n", 2, self.program, ":", "env", *OWN, self.program), "")

    def test_a_spawned_world_has_settings_of_its_own(self):
        self.assertEqual(self.warnings(self.program, "env", *WORLD_WIDE, *OWN, self.program), "")

    def test_one_rank_can_turn_deadlock_detection_off(self):
        result = self.mpiexec("--timeout", 1, "-n", 2, "env", "RINGMPI_DEADLOCK=off", self.program,
                              "deadlock")
        self.assertEqual(result.returncode, 124, result.stderr)
