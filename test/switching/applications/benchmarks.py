"""HPC Challenge, NetPIPE and Intel's MPI Benchmarks."""

import re

from .program import Case


def hpc_challenge(program):
    def prepare(folder, ranks, env):
        """The package's example, with a smaller matrix and a grid that fits."""
        text = (program.packages.root / "usr/share/doc/hpcc/examples/_hpccinf.txt").read_text()
        for field, value in (("Ns", 256), ("Ps", ranks // 2)):
            text = re.sub(rf"^\d+(?= +{field}$)", str(value), text, flags=re.M)
        (folder / "hpccinf.txt").write_text(text)

    def check(job):
        report = job.text_of("hpccoutf.txt")
        summary = dict(re.findall(r"^(\w+)=(.*)$", report, re.M))
        return (summary.get("Success") == "1" and summary["CommWorldProcs"] == str(job.ranks)
                and summary["MPIRandomAccess_Errors"] == "0"
                and 0 <= float(summary["MPIFFT_maxErr"]) < 1e-12
                and report.count(" 0 tests completed and failed") == 2
                and not re.search(r"FAILED|with error [1-9]", report))

    yield Case([program.packages.bin / "hpcc"], check, prepare=prepare)


def netpipe(executable):
    def check(job):
        sizes = re.findall(r"(\d+) bytes +\d+ times --> +Integrity check passed", job.output)
        return len(sizes) == job.output.count("-->") > 0 and int(sizes[-1]) > 2**21

    def cases(program):
        command = [program.packages.bin / executable, "-i", "-u", 2**22, "-n", 5]
        for name, flags in (("plain", []), ("preposted", ["-a"]), ("synchronous", ["-S"])):
            yield Case(command + flags, check, name=name, ranks=(2,))
    return cases


def intel_benchmarks(program):
    """These builds compare no data, so they pass if every listed benchmark runs on all ranks."""
    def check(job):
        names = re.findall(r"^# (\w+)$", job.output.partition("List of Benchmarks")[2], re.M)
        return (names and all(f"# Benchmarking {name}" in job.output for name in names)
                and f"#processes = {job.ranks}" in job.output
                and "entering MPI_Finalize" in job.output)

    for name in ("MPI1", "NBC", "RMA"):
        command = [program.packages.bin / f"IMB-{name}", "-msglog", "2:18", "-iter", 10]
        yield Case(command, check, name=name)
