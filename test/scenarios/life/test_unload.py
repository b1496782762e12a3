"""Programs that unload their libraries, and with them MPI."""

from ..support import BIN, BUILD
from .support import HERE, Life


class Unloading(Life):
    def setUp(self):
        super().setUp()
        self.output_of("cc", f"-I{BUILD}/include", HERE / "host.c", "-o", "host")

    def plugin(self, name):
        self.output_of(BIN / "mpicc", "-shared", "-fPIC", f"-DNAME={name}", HERE / "plugin.c",
                       "-o", f"{name}.so")
        return f"./{name}.so"

    def test_abort_is_reported_as_such(self):
        plugin = self.plugin("first")
        for steps in ["work"], ["work", "keep_stream"]:
            result = self.mpiexec("./host", plugin, *steps, "abort")
            self.assert_one_line(result, 6, "aborted the job with code 6")
            self.assertEqual(result.stdout, "last words")

    def test_a_trace_tells_libraries_at_one_address_apart(self):
        self.lines("--trace", "trace.json", "./host", self.plugin("first"), "work",
                   self.plugin("other"), "work", "stop")
        self.assertRegex((self.folder / "trace.json").read_text(), r"(?s)first\+0x.*other\+0x")
