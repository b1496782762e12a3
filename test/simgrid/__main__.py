"""Runs the course's programs under --network and under SMPI on a like platform."""

import re
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from ..scenarios.support import BIN, EXAMPLES

TOLERANCE = 0.15
ROUNDS = 7  # of a case that computes, whose figure is the median
EAGER_LIMIT = 65536


@dataclass
class Network:
    name: str
    latency: float  # these two in microseconds
    overhead: float
    bandwidth: float  # in MB/s


@dataclass
class Case:
    command: str
    ranks: int
    computes: bool = False
    figure: str = r"elapsed ([\d.]+) us"  # the largest match counts
    remark: str = ""
    explanation: str = ""  # why the two models may differ by more than the tolerance


NETWORKS = [Network("slow", 50, 5, 118), Network("fast", 1, 0.2, 12000)]
CASES = [
    *(Case("pingpong", 2, figure=rf"(?m)^ *{size} +([\d.]+)", remark=f"{size} bytes")
      for size in (8, 32768, 2097152)),
    *(Case(f"broadcast {how}", 16) for how in ("loop 8192", "loop 1048576", "tree 1048576")),
    Case("broadcast tree 8192", 16, explanation="SMPI interleaves a rank's short messages"),
    Case("heat 512 100", 16),
    Case("heat 512 100", 64),
    Case("heat 1024 200", 16, computes=True),
    *(Case(f"overlap {way}", 4, computes=True) for way in ("wait", "overlap")),
    *(Case(f"balance {way}", 8, computes=True) for way in ("blocks", "master")),
]


def output_of(*words):
    result = subprocess.run([str(word) for word in words], text=True, capture_output=True,
                            stdin=subprocess.DEVNULL, timeout=300)
    if result.returncode != 0:
        sys.exit(f"{words}\n{result.stdout}{result.stderr}")
    return result.stdout


def built(folder, compiler, name):
    program = folder / f"{name}.{Path(compiler).name}"
    if not program.exists():
        output_of(compiler, "-O2", "-fPIC", next(EXAMPLES.rglob(f"{name}.c")),
                  Path(__file__).with_name("elapsed.c"), "-o", program)
    return program


def on_ringmpi(folder, network, case):
    name, *arguments = case.command.split()
    specification = (f"latency={network.latency}us,overhead={network.overhead}us,"
                     f"bandwidth={network.bandwidth}MB/s{'' if case.computes else ',compute=off'}")
    return output_of(BIN / "mpiexec", "-n", case.ranks, "--network", specification,
                     "-x", "RINGMPI_ALGORITHM=allreduce=doubling,reduce=binomial",
                     built(folder, BIN / "mpicc", name), *arguments)


def write_platform(path, network, nodes):
    """Each node has a full-duplex link to a switch, so a message crosses two."""
    path.write_text(f"""<?xml version='1.0'?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<platform version="4.1">
  <cluster id="cluster" prefix="node" suffix="" radical="0-{nodes - 1}" speed="1Gf"
           bw="{network.bandwidth}MBps" lat="{network.latency / 2}us" sharing_policy="SPLITDUPLEX"/>
</platform>
""")


def smpi_settings(network, case):
    """SMPI's defaults are fitted to TCP on one real cluster. These make it a plain network."""
    overhead = f"0:{network.overhead * 1e-6:.9f}:0"
    return {
        "network/crosstraffic": 0, "network/TCP-gamma": 0, "network/weight-S": 0,
        "smpi/bw-factor": "0:1",
        "smpi/lat-factor": f"0:1;{EAGER_LIMIT}:3",  # the handshake
        "smpi/async-small-thresh": EAGER_LIMIT, "smpi/send-is-detached-thresh": EAGER_LIMIT,
        "smpi/os": overhead, "smpi/ois": overhead, "smpi/or": overhead,
        "smpi/wtime": 0, "smpi/host-speed": "1Gf", "smpi/simulate-computation": int(case.computes),
        "smpi/allreduce": "rdb", "smpi/reduce": "binomial", "smpi/barrier": "ompi_bruck",
    }


def on_smpi(folder, network, case):
    name, *arguments = case.command.split()
    write_platform(folder / "platform.xml", network, case.ranks)
    settings = [f"--cfg={key}:{value}" for key, value in smpi_settings(network, case).items()]
    return output_of("smpirun", "-np", case.ranks, "-platform", folder / "platform.xml",
                     *settings, built(folder, "smpicc", name), *arguments)


def predictions(folder, network, case):
    """Ours and SMPI's, in microseconds. They take turns, so that both see the same machine."""
    rounds = [[max(map(float, re.findall(case.figure, run(folder, network, case))))
               for run in (on_ringmpi, on_smpi)] for _ in range(ROUNDS if case.computes else 1)]
    return [statistics.median(figures) for figures in zip(*rounds)]


def main():
    misses = 0
    print(f"{'network':8}{'ranks':>6}  {'program':34}{'RingMPI, us':>12}{'SMPI, us':>12}{'gap':>8}")
    with tempfile.TemporaryDirectory(prefix="ringmpi-simgrid-") as folder:
        for network in NETWORKS:
            for case in CASES:
                if not case.command.startswith(tuple(sys.argv[1:]) or ""):
                    continue
                ours, theirs = predictions(Path(folder), network, case)
                gap = ours / theirs - 1
                misses += abs(gap) > TOLERANCE and not case.explanation
                remark = "computing" if case.computes else case.remark
                title = f"{case.command}, {remark}" if remark else case.command
                print(f"{network.name:8}{case.ranks:6}  {title:34}{ours:12.1f}{theirs:12.1f}"
                      f"{gap:+8.1%}  {case.explanation}".rstrip(), flush=True)
    sys.exit(f"{misses} predictions are over {TOLERANCE:.0%} apart." if misses else 0)


if __name__ == "__main__":
    main()
