"""Includes and calls point one way between folders, and hardly less so between modules.

A module is a C file with its header. What one uses is read from its includes and from the symbols
that its object file lacks, so a declaration of its own hides nothing.
"""

import collections
import functools
import re
import subprocess
import unittest
from pathlib import PurePath

from .support import BUILD, ROOT

CORE = ("lib", "coll", "dtype", "shm")
LARGEST_CYCLE = 3


def floors():
    """The folders of the picture in the architecture page, from the top down."""
    page = (ROOT / "docs/architecture.md").read_text()
    picture = re.search(r"## The floors\n.*?```text\n(.*?)```", page, re.S)[1]
    return re.findall(rf"(?<!\S)((?:{'|'.join(CORE)})(?:/\w+)*)/(?!\S)", picture)


def module_of(path):
    return str(PurePath(path).with_suffix(""))


def folder_of(module):
    return str(PurePath(module).parent)


def sources(pattern):
    return [path.relative_to(ROOT) for top in (*CORE, "tools")
            for path in (ROOT / top).rglob(pattern)]


def includes():
    for path in sources("*.[ch]"):
        for header in re.findall(r'#include "(.+)"', (ROOT / path).read_text()):
            if (ROOT / header).exists():
                yield module_of(path), module_of(header)


def references():
    """Pairs of core modules of which the first needs a symbol that the second defines."""
    objects = {}
    for path in sources("*.c"):
        built = BUILD / "obj" / ("standard" if path.parts[0] == "lib" else "") / path
        if path.parts[0] in CORE and built.with_suffix(".o").exists():
            objects[str(built.with_suffix(".o"))] = module_of(path)
    listing = subprocess.check_output(["nm", "-A", "-g", "-P", *objects], text=True)
    symbols = [(objects[file], name, kind)
               for file, name, kind in re.findall(r"^(.+): (\S+) (\w)", listing, re.M)]
    homes = {name: module for module, name, kind in symbols if kind != "U"}
    return [(module, homes[name]) for module, name, kind in symbols
            if kind == "U" and name in homes]


@functools.cache
def uses():
    return {*includes(), *references()}


def cycles(pairs):
    """The largest sets of more than one node in which each leads to every other."""
    successors = collections.defaultdict(set)
    for user, used in pairs:
        successors[user].add(used)
    reach = {}
    for start in list(successors):
        reach[start], frontier = {start}, [start]
        while frontier:
            found = successors[frontier.pop()] - reach[start]
            reach[start] |= found
            frontier += found
    groups = {tuple(sorted(other for other in reached if node in reach.get(other, ())))
              for node, reached in reach.items()}
    return sorted(group for group in groups if len(group) > 1)


class Floors(unittest.TestCase):
    maxDiff = None

    def test_cycles_are_found(self):
        pairs = ["ab", "bc", "ca", "cd", "de", "ed", "ff", "fa"]
        self.assertEqual(cycles(pairs), [("a", "b", "c"), ("d", "e")])

    def test_symbols_count_as_uses(self):
        self.assertIn(("lib/session/session", "lib/errors/errhandler"), references())

    def test_the_picture_shows_each_folder_once(self):
        folders = {str(path.parent) for path in sources("*.[ch]") if path.parts[0] in CORE}
        self.assertCountEqual(floors(), folders)

    def test_no_floor_uses_a_higher_one(self):
        depth = {folder: index for index, folder in enumerate(floors())}
        upward = [f"{user} uses {used}" for user, used in sorted(uses())
                  if depth.get(folder_of(user), -1) > depth.get(folder_of(used), -1)]
        self.assertEqual(upward, [])

    def test_tools_use_only_shm(self):
        used = {used.split("/")[0] for user, used in uses() if user.startswith("tools/")}
        self.assertEqual(used, {"tools", "shm"})

    def test_no_cycle_joins_folders(self):
        self.assertEqual(cycles((folder_of(user), folder_of(used)) for user, used in uses()), [])

    def test_no_cycle_joins_many_modules(self):
        self.assertEqual([cycle for cycle in cycles(uses()) if len(cycle) > LARGEST_CYCLE], [])

    def test_only_the_life_cycle_runs_at_load_time(self):
        hook = re.compile(r"__attribute__\(\((con|de)structor")
        with_hooks = [str(path) for path in sources("*.[ch]")
                      if path.parts[0] in CORE and hook.search((ROOT / path).read_text())]
        self.assertEqual(with_hooks, ["lib/lifecycle/lifecycle.c"])
