"""Writes the interfaces of the mpi and mpi_f08 modules."""

import textwrap
from typing import Dict, List

from .fortran_forms import Form, is_callback, is_choice, outlives_call
from .table import Parameter

INTEGERS = {"int": "integer", "MPI_Aint": "integer(MPI_ADDRESS_KIND)",
            "MPI_Offset": "integer(MPI_OFFSET_KIND)", "MPI_Count": "integer(MPI_COUNT_KIND)"}
RESULTS = {"double": "real(kind=8)", **INTEGERS}
FIXED_TYPES = {"logical": "logical", "any_logical": "logical", "weight": "integer",
               "attribute": INTEGERS["MPI_Aint"], "state": INTEGERS["MPI_Aint"],
               "int_attribute": "integer", "int_state": "integer", "string": "character(len=*)",
               "strings": "character(len=*)", "string_lists": "character(len=*)"}
FIXED_SHAPES = {"range": "(3, *)", "weight": "(*)", "strings": "(*)", "string_lists": "(count, *)"}
LINE_WIDTH = 100


def fortran_type(form: Form, parameter: Parameter, c_pointer: bool) -> str:
    kind = parameter.kind
    if kind.handle or kind.name == "status":
        return f"type({kind.c_type})" if form.f08 else "integer"
    if kind.name == "address":
        return "type(c_ptr)" if c_pointer else INTEGERS["MPI_Aint"]
    return FIXED_TYPES.get(kind.name) or INTEGERS[form.integer_type(parameter)]


def shape(form: Form, parameter: Parameter) -> str:
    if parameter.kind.name == "status" and not form.f08:
        return "(MPI_STATUS_SIZE, *)" if parameter.is_array else "(MPI_STATUS_SIZE)"
    return FIXED_SHAPES.get(parameter.kind.name, "(*)" if parameter.is_array else "")


def intent(form: Form, parameter: Parameter) -> str:
    """INTENT(OUT) lets the compiler drop the old value, so it is only for what is always set."""
    if not parameter.is_output or form.procedure.name == "Cancel":
        return ", intent(in)"
    may_stay_unset = parameter.is_array or parameter.kind.name in (
        "status", "weight", "string", "attribute")
    if not form.f08 or (may_stay_unset and not parameter.is_input):
        return ""
    return ", intent(inout)" if parameter.is_input else ", intent(out)"


def declare_choice(form: Form, parameter: Parameter) -> List[str]:
    """TARGET tells gfortran that a later call, such as MPI_Wait, may touch the buffer."""
    name = parameter.name
    if outlives_call(parameter):
        attributes = ", target, asynchronous" if form.f08 else ", target"
        is_read = not parameter.is_output and name not in ("location", "base", "buffer")
    else:
        attributes, is_read = "", not parameter.is_output
    attributes += ", intent(in)" * is_read
    if form.takes_descriptors:
        return [f"type(*){attributes} :: {name}(..)"]
    return [f"!GCC$ ATTRIBUTES NO_ARG_CHECK :: {name}", f"!DIR$ IGNORE_TKR {name}",
            f"type(*){attributes} :: {name}(*)"]


def declare(form: Form, parameter: Parameter, c_pointer: bool) -> List[str]:
    name = parameter.name
    if is_choice(parameter) or (name == "buffer_addr" and not form.f08):
        return declare_choice(form, parameter)
    if is_callback(parameter):
        return [f"procedure({parameter.kind.name}) :: {name}" if form.f08 else f"external {name}"]
    return [f"{fortran_type(form, parameter, c_pointer)}{intent(form, parameter)} :: "
            f"{name}{shape(form, parameter)}"]


def declarations(form: Form, c_pointer: bool) -> List[str]:
    lines = [line for each in form.parameters for line in declare(form, each, c_pointer)]
    ierror = "integer, optional, intent(out) :: ierror" if form.f08 else "integer :: ierror"
    return lines + [ierror] * form.has_ierror


def body(form: Form, prefix: str, suffix: str = "") -> List[str]:
    name = prefix + form.specific_name + suffix
    unit = "function" if form.is_function else "subroutine"
    dummies = ", ".join([each.name for each in form.parameters] + ["ierror"] * form.has_ierror)
    binding = f' bind(c, name="{form.symbol(prefix)}")' if form.is_bind_c else ""
    heading = " &\n      ".join(textwrap.wrap(f"{unit} {name}({dummies}){binding}", LINE_WIDTH))
    lines = ["import", *declarations(form, c_pointer=form.f08 or bool(suffix))]
    if form.is_function:
        lines.append(f"{RESULTS[form.procedure.result]} :: {name}")
    return [f"  {heading}", *(f"    {line}" for line in lines), f"  end {unit}"]


def mpi_interfaces(forms: List[Form]) -> str:
    """Most are not generic, so that an array of any rank or an element may stand for an array."""
    lines = []
    for prefix in ("", "P"):
        for form in forms:
            if form.has_c_pointer_twin:
                lines += [f"interface {prefix}{form.c_name}", *body(form, prefix),
                          *body(form, prefix, "_cptr"), "end interface"]
            else:
                lines += ["interface", *body(form, prefix), "end interface"]
    return "\n".join(lines) + "\n"


def signature(form: Form) -> str:
    """Addresses, counts and offsets have one kind, so some large forms are no different."""
    text = "".join(declarations(form, c_pointer=True))
    return text.replace("MPI_ADDRESS_KIND", "MPI_COUNT_KIND")


def mpi_f08_interfaces(forms: List[Form]) -> str:
    generics: Dict[str, Dict[str, Form]] = {}
    for form in forms:
        generics.setdefault(form.generic_name, {}).setdefault(signature(form), form)
    lines = []
    for prefix in ("", "P"):
        for name, specifics in generics.items():
            lines += [f"interface {prefix}{name}",
                      *(line for form in specifics.values() for line in body(form, prefix)),
                      "end interface"]
    return "\n".join(lines) + "\n"
