"""How one argument passes from Fortran to the C binding. lib/fortran/arguments.h has the tools."""

import re
from typing import NamedTuple, Sequence

from .fortran_forms import ADDRESS_ONLY, KEEPS_BUFFER, Form, is_callback, is_choice, outlives_call
from .table import Parameter

SUCCEEDED = "outcome == MPI_SUCCESS"
# Here a buffer may hold a block for each rank, or be of no use at all.
COUNT_IS_NO_GUIDE = re.compile(r"gather|scatter|alltoall|^i?reduce(_init)?$", re.IGNORECASE)
KEEPS_LEADING_BLANKS = {"comm_name", "type_name", "win_name", "string", "filename"}
# The library calls Fortran's other callbacks itself.
TRAMPOLINES = {
    "query_fn": "query_trampoline",
    "free_fn": "free_trampoline",
    "cancel_fn": "cancel_trampoline",
    "read_conversion_fn": "is_null_conversion(read_conversion_fn) ? NULL : read_trampoline{c}",
    "write_conversion_fn": "is_null_conversion(write_conversion_fn) ? NULL : write_trampoline{c}",
    "dtype_file_extent_fn": "extent_trampoline",
}


class Passing(NamedTuple):
    c_type: str  # of what the Fortran argument points to
    argument: str
    before: Sequence[str] = ()
    after: Sequence[str] = ()
    has_length: bool = False  # compilers append the length of a string to the arguments


def answered(form: Form) -> str:
    """The condition under which a procedure's other outputs are set."""
    return SUCCEEDED + (" && flag_value" if form.find("flag") else "")


def at_root(form: Form, value: str, otherwise: str) -> str:
    """Other ranks may pass anything for an argument that matters only at the root."""
    return f"(is_root(*comm, *root) ? {value} : {otherwise})" if form.find("root") else value


def section_use(form: Form, parameter: Parameter) -> str:
    if KEEPS_BUFFER.search(form.procedure.name):
        return "KEPT"
    if parameter.is_output:
        return "WRITTEN_LATER" if form.find("request") else "WRITTEN"
    # One-sided and split collective calls have read their buffer when they return.
    is_later = outlives_call(parameter) and form.find("request") and not form.find("win")
    return "READ_LATER" if is_later else "READ"


def c_handle(parameter: Parameter) -> str:
    return f"HANDLE_FROM_FORTRAN({conversion_prefix(parameter)}, *{parameter.name})"


def conversion_prefix(parameter: Parameter) -> str:
    return "Type" if parameter.kind.handle == "datatype" else parameter.kind.handle.capitalize()


def pass_choice(form: Form, parameter: Parameter) -> Passing:
    name, procedure = parameter.name, form.procedure.name
    if not form.takes_descriptors:
        return Passing("void", f"buffer_from_fortran({name})")
    if ADDRESS_ONLY.search(procedure):
        return Passing("union descriptor", f"buffer_from_fortran({name}->base)")
    use = section_use(form, parameter)
    opening = f"open_descriptor(&staging, {name}, SECTION_{use}, {contents(form, parameter)})"
    return Passing("union descriptor", f"{name}_data", [f"void *{name}_data = {opening};"])


def contents(form: Form, buffer: Parameter) -> str:
    """The count and datatype that describe all that the call does with a buffer, if any do."""
    following = form.parameters[form.parameters.index(buffer) + 1:][:2]
    described = [each.kind.name for each in following if not each.is_array] == ["count", "datatype"]
    if not described or COUNT_IS_NO_GUIDE.search(form.procedure.name):
        return "0, 0"
    if "unchecked" in following[0].modifiers:
        return "0, 0"
    return f"*{following[0].name}, {c_handle(following[1])}"


