"""Writes mpi.h, and the part of it that the library itself includes."""

import itertools
from pathlib import Path
from typing import Dict, List

from .constants import HANDLE_KINDS, Constant
from .output import fill
from .table import Parameter, Procedure

HANDLE_SLOT_BITS = 10  # as in lib/object/handle.h


def declare(c_type: str, name: str) -> str:
    return c_type + name if c_type.endswith("*") else f"{c_type} {name}"


def c_parameter(parameter: Parameter, large: bool) -> str:
    kind, name = parameter.kind, parameter.name
    c_type = kind.large_type if large and kind.large_type else kind.c_type
    writable = parameter.is_output or "mutable" in parameter.modifiers
    if kind.name == "varargs":
        return "..."
    if kind.is_pointer:
        return declare(c_type.replace("const ", "") if writable else c_type, name)
    if kind.name == "range":
        return f"int {name}[][3]"
    # Arrays are declared as pointers, or gcc would warn about sentinels such as MPI_UNWEIGHTED.
    if parameter.is_array or parameter.is_output or kind.name == "status":
        return f"{'' if writable else 'const '}{c_type} *{name}"
    return f"{c_type} {name}"


def c_parameters(procedure: Procedure, large: bool) -> List[str]:
    return [c_parameter(parameter, large) for parameter in procedure.parameters]


def prototype(procedure: Procedure, large: bool, prefix: str = "") -> str:
    parameters = ", ".join(c_parameters(procedure, large)) or "void"
    return f"{procedure.result} {prefix}{procedure.c_name(large)}({parameters})"


def definition(constant: Constant) -> str:
    if constant.value == "extern":
        return f"extern {constant.c_type} const {constant.name};"
    if constant.symbol:
        return f"#define {constant.name} (({constant.c_type})(void *)&{constant.symbol})"
    if constant.c_type != "int":
        return f"#define {constant.name} (({constant.c_type}){constant.value})"
    value = f"({constant.value})" if constant.value.startswith("-") else constant.value
    return f"#define {constant.name} {value}"


def symbol_declarations(constants: List[Constant]) -> List[str]:
    """Where constants share a symbol, the first gives its type."""
    declarations: Dict[str, str] = {}
    for each in constants:
        if each.symbol:
            declarations.setdefault(each.symbol, f"RINGMPI_OBJECT {each.symbol};")
        elif each.c_type.endswith("function*") and each.value.isidentifier():
            declarations.setdefault(each.value, f"extern {each.c_type[:-1]} {each.value};")
    return list(declarations.values())


def definitions(include: Path, abi: str, constants: List[Constant]) -> str:
    lines = [*symbol_declarations(constants), *(definition(each) for each in constants)]
    return fill(include / "definitions.h.in",
                ABI_TYPES=(include / f"abi_{abi}.h.in").read_text(),
                CONSTANTS="\n".join(lines))


def public_header(include: Path, base: str, procedures: List[Procedure]) -> str:
    lines = [prototype(procedure, large, prefix) + ";"
             for prefix in ("", "P") for procedure in procedures for large in procedure.forms]
    return fill(include / "mpi.h.in", DEFINITIONS=base, PROTOTYPES="\n".join(lines))


def slot_multiplier(constants: List[Constant]) -> int:
    """A multiplier whose product's top bits give each predefined handle its own table slot."""
    values = {int(constant.value, 0) for constant in constants if constant.is_handle}
    shift = 32 - HANDLE_SLOT_BITS
    if max(values) < 1 << HANDLE_SLOT_BITS:
        return 1 << shift
    candidates = (attempt * 0x9E3779B1 % 2**32 for attempt in itertools.count(1))
    return next(multiplier for multiplier in candidates
                if len({value * multiplier % 2**32 >> shift for value in values}) == len(values))


def exported_objects(constants: List[Constant]) -> str:
    rows = dict.fromkeys(f"X({each.symbol}, {HANDLE_KINDS[each.c_type].upper()}, {each.value})"
                         for each in constants if each.symbol)
    return " \\\n    ".join(["#define EXPORTED_OBJECTS(X)", *rows])


def fact_lists(constants: List[Constant]) -> List[str]:
    """Where constants of a list share a value, the first stands for it."""
    lists: Dict[str, Dict[str, str]] = {}
    for constant in (each for each in constants if each.facts):
        name, row = constant.facts.split(maxsplit=1)
        lists.setdefault(name, {}).setdefault(constant.value, f"X({constant.name}, {row})")
    return [" \\\n    ".join([f"#define EACH_{name}(X)", *rows.values()])
            for name, rows in lists.items()]


def internal_header(base: str, constants: List[Constant]) -> str:
    return "\n".join(["/* Generated: mpi.h without its functions. */", "#pragma once", "", base,
                      f"#define HANDLE_SLOT_MULTIPLIER {slot_multiplier(constants):#x}U",
                      exported_objects(constants), *fact_lists(constants), ""])
