"""Tells the procedures whose bindings are not worth optimizing, and so compile in half the time.

They set something up or enter the kernel, and the work behind them dwarfs their binding."""

import re

from .table import Procedure

RARE_SUBJECTS = {"abi", "dynamic", "errors", "info", "intercomm", "io", "session", "tool", "window"}
RARE_NAMES = re.compile(r"_init(_c)?$|_create|keyval|_name$|_info$|_buffer$|^Buffer_|_external"
                        r"|^Type_(get_contents|get_envelope|h?indexed|h?vector|struct|contiguous)"
                        r"|^(Comm|Type)_(i?dup|split|compare|commit)|^Graph|^Cart_(sub|map)"
                        r"|^Group_(?!rank|size|translate)")


def is_rare(procedure: Procedure) -> bool:
    return procedure.subject in RARE_SUBJECTS or bool(RARE_NAMES.search(procedure.name))
