"""Packages of Debian and conda-forge, unpacked into DOWNLOADS on first use."""

import getpass
import shutil
import subprocess
import sysconfig
from functools import cache

from ..support import downloaded, search_path

DOWNLOADS = downloaded("DOWNLOADS")


def call(*words, **options):
    return subprocess.run([str(word) for word in words], check=True, text=True,
                          stdout=subprocess.PIPE, **options).stdout


def once(name, work):
    """Does the work unless an earlier run has finished it."""
    record = DOWNLOADS / "finished" / name
    if not record.exists():
        print(f"Downloading {name}", flush=True)
        work()
        record.parent.mkdir(parents=True, exist_ok=True)
        record.touch()


@cache
def apt(folder, *settings):
    """The start of a command. With package lists and a cache of its own, apt needs no root."""
    for part in ("lists/partial", "archives/partial"):
        (folder / part).mkdir(parents=True, exist_ok=True)
    settings += (f"Dir::State::Lists={folder}/lists", f"Dir::Cache={folder}",
                 f"APT::Sandbox::User={getpass.getuser()}", "Debug::NoLocking=true")
    command = ["apt-get", "-qq", *(f"-o{setting}" for setting in settings)]
    call(*command, "update")
    return command


class Debian:
    """All of Debian's packages share one tree, which has what they need and this system lacks."""

    root = DOWNLOADS / "debian"
    bin = root / "usr/bin"
    lib = root / "usr/lib" / sysconfig.get_config_var("MULTIARCH")
    python = "/usr/bin/python3"

    def __init__(self, *packages):
        self.packages = packages

    def download(self):
        once(" ".join(self.packages), self.unpack)

    def unpack(self):
        folder = DOWNLOADS / "apt"
        call(*apt(folder), "install", "--download-only", "--reinstall", "--no-install-recommends",
             *self.packages)
        for package in folder.glob("archives/*.deb"):
            record = package.with_suffix(".unpacked")
            if not record.exists():
                call("dpkg", "--extract", package, self.root)
                record.touch()

    def environment(self):
        """Stands in for the links that the packages' scripts would make."""
        libraries = [self.lib, self.root / "usr/lib",
                     *(self.lib / name for name in ("openblas-serial", "blas", "lapack"))]
        return {"LD_LIBRARY_PATH": search_path(*libraries),
                "PYTHONPATH": self.root / "usr/lib/python3/dist-packages"}


class Conda:
    """An environment of packages from conda-forge."""

    def __init__(self, name, *packages):
        self.packages = packages
        self.root = DOWNLOADS / name
        self.bin = self.root / "bin"
        self.python = self.bin / "python"

    def download(self):
        once(" ".join([f"{self.root.name}:", *self.packages]), self.create)

    def create(self):
        shutil.rmtree(self.root, ignore_errors=True)
        # The downloads of rules.mk take the same lock, because all share micromamba's cache.
        call("flock", DOWNLOADS, "micromamba", "create", "-qy", "--no-pyc", "-p", self.root,
             "-c", "conda-forge", *self.packages)

    def environment(self):
        return {"CONDA_PREFIX": self.root}


def debian_source(package, release):
    """Returns the folder of the upstream source that this release of Debian has."""
    folder = DOWNLOADS / "sources" / release
    tree = folder / package

    def unpack():
        mirror = call(*apt(DOWNLOADS / "apt"), "indextargets", "--format", "$(REPO_URI)",
                      "Label: Debian").split()[0]
        tree.mkdir(parents=True, exist_ok=True)
        (folder / "sources.list").write_text(f"deb-src {mirror} {release} main\n")
        call(*apt(folder, f"Dir::Etc::SourceList={folder}/sources.list", "Dir::Etc::SourceParts=-"),
             "source", "--download-only", package, cwd=folder)
        call("tar", "-xf", *folder.glob(f"{package}_*.orig.tar.*z"), "--strip-components=1",
             cwd=tree)

    once(f"the source of {package} in {release}", unpack)
    return tree
