"""Writes the C functions that Fortran programs call."""

from typing import Dict, List, Tuple

from .extensions import extension_names
from .fortran_arguments import c_handle, plan_passing
from .fortran_forms import Form
from .kinds import HAS_ERROR_HANDLER
from .output import c_function

CALLER = "__builtin_return_address(0)"


def c_call(form: Form, arguments: Dict[str, str]) -> str:
    """Fortran has no command line to pass, for which 0 serves as a count or a pointer."""
    named = [each for each in form.procedure.parameters if each.kind.name != "varargs"]
    return f"P{form.c_name}({', '.join(arguments.get(each.name, '0') for each in named)})"


def staged_call(form: Form, call: str) -> Tuple[str, str]:
    """The call of a procedure that may copy array sections, and the statement that ends them."""
    owner = next((each for each in form.parameters
                  if each.kind.handle in HAS_ERROR_HANDLER and each.is_input), None)
    subject = f"(intptr_t){c_handle(owner)}" if owner else "0"
    on_window = subject if owner and owner.kind.handle == "win" else "0"
    operation = "(intptr_t)request_handle" if form.find("request") else on_window
    return (f"staging.error ? ringmpi_staging_refuse(&staging, {subject}) : {call}",
            "if (unlikely(staging.copies))"
            f" ringmpi_staging_end(&staging, outcome == MPI_SUCCESS ? {operation} : 0);")


def definition(form: Form) -> Tuple[str, List[str]]:
    """The parameter list and the body."""
    passings = {each.name: plan_passing(form, each) for each in form.parameters}
    parameters = [f"{passing.c_type} *{name}" for name, passing in passings.items()]
    parameters += ["int *ierror"] * form.has_ierror
    parameters += [f"size_t {name}_length" for name in passings if passings[name].has_length]
    before = [line for passing in passings.values() for line in passing.before]
    after = [line for passing in passings.values() for line in passing.after]
    call = c_call(form, {name: passing.argument for name, passing in passings.items()})

    if any("&staging" in line for line in before):
        call, ending = staged_call(form, call)
        start = f'struct staging staging = {{.procedure = "{form.c_name}", .caller = {CALLER}}};'
        before, after = [start, *before], [*after, ending]
    if any("&scratch" in line for line in [*before, call]):
        before, after = ["SCRATCH(scratch);", *before], [*after, "scratch_free(&scratch);"]
    if "plain" not in form.procedure.flags:
        before.append(f"ringmpi_fortran_calls({CALLER});")
    if form.has_ierror:
        ending_lines = [f"int outcome = {call};", *after, "if (ierror) *ierror = outcome;"]
    else:
        ending_lines = [f"return {call};" if form.is_function else f"{call};"]
    return ", ".join(parameters) or "void", before + ending_lines


def mpich_f08_names(form: Form) -> List[str]:
    """MPICH has another prefix for profiling, and up to 4.0 had another suffix for large counts."""
    name = form.symbol("")
    names = [name]
    if form.large:
        names.append(name.replace("_c_f08", "_f08") + "large_")
    return [*names[1:], *(each.replace("mpi_", "pmpir_", 1) for each in names)]


def other_names(form: Form, abi: str) -> List[str]:
    names = [form.symbol("")]
    if form.has_c_pointer_twin:
        names += [f"{form.symbol(prefix)}cptr_" for prefix in ("", "P")]
    if abi == "mpich" and form.f08 and not form.is_bind_c:
        names += mpich_f08_names(form)
    suffix = form.symbol("")[len(form.c_name):]
    return names + [each.lower() + suffix
                    for each in extension_names(form.procedure, form.large, abi)]


def bindings_source(forms: List[Form], abi: str) -> str:
    """A form of mpi_f08 is often the same code as mpif.h's, and then only another name for it."""
    parts = ['/* Generated from the API table. */\n#include "lib/fortran/bindings.h"\n']
    written: Dict[str, str] = {}
    for form in forms:
        parameters, body = definition(form)
        name = form.symbol("P")
        original = written.setdefault(parameters + "".join(body), name)
        if original == name:
            result = form.procedure.result if form.is_function else "void"
            parts.append(c_function(f"EXPORT {result} {name}({parameters})", body))
        else:
            parts.append(f"ALIAS({name}, {original});")
        parts += [f"ALIAS({alias}, {original});" for alias in other_names(form, abi)]
    return "\n".join(parts) + "\n"
