"""mpiexec --nodes."""

import socket

from .support import HERE, Launch


class Nodes(Launch):
    def nodes(self, *flags, **options):
        """The digit of each rank's node."""
        lines = self.lines(*flags, "sh", "-c", "echo $RINGMPI_RANK $PMI_HOSTNAME", **options)
        return "".join(line.split(" node")[1] for line in lines)

    def test_flags_say_where_ranks_go(self):
        for flags, expected in [("-n 7", "0001122"), ("", "012"), ("-n 2", "01"),
                                ("-n 7 --map-by slot", "0001122"), ("-n 4 --byslot", "0012"),
                                ("-n 7 --map-by node", "0120120"), ("-n 4 --bynode", "0120"),
                                ("-n 4 --map-by node --oversubscribe", "0120"),
                                ("-n 4 --map-by node --rank-by slot", "0012"),
                                ("-ppn 2", "001122"), ("-n 7 -ppn 2", "0011220"),
                                ("-n 3 -ppn 4", "000"), ("--map-by ppr:2:node", "001122"),
                                ("-ppn 2 --rank-by node", "012012")]:
            self.assertEqual(self.nodes("--nodes", 3, *flags.split()), expected, flags)
        self.assertEqual(self.nodes("-n", 4, env={"RINGMPI_NODES": "2"}), "0011")
        self.assertEqual(self.nodes("-n", 4, "-genv", "RINGMPI_NODES=2"), "0011")

    def test_the_library_and_the_variables_agree(self):
        program = self.compile_once(HERE / "nodes.c")
        self.assertEqual(self.lines("--nodes", 2, "--map-by", "node", "-n", 3, program, "place"),
                         ["0 node0 node0 node0, rank 0 0 0, size 2 2 2 2 2",
                          "1 node1 node1 node1, rank 0 0 0, size 1 1 1 1 1",
                          "2 node0 node0 node0, rank 1 1 1, size 2 2 2 2 2"])
        host = socket.gethostname()
        self.assertEqual(self.lines("-ppn", 1, "--map-by", "node", "-n", 2, program, "place")[1],
                         f"1 {host} {host} {host}, rank 1 1 1, size 2 2 0 2 2")

    def test_windows_share_memory_only_within_a_node(self):
        job = ("--nodes", 2, "-n", 4, self.compile_once(HERE / "nodes.c"), "windows")
        self.assertEqual(set(self.lines("-initial-errhandler", "mpi_errors_return", *job)),
                         {"allocated window: 2 visible", "shared window: 2 visible", "refused"})
        result = self.mpiexec(*job)
        self.assertNotEqual(result.returncode, 0)
        self.assertIn("is on node0 and rank 2 on node1, which share no memory", result.stderr)

    def test_the_map_names_the_nodes(self):
        result = self.mpiexec("--nodes", 2, "--do-not-launch", "true")
        self.assertIn("rank 1 (true) on node1 is not bound", result.stderr)

    def test_bad_counts(self):
        for count in ("0", "two", "1025"):
            self.assert_one_line(self.mpiexec("--nodes", count, "true"), 2, "such as 4")
        self.assert_one_line(self.mpiexec("--nodes", 600, "-ppn", 2, "true"), 2, "1200 ranks")

    def test_a_setting_counts_after_a_flag_that_has_read_the_settings(self):
        self.assertEqual(self.nodes("--keep-going", "-n", 2, "-genv", "RINGMPI_NODES=2"), "01")
