"""What a student is told about each of the usual mistakes, and what not."""

from .support import Debugging

LOOP = "has left the loop while the others go on"
ADVICE = {
    "ring_receives_first": "let one\n  send first",
    "ring_of_long_sends": "Only short messages are buffered",
    "ring_of_synchronous_sends": "a receive that rank 1 has not posted.\n  If that receive comes",
    "ring_in_two_directions": "make each receive's source the rank that sends to it",
    "wait_before_send": "let one\n  send first",
    "own_rank_as_tag": "would match but for its tag",
    "receive_from_self": "Rank 0 receives from itself",
    "long_send_to_self": "Rank 0 sends to itself",
    "one_result_too_many": "Rank 0 expects more messages than were sent",
    "worker_sends_nothing": "Rank 1 went to MPI_Finalize without sending what rank 0 waits for",
    "workers_never_told_to_stop": "Rank 0 went to MPI_Finalize without sending",
    "long_message_never_received": "never received: rank 1 is in MPI_Finalize",
    "reduce_decides_the_loop": f"rank 0 {LOOP}",
    "uneven_loop_around_allreduce": f"rank 1 {LOOP}",
    "broadcast_meets_receive": "Rank 0 has made a collective call that rank 1 has not",
    "long_broadcast_meets_receive": "Rank 0 is in MPI_Bcast, which every member must call",
    "sends_meet_gather": "no collective takes a send",
    "reduce_only_at_the_root": "Rank 1 went to MPI_Finalize without this MPI_Reduce",
    "roots_differ": "Ranks 0 and 1 call MPI_Bcast with different roots",
    "barrier_between_receive_and_send": "cannot be received before it",
    "split_by_members_only": "Rank 0 went to MPI_Finalize without this MPI_Comm_split",
    "barriers_on_two_communicators": "call MPI_Barrier on different communicators",
    "send_on_another_communicator": "would match but for its communicator",
    "fence_only_at_the_origin": "Every member of a communicator must make the same",
}
UNDER_CHECK = {
    "reduce_decides_the_loop": f"rank 0 {LOOP}",
    "broadcast_meets_receive": "Rank 0 is in MPI_Bcast, which every member must call",
}


class Advice(Debugging):
    def assert_advice(self, table, *flags):
        program = self.program("homework.c")
        for act, job in [(act, self.start("-n", 3, *flags, program, act)) for act in table]:
            with self.subTest(act):
                report = job.communicate()[1]
                self.assertEqual(job.returncode, 1, report)
                self.assertIn(table[act], report)
                self.assertEqual(LOOP in report, LOOP in table[act], report)

    def test_usual_mistakes(self):
        self.assert_advice(ADVICE)

    def test_usual_mistakes_under_check(self):
        self.assert_advice(UNDER_CHECK, "--check")
