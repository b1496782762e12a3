"""Writes the macros through which a checked program tells of the buffers that it passes."""

from typing import Dict, List, Tuple

from .c import TEMPLATES
from .constants import Constant
from .output import fill
from .table import Procedure


def buffer_positions(procedure: Procedure) -> Tuple[int, ...]:
    """Of a procedure that is also told how long its buffers are."""
    names = [parameter.name for parameter in procedure.parameters]
    has_length = any(name == "size" or name.endswith(("type", "types")) for name in names)
    return tuple(position for position, parameter in enumerate(procedure.parameters)
                 if parameter.kind.name == "buffer" and has_length)


def shape_name(positions: Tuple[int, ...]) -> str:
    return "RINGMPI_BUFFERS_AT_" + "_".join(map(str, positions))


def shape_macro(positions: Tuple[int, ...]) -> str:
    """This second step lets one macro of the user's stand for several arguments."""
    names = [f"a{position}" for position in range(positions[-1] + 1)]
    passed = [f"RINGMPI_BUFFER({name})" if position in positions else name
              for position, name in enumerate(names)]
    return (f"#define {shape_name(positions)}(call, {', '.join(names)}, ...) "
            f"call({', '.join(passed)}, __VA_ARGS__)")


def checked_files(subjects: Dict[str, List[Procedure]], _constants: List[Constant],
                  _abi: str) -> Tuple[str, Dict[str, str]]:
    """The text of ringmpi_calls.h, which serves every ABI, and no other file."""
    calls = {procedure.c_name(large): buffer_positions(procedure)
             for procedures in subjects.values() for procedure in procedures
             for large in procedure.forms if buffer_positions(procedure)}
    lines = [shape_macro(positions) for positions in sorted(set(calls.values()))]
    lines += [f"#define {name}(...) {shape_name(positions)}({name}, __VA_ARGS__)"
              for name, positions in calls.items()]
    return fill(TEMPLATES / "checked/calls.h.in", MACROS="\n".join(lines)), {}
