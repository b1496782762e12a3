"""HPC Challenge, NetPIPE and Intel's MPI Benchmarks."""

import math
import re

from .builds import CORES
from .program import Case, Speed


# HPC Challenge's tests that communicate, by their names in its summary.
HPCC_SPEEDS = (
    ("ping-pong latency", "AvgPingPongLatency_usec", "µs"),
    ("ping-pong bandwidth", "AvgPingPongBandwidth_GBytes", "GB/s"),
    ("random ring latency", "RandomlyOrderedRingLatency_usec", "µs"),
    ("random ring bandwidth", "RandomlyOrderedRingBandwidth_GBytes", "GB/s"),
    ("PTRANS", "PTRANS_GBs", "GB/s"),
    ("RandomAccess", "MPIRandomAccess_GUPs", "GUP/s"),
    ("FFT", "MPIFFT_Gflops", "Gflop/s"),
    ("HPL", "HPL_time", "s"),
)


def hpcc_summary(job):
    return dict(re.findall(r"^(\w+)=(.*)$", job.text_of("hpccoutf.txt"), re.M))


def hpc_challenge(program, order_for=lambda ranks: 256, may_lose_updates=False):
    def prepare(folder, ranks, env):
        """The package's example, with another matrix and a grid that fits."""
        text = (program.packages.root / "usr/share/doc/hpcc/examples/_hpccinf.txt").read_text()
        rows = max(n for n in range(1, math.isqrt(ranks) + 1) if ranks % n == 0)
        for field, value in (("Ns", order_for(ranks)), ("Ps", rows), ("Qs", ranks // rows)):
            text = re.sub(rf"^\d+(?= +{field}$)", str(value), text, flags=re.M)
        (folder / "hpccinf.txt").write_text(text)

    def check(job):
        report, summary = job.text_of("hpccoutf.txt"), hpcc_summary(job)
        return (summary.get("Success") == "1" and summary["CommWorldProcs"] == str(job.ranks)
                and (may_lose_updates or summary["MPIRandomAccess_Errors"] == "0")
                and 0 <= float(summary["MPIFFT_maxErr"]) < 1e-12
                and report.count(" 0 tests completed and failed") == 2
                and not re.search(r"FAILED|with error [1-9]", report))

    def speeds(job):
        summary = hpcc_summary(job)
        return [Speed(name, float(summary[key]), unit) for name, key, unit in HPCC_SPEEDS]

    yield Case([program.packages.bin / "hpcc"], check, speeds=speeds, prepare=prepare)


def timed_hpc_challenge(program):
    """The matrix also sizes RandomAccess, which is 30 times as slow in an MPI that yields.
    With four ranks to a core it loses updates, of which it allows itself 1%."""
    return hpc_challenge(program, lambda ranks: 2000 if ranks <= CORES else 1000,
                         may_lose_updates=True)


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
