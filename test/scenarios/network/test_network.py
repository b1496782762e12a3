"""mpiexec --network. Times are virtual microseconds, so no test depends on speed."""

import json
from pathlib import Path

from ..launch.support import Launch

MODEL = "latency=1ms,bandwidth=100MB/s,overhead=20us"
L, G, OVERHEAD = 1000, 0.01, 20
SHORT, LONG = 8000, 1000000


def one_way(length):
    return 2 * OVERHEAD + (L if length <= 65536 else 3 * L) + length * G


class Network(Launch):
    def job(self, case, number, ranks, *flags, model=MODEL + ",compute=off"):
        program = self.compile_once(Path(__file__).with_name("timed.c"), "-pthread")
        return ("--network", model, "-n", ranks, *flags, program, case, number)

    def run_case(self, *words, **options):
        """What the case noted, and when each rank was done."""
        output = self.job_output(*self.job(*words, **options))
        ends = next(line for line in output.splitlines() if "|" in line).split("|")[1]
        notes = output.replace("|" + ends, "")
        return [int(word) for word in notes.split()], [float(word) for word in ends.split()]

    def duration(self, *words, **options):
        return max(self.run_case(*words, **options)[1])

    def assert_near(self, measured, expected):
        self.assertAlmostEqual(measured, expected, delta=0.02 * expected)


class ClosedForms(Network):
    def forced(self, choice, case, length):
        return self.duration(case, length, 8, "-x", f"RINGMPI_ALGORITHM={choice}")

    def test_ping_pong(self):
        for length in (0, 65536, 65537, LONG):
            self.assert_near(self.duration("ping_pong", length, 2), 2 * one_way(length))

    def test_broadcasts(self):
        for length in (SHORT, LONG):
            self.assert_near(self.forced("bcast=linear", "broadcast", length),
                             one_way(length) + 6 * length * G)
            self.assert_near(self.forced("bcast=binomial", "broadcast", length),
                             3 * one_way(length))
        self.assert_near(self.duration("broadcast", LONG, 8), 3 * one_way(LONG))

    def test_allreduces(self):
        for length in (SHORT, LONG):
            self.assert_near(self.forced("allreduce=ring", "allreduce", length),
                             14 * one_way(length / 8))
            self.assert_near(self.forced("allreduce=doubling", "allreduce", length),
                             3 * one_way(length))

    def test_presets_and_units(self):
        for model, length, expected in [("ethernet", 0, 25), ("InfiniBand", 0, 0.9),
                                        ("ethernet, latency = 2 us\r", 0, 10),
                                        ("latency=0,bandwidth=1Gbit/s", 50000, 400),
                                        ("latency=.5s,bandwidth=1KiB/s", 1024, 1.5e6)]:
            self.assert_near(self.duration("ping_pong", length, 2, model=model + ",compute=off"),
                             2 * expected)


class Links(Network):
    def test_ranks_of_a_node_share_its_link(self):
        self.assert_near(self.duration("halves", LONG, 4), one_way(LONG))
        ends = self.run_case("halves", LONG, 4, "--nodes", 2)[1]
        for end in ends:
            self.assert_near(end, one_way(2 * LONG))

    def test_what_enters_a_node_shares_its_link(self):
        self.assert_near(self.duration("funnel", LONG, 4), one_way(3 * LONG))

    def test_messages_within_a_node_are_cheap(self):
        self.assert_near(self.duration("halves", LONG, 4, "--nodes", 1), 100)

    def test_only_a_long_message_waits_for_its_receive(self):
        self.assert_near(self.run_case("late_receiver", SHORT, 2)[1][0], OVERHEAD)
        self.assert_near(self.run_case("late_receiver", LONG, 2)[1][0], 5000 + 2 * L + LONG * G)

    def test_nonblocking_calls_overlap_with_computing(self):
        self.assert_near(self.duration("overlap", 100000, 2), 5000 + 2 * OVERHEAD)
        self.assert_near(self.duration("overlap_barrier", 0, 8), 5000 + 6 * OVERHEAD)


class Order(Network):
    def test_choices_follow_virtual_arrival(self):
        for case in ("wildcard", "probe", "poll_probe", "wait_any", "test_any", "wait_any_late"):
            senders, ends = self.run_case(case, 1, 4)
            self.assertEqual(senders, [3, 2, 1], case)
            self.assert_near(ends[0], 5060 if case == "wait_any_late" else 300 + one_way(1))

    def test_a_master_balances_its_workers(self):
        self.assertEqual(self.run_case("farm", 47, 4)[0], [20, 15, 12])

    def test_runs_repeat_exactly_with_computing_off(self):
        for flags in ((), ("--nodes", 2)):
            runs = {self.job_output(*self.job("mixture", 6, 5, *flags)) for _ in range(3)}
            self.assertEqual(len(runs), 1, runs)


