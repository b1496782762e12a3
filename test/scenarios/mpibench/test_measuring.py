"""mpibench measures and checks. No test looks at how long anything took."""

import json
import re
from pathlib import Path

from ..support import BIN, BUILD, ROOT, Scenario

BRIEFLY = ("--trials", 3, "--time", 0, "--quiet")


class Measuring(Scenario):
    def measure(self, ranks, *words, **options):
        text = self.job_output("-n", ranks, BIN / "mpibench", *BRIEFLY, "--json", "-", *words,
                               **options)
        return json.loads(text)["results"]

    def test_every_benchmark_runs(self):
        listed = self.output_of(BIN / "mpibench", "--list").splitlines()
        names = {line.split()[0] for line in listed if line.startswith(" ")}
        results = self.measure(3, "all", "--ranks", 3, "--sizes", "0,20001", "--trials", 1)
        self.assertEqual({result["benchmark"] for result in results}, names)
        self.assertLessEqual({"latency", "ialltoallw", "exscan_init", "type_struct", "put"}, names)

    def test_sizes_and_rank_counts_are_swept(self):
        results = self.measure(5, "Allreduce,barrier", "--sizes", "1:16:4,1K", "--alloc-mem")
        cases = [(result["ranks"], result["bytes"]) for result in results]
        self.assertEqual(cases, [(ranks, size) for ranks in (2, 4, 5) for size in (0, 8, 16, 1024)])
        for result in results:
            times = [result[f"{name}_us"] for name in ("min", "q1", "median", "q3", "max")]
            self.assertEqual(times, sorted(times))

    def test_every_operation_runs_on_some_datatype(self):
        for datatype, operation, size in (
                ("char", "sum", 9), ("complex", "prod", 16), ("float", "min", 12),
                ("long", "max", 16), ("short", "minloc", 16), ("MPI_DOUBLE", "MaxLoc", 16),
                ("int", "band", 12), ("int", "bor", 12), ("long", "bxor", 16), ("char", "land", 9),
                ("short", "lor", 10), ("int", "lxor", 12), ("float", "user", 12)):
            results = self.measure(3, "allreduce,exscan,reduce_scatter_uneven", "--ranks", 3,
                                   "--sizes", "9,4K", "--type", datatype, "--op", operation)
            self.assertEqual({(each["datatype"], each["operation"]) for each in results},
                             {(datatype.lower().removeprefix("mpi_"), operation.lower())})
            self.assertEqual(results[0]["bytes"], size)

    def test_cold_buffers_serve_all_that_leave_their_data_alone(self):
        results = self.measure(2, "all", "--cold", "--sizes", 100, "--trials", 1)
        buffers = {result["benchmark"]: result.get("buffers") for result in results}
        self.assertEqual([buffers[name] for name in ("latency", "bcast_init", "put", "halo",
                                                     "barrier")],
                         ["cold", "cold", "cold", "warm", None])

    def test_overlap_is_measured_where_there_is_a_wait(self):
        results = self.measure(2, "allreduce,iallreduce,bcast_init", "--overlap", "--sizes", 8)
        self.assertEqual([0 <= result.get("overlap_percent", -1) <= 100 for result in results],
                         [False, True, True])

    def test_what_changes_times_is_recorded(self):
        forced = "gather=linear,bcast=linear Allreduce=Doubling"
        self.job_output("--check", "--trace", "trace.json", "-n", 2, BIN / "mpibench", *BRIEFLY,
                        "allreduce,scan", "--sizes", 8, "--alloc-mem", "--csv", "a.csv",
                        env={"RINGMPI_ALGORITHM": forced, "RINGMPI_EAGER_LIMIT": "1K"})
        results = json.loads(self.output_of(BIN / "mpibench", "a.csv", "--json", "-"))["results"]
        self.assertEqual([each.get("forced_algorithm") for each in results], ["doubling", None])
        self.assertLessEqual({"RINGMPI_CHECK=1", "RINGMPI_EAGER_LIMIT=1K", "alloc_mem=on",
                              "trace=on", f"RINGMPI_ALGORITHM={forced}"},
                             set(results[0]["settings"].split("; ")))
        self.assertNotRegex(results[0]["settings"], "RINGMPI_(JOB|RANK)")
        self.assertRegex(self.output_of(BIN / "mpibench", "a.csv"),
                         r"(?s)Settings: .*RINGMPI_CHECK=1.*forced to doubling")

    def test_the_table_and_progress_are_shown(self):
        result = self.mpiexec("-n", 2, BIN / "mpibench", "bcast", "latency", "--sizes", "4K",
                              "--time", 0)
        self.assertRegex(result.stdout, r"median us +spread.*\n +4 KiB +default +[\d.]+ +[\d.]+%")
        self.assertRegex(result.stderr, r"\[2/2, \d+ s\] bcast on 2 ranks")

    def test_sizes_beyond_the_memory_limit_are_skipped_aloud(self):
        result = self.mpiexec("-n", 2, BIN / "mpibench", *BRIEFLY, "alltoall", "--sizes", "1K,1G")
        self.assertIn("1 KiB", result.stdout)
        self.assertIn("skipping alltoall from 1 GiB up", result.stderr)

    def test_wrong_data_ends_the_run_and_keeps_earlier_results(self):
        sources = Path(self.output_of(BIN / "mpibench", "--source").strip()).glob("*.c")
        program = self.compile(ROOT / "test/scenarios/mpibench/careless.c", *sources)
        for name in ("latency", "bandwidth", "type_column", "scatter", "scan", "halo", "put"):
            result = self.mpiexec("-n", 2, program, *BRIEFLY, "--sizes", 64, "barrier", name,
                                  "--csv", f"{name}.csv")
            self.assertEqual(result.returncode, 1, name)
            self.assertRegex(result.stderr, f"{name} of 64 B on 2 ranks gave rank . wrong data")
        self.assertIn("barrier", (self.folder / "put.csv").read_text())

    def test_tuning_races_every_algorithm_and_the_library_takes_the_file(self):
        results = self.measure(3, "--tune", "tuned.txt", "--ranks", 3, "--sizes", "8,4K")
        raced = {result["algorithm"] for result in results if result["benchmark"] == "allreduce"}
        self.assertEqual(raced, {"default", "board", "board_split", "board_two_level", "doubling",
                                 "flat", "ring", "split", "tree"})
        self.assertRegex((self.folder / "tuned.txt").read_text(), r"\nallreduce +3 +0  \w+\n")
        self.measure(3, "allreduce", "--sizes", 8, env={"RINGMPI_TUNING_FILE": "tuned.txt"})

    def test_every_form_races_the_same_algorithms(self):
        results = self.measure(2, "--race", "bcast,ibcast,bcast_init", "--sizes", 8)
        raced = [[each["algorithm"] for each in results if each["benchmark"] == name]
                 for name in ("bcast", "ibcast", "bcast_init")]
        self.assertIn("board", raced[0])
        self.assertEqual(raced, [raced[0]] * 3)

    def test_mistakes_are_refused_once_and_before_any_work(self):
        mistakes = {
            "alreduce": "there is no benchmark 'alreduce'",
            "--size-s 8": "there is no option '--size-s'",
            "--sizes": "--sizes needs a value",
            "--sizes 8,,16": "--sizes: '' is not a whole number",
            "--sizes 2G": "from 0 to 1073741824",
            "--sizes 1K:8": "'8' is not a whole number from 1024",
            "--time nan": "not a number of milliseconds",
            "--ranks 4": "this takes 4 ranks, and the job has 2",
            "--ranks 1 latency": "none of these benchmarks can run",
            "--csv allreduce": "--csv needs the name of a file",
            "--html a.json b.json": "--html needs the name of a file",
            "--csv missing/a.csv": "cannot write missing/a.csv: No such file",
            "--csv - --json -": "two outputs cannot both go to -",
            "--svg a.svg": "--svg draws one benchmark",
            "--type quad": "there is no datatype 'quad'",
            "--op band --type float": "MPI does not define --op band on --type float",
            "--op max bcast": "--op is for reductions",
            "--type int latency": "--type is for collectives",
            "--overlap allreduce": "--overlap is for nonblocking",
            "--cold halo": "--cold is for benchmarks that have a size",
            "--compare": "need result files",
            "--fail-above ten a.json": "'ten' is not a percentage",
            "--label \x1b[2J": "one line of UTF-8",
        }
        for words, message in mistakes.items():
            result = self.mpiexec("-n", 2, BIN / "mpibench", *words.split())
            self.assertEqual((result.returncode, result.stdout), (2, ""), words)
            self.assertEqual(result.stderr.count(message), 1, result.stderr)
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_the_completion_knows_names_and_values(self):
        def complete(word, previous):
            script = (f". {BUILD}/share/bash-completion/completions/mpibench\n"
                      f'_ringmpi_mpibench {BIN}/mpibench "$0" "$1"; echo "${{COMPREPLY[*]}}"')
            return self.output_of("bash", "-c", script, word, previous).split()

        self.assertEqual(complete("iallr", "mpibench"), ["iallreduce"])
        for flag in ("--type", "--op"):
            choices = self.command(BIN / "mpibench", flag, "?").stderr.partition("Choose from")[2]
            self.assertEqual(complete("", flag), re.findall(r"\w+", choices))

    def test_a_label_stays_text_in_every_format(self):
        label = '=1+1, "<script>é</script>" & \\ \''
        self.measure(2, "barrier", "--label", label, "--csv", "a.csv", "--html", "a.html")
        self.assertIn(',"\'=1+1, ""<script>', (self.folder / "a.csv").read_text())
        self.assertNotIn("<script", (self.folder / "a.html").read_text())
        again = json.loads(self.output_of(BIN / "mpibench", "a.csv", "--json", "-"))
        self.assertEqual(again["results"][0]["label"], label)