def handle_count(form: Form, parameter: Parameter) -> str:
    if parameter.name not in ("sendtypes", "recvtypes"):
        return at_root(form, f"*{parameter.length}", "0")
    sends = parameter.name == "sendtypes"
    if "neighbor" in form.c_name.lower():
        return f"shape_of(*comm).{'outdegree' if sends else 'indegree'}"
    peers = "shape_of(*comm).peer_count"
    sendbuf = "sendbuf_data" if form.takes_descriptors else "buffer_from_fortran(sendbuf)"
    return f"({sendbuf} == MPI_IN_PLACE ? 0 : {peers})" if sends else peers


def pass_handle(form: Form, parameter: Parameter) -> Passing:
    name, c_type, prefix = parameter.name, parameter.kind.c_type, conversion_prefix(parameter)
    if parameter.is_array:
        count, kind = handle_count(form, parameter), parameter.kind.handle
        return Passing(
            "MPI_Fint", f"{name}_handles",
            [f"{c_type} *{name}_handles = {kind}s_from_fortran(&scratch, {name}, {count});"],
            [f"{kind}s_to_fortran({name}_handles, {name}, {count});"] * parameter.is_output)
    if not parameter.is_output:
        return Passing("MPI_Fint", c_handle(parameter))
    return Passing("MPI_Fint", f"&{name}_handle",
                   [f"{c_type} {name}_handle = {c_handle(parameter)};"],
                   [f"*{name} = HANDLE_TO_FORTRAN({prefix}, {name}_handle);"]
                   * (form.procedure.name != "Cancel"))


def pass_string(form: Form, parameter: Parameter) -> Passing:
    name = parameter.name
    if not parameter.is_output:
        convert = "name" if name in KEEPS_LEADING_BLANKS else "word"
        return Passing("char", f"{convert}_from_fortran(&scratch, {name}, {name}_length)",
                       has_length=True)
    limit = form.find(parameter.length or "")
    capacity = f"{name}_length" if limit else parameter.length or "MPI_MAX_LIBRARY_VERSION_STRING"
    wanted = answered(form) + (f" && {limit.name}_limit > 0" if limit and limit.is_output else "")
    return Passing("char", f"{name}_text",
                   [f"char *{name}_text = empty_string(&scratch, {capacity});"],
                   [f"if ({wanted}) string_to_fortran({name}_text, {name}, {name}_length);"], True)


def pass_string_limit(form: Form, parameter: Parameter, string: Parameter) -> Passing:
    name = parameter.name
    limit = f"(int)min64(*{name}, (int64_t){string.name}_length)"
    if not parameter.is_output:
        return Passing("int", limit)
    # Here C counts the closing null character.
    return Passing("int", f"&{name}_in_c",
                   [f"int {name}_limit = {limit};",
                    f"int {name}_in_c = {name}_limit + ({name}_limit > 0);"],
                   [f"if ({answered(form)}) *{name} = {name}_in_c - 1;"])


def pass_strings(form: Form, parameter: Parameter) -> Passing:
    name = parameter.name
    convert = ("argvs" if parameter.kind.name == "string_lists"
               else "argv" if name == "argv" else "words")
    count = "" if name == "argv" else ", *count"
    strings = f"{convert}_from_fortran(&scratch, {name}, {name}_length{count})"
    return Passing("char", at_root(form, strings, "NULL"), has_length=True)


def pass_attribute(form: Form, parameter: Parameter) -> Passing:
    name = parameter.name
    c_type = "int" if parameter.kind.name.startswith("int_") else "MPI_Aint"
    if parameter.is_output:
        return Passing(c_type, f"&{name}_value", [f"MPI_Aint {name}_value = 0;"],
                       [f"if ({answered(form)}) *{name} = ({c_type}){name}_value;"])
    callbacks = [each.name for each in form.parameters if each.name in TRAMPOLINES]
    if not callbacks:
        return Passing(c_type, f"(void *)(intptr_t)*{name}")
    owner = "request" if form.find("request") else "datarep"
    return Passing(c_type, "closure",
                   [f"void *closure = {owner}_closure({', '.join(callbacks)}, {name});"],
                   ["if (outcome != MPI_SUCCESS) free(closure);"])


