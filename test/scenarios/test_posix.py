"""Outside shm/os, the core keeps to C11 and POSIX."""

import re
import subprocess
import unittest

from .support import ROOT

POSIX_HEADERS = """ctype dirent dlfcn errno fcntl float inttypes limits math poll pthread sched
    setjmp signal spawn stdalign stdarg stdatomic stdbool stddef stdint stdio stdlib string strings
    sys/mman sys/resource sys/socket sys/stat sys/types sys/uio sys/utsname sys/wait time
    unistd""".split()
OTHER_HEADERS = ["immintrin", "arm_neon", "unwind", "mpi"]
MACOS_HAS_TOO = {"getpagesize", "index", "strcasestr", "strsep", "MAP_ANONYMOUS", "MSG_DONTWAIT"}


def declared_names(feature):
    """The functions and macros of the POSIX headers."""
    source = "".join(f"#include <{header}.h>\n" for header in POSIX_HEADERS)
    text = subprocess.check_output(["cc", "-std=c11", feature, "-E", "-dD", "-xc", "-"],
                                   input=source, text=True)
    return {*re.findall(r"^#define (\w+)", text, re.M), *re.findall(r"(\w+) \(", text)}


def unportable_names(source, extensions):
    code = re.sub(r"/\*.*?\*/", "", source, flags=re.S)
    headers = set(re.findall(r"#include <(.+)\.h>", code)) - {*POSIX_HEADERS, *OTHER_HEADERS}
    paths = re.findall(r'"(/(?:proc|sys|dev/shm)\b.*?)"', code)
    names = re.findall(r"\b[a-z]\w*(?=\()|\b[A-Z]\w+", re.sub(r'".*?"', "", code))
    return sorted({*headers, *paths, *extensions.intersection(names)})


class Posix(unittest.TestCase):
    maxDiff = None

    def test_only_shm_os_goes_beyond_posix(self):
        extensions = declared_names("-D_GNU_SOURCE") - declared_names("-D_XOPEN_SOURCE=700")
        self.assertLessEqual({"memfd_create", "O_TMPFILE"}, extensions)
        found = [f"{path.relative_to(ROOT)}: {name}"
                 for layer in ("lib", "coll", "dtype", "shm")
                 for path in (ROOT / layer).rglob("*.[ch]") if path.parent != ROOT / "shm/os"
                 for name in unportable_names(path.read_text(), extensions - MACOS_HAS_TOO)]
        self.assertEqual(found, [])
