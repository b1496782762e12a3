"""Simulations. None verifies itself, so their figures are compared with a native run's."""

import re
import shutil
from array import array
from subprocess import DEVNULL

from .packages import call
from .program import INPUTS, Case, Speed


def numbers_in(lines):
    return [float(word) for line in lines for word in line.split()]


def lammps(program, cells=6):
    def check(job):
        atoms = 4 * cells**3
        return job.output.count(f"on {job.ranks} procs for 100 steps with {atoms} atoms") == 2

    def figures(job):
        return numbers_in(re.findall(r"^ +\d+0((?: +[-.\de]+){3}) *$", job.output, re.M))

    def speeds(job):
        times = re.findall(r"^Loop time of (\S+)", job.output, re.M)
        return [Speed(name, float(time), "s") for name, time in zip(("PPPM", "balanced"), times)]

    command = [program.packages.bin / "lmp", "-in", INPUTS / "melt.lammps", "-var", "cells", cells]
    yield Case(command, check, figures, 1e-8, speeds)


def gromacs(program):
    data = program.packages.root / "usr/share/gromacs/top"

    def prepare(folder, ranks, env):
        for words in (["genconf", "-f", data / "spc216.gro", "-nbox", 2, 2, 1, "-o", "conf.gro"],
                      ["grompp", "-f", INPUTS / "water.mdp", "-p", INPUTS / "water.top"]):
            call(program.packages.bin / "gmx", *words, "-nice", 0, cwd=folder, env=env,
                 stderr=DEVNULL)

    def check(job):
        return f"Using {job.ranks} MPI processes" in job.output and "Performance:" in job.output

    def figures(job):
        rows = re.findall(r"^(?: +-?\d\.\d+e[-+]\d+)+$", job.text_of("md.log"), re.M)
        return numbers_in(rows)

    # Balancing follows the clock, and would make runs differ.
    command = [program.packages.bin / "gmx_mpi_d", "mdrun", "-dlb", "no", "-notunepme", "-reprod"]
    for name, ranks, for_mesh in (("together", 2, 0), ("apart", 4, 1)):
        yield Case([*command, "-npme", for_mesh], check, figures, 2e-5, name=name, ranks=(ranks,),
                   prepare=prepare, environment={"GMXLIB": data})


def elk(program):
    def prepare(folder, ranks, env):
        shutil.copy(INPUTS / "elk.in", folder)
        shutil.copy(program.packages.root / "usr/share/elk-lapw/species/Al.in", folder)

    def check(job):
        return (re.search(rf"Number of MPI processes : +{job.ranks}$", job.output, re.M)
                and "Elk code stopped" in job.output)

    yield Case([program.packages.bin / "elk-lapw"], check,
               lambda job: numbers_in([job.text_of("TOTENERGY.OUT")]), 1e-10, prepare=prepare)


def cp2k(program):
    def check(job):
        return (re.search(rf"message passing processes +{job.ranks}$", job.output, re.M)
                and "SCF run converged" in job.output)

    def figures(job):
        energy = re.findall(r"ENERGY\| Total.* (\S+)$", job.output, re.M)
        density = job.text_of("water-ELECTRON_DENSITY-1_0.cube").splitlines()[2:]
        return numbers_in(energy + density)

    # This build needs a newer glibc than Debian 12's, so conda-forge's loader starts it.
    root = program.packages.root
    loader, = root.glob("*/sysroot/lib64/ld-linux-*")
    command = [loader, "--library-path", loader.parent, root / "bin/cp2k.psmp",
               "-i", INPUTS / "water.cp2k"]
    # MPICH spins, so its run on more ranks than cores would take minutes.
    yield Case(command, check, figures, 1e-4, ranks=(2,),
               environment={"CP2K_DATA_DIR": root / "share/cp2k/data"})


def mpgrafic(program):
    def check(job):
        return job.output.count("Statistics of ic4") == 7

    def figures(job):
        """Each rank writes its planes of the density field. A plane is a Fortran record."""
        return list(array("f", (job.folder / "ic_deltab").read_bytes()))

    answers = program.packages.root / "usr/share/doc/mpgrafic/examples/Input.stdin"
    yield Case([program.packages.bin / "mpgrafic", "--np=32"], check, figures, 1e-4,
               stdin=answers.read_text())