def pass_callback(form: Form, parameter: Parameter) -> Passing:
    trampoline = TRAMPOLINES.get(parameter.name, f"({parameter.kind.c_type}){parameter.name}")
    return Passing("fortran_procedure", trampoline.format(c="_c" * form.large))


def pass_address(form: Form, parameter: Parameter) -> Passing:
    name = parameter.name
    if name != "buffer_addr":
        return Passing("void", name)
    # Only mpi_f08 gives the address of a detached buffer back.
    store = f"if ({SUCCEEDED}) *(void **){name} = buffer_to_fortran(detached);"
    return Passing("void", "&detached", ["void *detached = NULL;"],
                   [store if form.f08 else f"(void){name};"])


def pass_narrow_address(parameter: Parameter) -> Passing:
    name = parameter.name
    if parameter.is_array:
        return Passing("int", f"addresses_from_fortran(&scratch, {name}, *{parameter.length})")
    if not parameter.is_output:
        return Passing("int", f"*{name}")
    narrow = "address_to_fortran" if name == "address" else "size_to_fortran"
    return Passing("int", f"&{name}_wide", [f"MPI_Aint {name}_wide = 0;"],
                   [f"if ({SUCCEEDED}) *{name} = {narrow}({name}_wide);"])


def pass_index(parameter: Parameter) -> Passing:
    name = parameter.name
    if parameter.is_array:
        return Passing("int", name, after=[f"count_from_one({name}, outcount_value);"])
    return pass_maybe_undefined(name, f"count_from_one({name}, 1);")


def pass_maybe_undefined(name: str, *after: str) -> Passing:
    return Passing("int", f"&{name}_value", [f"int {name}_value = MPI_UNDEFINED;"],
                   [f"*{name} = {name}_value;", *after])


def pass_number(form: Form, parameter: Parameter) -> Passing:
    name, kind = parameter.name, parameter.kind.name
    string = next((each for each in form.parameters
                   if each.kind.name == "string" and each.length == name), None)
    if string:
        return pass_string_limit(form, parameter, string)
    if form.narrows(parameter):
        return pass_narrow_address(parameter)
    if kind == "index":
        return pass_index(parameter)
    if name == "outcount" and form.find("array_of_indices"):
        return pass_maybe_undefined(name)
    if kind == "logical" and parameter.is_output and not parameter.is_array:
        return Passing("int", f"&{name}_value", [f"int {name}_value = 0;"],
                       [f"*{name} = {name}_value != 0;"])
    if name == "array_of_errcodes":
        return Passing("int", f"errcodes_from_fortran({name})")
    if name.endswith("keyval") and not parameter.is_output:
        return Passing("int", f"keyval_from_fortran(*{name})")
    by_reference = parameter.is_output or parameter.is_array
    return Passing(form.integer_type(parameter), name if by_reference else f"*{name}")


def plan_passing(form: Form, parameter: Parameter) -> Passing:
    name, kind = parameter.name, parameter.kind.name
    if is_choice(parameter):
        return pass_choice(form, parameter)
    if is_callback(parameter):
        return pass_callback(form, parameter)
    if parameter.kind.handle:
        return pass_handle(form, parameter)
    if kind == "string":
        return pass_string(form, parameter)
    if kind in ("strings", "string_lists"):
        return pass_strings(form, parameter)
    if kind.endswith(("attribute", "state")):
        return pass_attribute(form, parameter)
    if kind == "address":
        return pass_address(form, parameter)
    if kind == "status":
        return Passing("MPI_Status", f"status_from_fortran({name})")
    if kind == "weight":
        return Passing("int", f"weights_from_fortran({name})")
    if kind in ("range", "any_logical"):
        return Passing("void", name)
    return pass_number(form, parameter)