class Windows(Network):
    def test_an_operation_takes_a_round_trip_and_its_epoch_more(self):
        for case, latencies in [("put_locked", 4), ("get_locked", 4), ("put_fenced", 3),
                                ("put_posted", 4)]:
            self.assert_near(self.run_case(case, LONG, 2)[0][0], latencies * L + LONG * G)

    def test_a_lock_passes_in_virtual_order(self):
        last_release, *tickets = self.run_case("queue_for_lock", 0, 4)[0]
        self.assertEqual(tickets, [3, 2, 1, 0])
        self.assert_near(last_release, 100 + L + 3 * (2 * L + 5000) + 5000)


class Clocks(Network):
    def test_each_rank_has_a_core(self):
        """Of the CPU time that the ranks count, the clock may miss a little, and adds the rest."""
        duration = self.duration("compute", 160000, 8, model="infiniband")
        self.assertTrue(19000 < duration < 80000, duration)

    def test_cpu_speed_scales_computing(self):
        self.assertGreater(self.duration("compute", 2000, 1, model="cpu=0.01"), 190000)
        self.assertLess(self.duration("compute", 2000, 1, model="compute=off"), 1)

    def test_sleep_takes_no_time(self):
        self.assertLess(self.duration("doze", 200000, 2, model="infiniband"), 100000)

    def test_a_rank_may_watch_shared_memory_outside_mpi(self):
        self.assertEqual(self.mpiexec(*self.job("spin", 1, 2, "--nodes", 1, model=MODEL)).stderr,
                         "")

    def test_time_goes_on_without_a_rank_that_stays_away(self):
        result = self.mpiexec(*self.job("spin", 50000, 2, "--nodes", 1))
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertIn("--network goes on without rank 0", result.stderr)

    def test_threads_share_their_ranks_clock(self):
        self.assertGreaterEqual(self.duration("threads", 10, 2), 20 * L)


class Tools(Network):
    def test_the_summary_and_the_trace_are_in_virtual_time(self):
        result = self.mpiexec(*self.job("late_receiver", LONG, 2, "--summary", "--trace", "t.json",
                                        "--report", "r.html",
                                        model="latency=1s,bandwidth=1MB/s,compute=off"))
        self.assertIn("2 ranks ran for 6.00 s of virtual time", result.stderr)
        self.assertIn('"virtual":true', (self.folder / "r.html").read_text())
        events = json.loads((self.folder / "t.json").read_text())["traceEvents"]
        self.assertEqual([event["dur"] for event in events if event["name"] == "MPI_Send"], [4e6])

    def test_waiting_ends_when_the_partner_is_ready(self):
        result = self.mpiexec(*self.job("late_receiver", LONG, 2, "--summary"))
        self.assertRegex(result.stderr, r"17.0 ms +3.98 ms .* MPI_Send\n")

    def test_deadlocks_and_mistakes_are_reported(self):
        for words, phrase in [(("head_to_head", LONG, 2), "rank 0 -> rank 1 -> rank 0"),
                              (("head_to_head", 1, 2, "--check"), "rank 0 -> rank 1 -> rank 0"),
                              (("wrong_type", 0, 2, "--check"), "type signatures differ")]:
            self.assertIn(phrase, self.mpiexec(*self.job(*words)).stderr)

    def test_each_rank_is_a_node(self):
        self.assertEqual(self.lines("--network", "ethernet", "-n", 2, "printenv", "PMI_HOSTNAME"),
                         ["node0", "node1"])

    def test_bad_models_are_refused_with_an_example(self):
        for model, example in [("latency=1", "such as 50us"), ("latency=-1ms", "such as 50us"),
                               ("latency=1h", "such as 50us"), ("overhead=", "such as 50us"),
                               ("bandwidth=100Mb/s", "100MB/s or 1Gbit/s"),
                               ("bandwidth=0MB/s", "100MB/s or 1Gbit/s"), ("cpu=0", "such as 2"),
                               ("compute=maybe", "compute=off"), ("speed=1", "latency=1ms"),
                               ("myrinet", "ethernet, infiniband"), ("", "ethernet, infiniband"),
                               ("cpu=2,ethernet", "ethernet,compute=off")]:
            result = self.mpiexec("--network", model, "true")
            self.assertEqual(result.returncode, 2, model)
            self.assertIn(example, result.stderr)
        self.assert_one_line(self.mpiexec("true", env={"RINGMPI_NETWORK": "latency=1"}), 2, "50us")
        result = self.mpiexec("--network", "ethernet", "--shuffle", 1, "true")
        self.assertIn("Leave one of them out", result.stderr)
