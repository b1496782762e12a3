"""mpiexec --trace."""

import json

from .support import HERE, Debugging, place

FIRST_PID = 10000


class Trace(Debugging):
    def record(self, source, ranks, *acts, status=0):
        result = self.mpiexec("--trace", "run.json", "-n", ranks, self.program(source), *acts)
        self.assert_says(result, status)
        trace = json.loads((self.folder / "run.json").read_text(encoding="utf-8"))
        self.events, self.summary = trace["traceEvents"], trace["otherData"]
        return result

    def find(self, **wanted):
        return [event for event in self.events if wanted.items() <= event.items()]

    def call_around(self, event):
        """The name of the one slice that a viewer attaches the end of an arrow to."""
        (name,) = [call["name"] for call in self.find(ph="X", pid=event["pid"], tid=event["tid"])
                   if call["ts"] <= event["ts"] <= call["ts"] + call["dur"]]
        return name

    def arrows(self):
        ends = {event["id"]: event for event in self.find(ph="f")}
        return [(start, ends[start["id"]]) for start in self.find(ph="s")]

    def test_tracks_calls_and_arrows(self):
        self.record("recorded.c", 3, "messages")
        self.assertEqual((self.summary["format"], self.summary["version"]), ("ringmpi-trace", 1))
        self.assertEqual([event["args"]["name"] for event in self.find(name="process_name")],
                         ["rank 0", "rank 1", "rank 2"])
        self.assertEqual([call["name"] for call in self.find(ph="X", pid=FIRST_PID + 2)],
                         ["MPI_Init_thread", "MPI_Comm_rank", "MPI_Comm_size", "MPI_Sendrecv",
                          "MPI_Barrier", "MPI_Finalize"])
        self.assertEqual(self.find(name="MPI_Barrier")[0]["args"]["place"],
                         place(HERE / "recorded.c", "MPI_Barrier"))
        self.assertCountEqual([(start["pid"] - FIRST_PID, end["pid"] - FIRST_PID,
                                start["args"]["bytes"]) for start, end in self.arrows()],
                              [(0, 1, 40), (1, 2, 80), (2, 0, 120)])
        for start, end in self.arrows():
            self.assertLess(start["ts"], end["ts"])
            self.assertEqual({self.call_around(start), self.call_around(end)}, {"MPI_Sendrecv"})
            for event, name in (start, "sent"), (end, "received"):
                anchor = self.events[self.events.index(event) - 1]
                self.assertEqual([anchor[key] for key in ("name", "tid", "ts", "args")],
                                 [name, event["tid"], event["ts"], start["args"]])

    def test_polls_in_vain_share_slices_and_count_as_waiting(self):
        self.record("recorded.c", 1, "polls")
        polls = [call["args"] for call in self.find(name="MPI_Iprobe")]
        self.assertEqual(sum(poll.get("repeats", 1) for poll in polls), 1000)
        self.assertGreater(sum(poll["waiting_us"] for poll in polls), 0)

    def test_names_stay_text(self):
        self.record("recorded.c", 4, "communicators")
        self.assertEqual(self.find(name="communicators")[0]["args"]["names"],
                         ["MPI_COMM_WORLD", '</script><!--<img src=x>"\\\n\ufffdé', "copy"])

    def test_threads_and_spawned_worlds_get_tracks(self):
        self.record("recorded.c", 1, "threads", "spawning")
        names = {event["tid"]: event["args"]["name"] for event in self.find(name="thread_name")}
        self.assertCountEqual([(names[start["tid"]], names[end["tid"]])
                               for start, end in self.arrows()],
                              [("rank 0 thread 1", "rank 0"), ("world 1 rank 0", "rank 0")])

    def test_deadlock_and_crash(self):
        self.record("waits.c", 2, "probe", status=1)
        self.assertIn("deadlock", self.summary["failure"])
        self.assertEqual([call["args"]["unfinished"] for call in self.find(name="MPI_Probe")],
                         [True, True])
        self.record("waits.c", 2, "crash", status=139)
        self.assertIn("rank 1", self.summary["failure"])
        self.assertEqual(len(self.find(name="MPI_Barrier")), 2)

    def test_dropping_is_stated(self):
        result = self.record("recorded.c", 50, "many_calls")
        self.assertIn(f"{self.summary['dropped_calls']} calls", result.stderr)
        self.assertEqual(len(self.find(ph="X")) + self.summary["dropped_calls"], 20000 + 50 * 4)
        self.assertEqual(len(self.arrows()) + self.summary["dropped_messages"], 10000)
        self.assertEqual(len(self.find(name="MPI_Finalize")), 50)
        self.assertEqual(len(self.find(name="later calls were dropped")), 2)

    def test_files_that_cannot_be_written(self):
        for flags, cause in ((["--trace", "none/t.json"], "No such file"),
                             (["--report", "."], "Is a directory"),
                             (["--trace", "same", "--report", "same"], "both name")):
            self.assert_says(self.mpiexec(*flags, "touch", "ran"), 1, cause)
        self.assertEqual(list(self.folder.iterdir()), [])
        self.assert_says(self.mpiexec("--trace", "/dev/full", "true"), 1, "No space left")

    def test_job_that_does_not_start_keeps_the_old_file(self):
        (self.folder / "run.json").write_text("old")
        self.assert_says(self.mpiexec("--trace", "run.json", "./missing"), 127)
        self.assertEqual((self.folder / "run.json").read_text(), "old")
