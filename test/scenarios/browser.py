"""Opens the pages that mpiexec writes."""

import json
import os
import re
import shutil

CHROMIUM = shutil.which("chromium")
OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync",
           "--disable-quic", "--no-first-run", "--no-proxy-server",
           "--host-resolver-rules=MAP * ~NOTFOUND"]


def data_of(page):
    return json.loads(re.search(r'(?s)"application/json">(.*?)</script>', page)[1])


def browser_command(folder):
    as_root = ["--no-sandbox"] if os.geteuid() == 0 else []
    return [CHROMIUM, "--headless", "--disable-gpu", *OFFLINE, *as_root,
            f"--user-data-dir={folder}/profile"]


def document_of(scenario, path):
    """The page's HTML after its scripts have run."""
    return scenario.output_of(*browser_command(scenario.folder), "--dump-dom", path.as_uri(),
                              encoding="utf-8")
