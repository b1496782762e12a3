"""Writes each subject's MPI_ and PMPI_ functions, and the prototypes of what they call."""

from typing import Dict, List, Optional

from .c_arguments import Passing, pass_as_is, plan_passing
from .c_header import c_parameters, prototype
from .extensions import extension_names
from .kinds import COMM_REQUIREMENTS, HAS_ERROR_HANDLER
from .output import c_function
from .table import Parameter, Procedure


def implementation_name(procedure: Procedure) -> str:
    return f"impl_{(procedure.same_as or procedure).name.lower()}"


def named_parameters(procedure: Procedure) -> List[Parameter]:
    return [parameter for parameter in procedure.parameters if parameter.kind.name != "varargs"]


def passed_like(own: Parameter, other: Parameter) -> Parameter:
    """Keeps its C type, but is widened and checked as the other's implementation expects."""
    return own._replace(kind=own.kind._replace(large_type=other.kind.large_type,
                                               check=other.kind.check))


def plan(procedure: Procedure, large: bool) -> List[Passing]:
    parameters = named_parameters(procedure)
    if "plain" in procedure.flags:
        return [pass_as_is(parameter, large) for parameter in parameters]
    if procedure.same_as:
        parameters = list(map(passed_like, parameters, procedure.same_as.parameters))
    scalars = {each.name for each in parameters if not each.is_output and not each.is_array}
    return [plan_passing(parameter, large, scalars) for parameter in parameters]


def implementation_prototype(procedure: Procedure) -> str:
    parameters = ", ".join(passing.declaration for passing in plan(procedure, False)
                           if passing.argument) or "void"
    return f"{procedure.result} {implementation_name(procedure)}({parameters})"


def implementation_from_values(procedure: Procedure) -> str:
    outputs = [parameter.name for parameter in procedure.parameters if parameter.is_output]
    body = [f"*{output} = {value};" for output, value in zip(outputs, procedure.values)]
    return c_function(f"static inline {implementation_prototype(procedure)}",
                      [*body, "return MPI_SUCCESS;"])


def implementation_header(procedures: List[Procedure]) -> str:
    lines = ["/* Generated: the functions behind this subject's bindings. */", "#pragma once", "",
             '#include "lib/object/impl.h"', ""]
    lines += [implementation_prototype(each) + ";" for each in procedures
              if not (each.same_as or each.shared_function or each.values)]
    return "\n".join(lines) + "\n"


def buffer_checks(procedure: Procedure) -> List[str]:
    """One check for each buffer that is followed by its count and datatype."""
    parameters = procedure.parameters
    return [f'check_buffer({data.name}, {count.name}, {datatype.name}_object, "{data.name}")'
            for data, count, datatype in zip(parameters, parameters[1:], parameters[2:])
            if (data.kind.name, count.kind.name, datatype.kind.name) == (
                "buffer", "count", "datatype")
            and not count.is_array and "unchecked" not in data.modifiers | datatype.modifiers]


def null_datatype_allowances(procedure: Procedure) -> Dict[str, str]:
    """Programs written for MPICH pass MPI_DATATYPE_NULL with a count of 0."""
    parameters = procedure.parameters
    if any(each.kind.name == "op" for each in parameters):
        return {}
    return {datatype.name: f"if (unlikely(!{datatype.name}_object)) "
            f"{datatype.name}_object = stand_in_datatype({datatype.name}, {count.name});"
            for count, datatype in zip(parameters, parameters[1:])
            if (count.kind.name, datatype.kind.name) == ("count", "datatype")
            and not (count.is_array or count.is_output or datatype.is_array or datatype.is_output)}


def subject_of(procedure: Procedure) -> Optional[Parameter]:
    """Errors go to the handler of the first argument that has one."""
    return next((each for each in procedure.parameters
                 if each.kind.handle in HAS_ERROR_HANDLER and each.is_input), None)


def blame_given_handler(procedure: Procedure) -> List[str]:
    """A constructor's errors, even in its arguments, go to the handler that it is passed."""
    made = [each.kind.handle for each in procedure.parameters
            if each.kind.handle in HAS_ERROR_HANDLER and not each.is_input]
    return [f"errhandler_blame(OBJECT_{kind.upper()}, {each.name}_object)"
            for kind in made for each in procedure.parameters
            if each.kind.handle == "errhandler" and each.is_input]


def requirements(procedure: Procedure) -> List[str]:
    """Like the implementation's own failures, these leave null handles in the outputs."""
    return [f"if (!(failure = {check.format(f'{parameter.name}_object')}))"
            for parameter in procedure.parameters
            for modifier, check in COMM_REQUIREMENTS.items() if modifier in parameter.modifiers]


def implementation_call(procedure: Procedure, passings: List[Passing]) -> str:
    original = procedure.same_as or procedure
    arguments = [passing.argument for passing in passings]
    if not original.shared_function:
        return f"{implementation_name(procedure)}({', '.join(filter(None, arguments))})"
    arguments = [f"(any_function *){argument}" if "_function" in parameter.kind.name else argument
                 for parameter, argument in zip(procedure.parameters, arguments)]
    if procedure.parameters[0].kind.handle:
        arguments[0] = f"(struct object *){arguments[0]}"
    else:
        kind = original.name.split("_")[0].replace("Type", "Datatype")
        arguments.insert(0, f"OBJECT_{kind.upper()}")
    return f"{original.shared_function}({', '.join(arguments)})"


def enforced(checks: List[str]) -> List[str]:
    return [f"if (unlikely(failure = ({check}))) return failure;" for check in checks]


def lookups_and_checks(procedure: Procedure, passings: List[Passing]) -> List[str]:
    """A lookup stands right before its check, so that the compiler makes one test of the two,
    unless it finds whom to blame."""
    subject, allowances = subject_of(procedure), null_datatype_allowances(procedure)
    first: List[str] = []
    later: List[str] = []
    # Handles are checked first, because a rank is checked against its communicator.
    for parameter, passing in sorted(zip(procedure.parameters, passings),
                                     key=lambda pair: not pair[1].lookups):
        is_blamed = parameter is subject or parameter.kind.handle == "errhandler"
        (first if is_blamed else later).extend(passing.lookups)
        if parameter.name in allowances:
            later.append(allowances[parameter.name])
        later += enforced(passing.checks)
    if subject:
        first.append(f"call->subject = (struct object *){subject.name}_object;")
    return [*first, *enforced(blame_given_handler(procedure)), *later,
            *enforced(buffer_checks(procedure))]


def checked_call(procedure: Procedure, large: bool) -> List[str]:
    passings = plan(procedure, large)
    return ["(void)call;",
            "int failure;",
            *lookups_and_checks(procedure, passings),
            *(line for passing in passings for line in passing.before),
            " ".join([*requirements(procedure),
                      f"failure = {implementation_call(procedure, passings)};"]),
            *(line for passing in passings for line in passing.after),
            "return failure;"]


def description(procedure: Procedure, large: bool) -> str:
    """What error messages and traces know about the call."""
    name = procedure.c_name(large)
    parameters = ", ".join(
        f'{{"{each.kind.name[:23]}", "{each.name}", '
        f'OBJECT_{(each.kind.handle or "none").upper()}, {int(each.is_output or each.is_array)}}}'
        for each in procedure.parameters) or '{.kind = ""}'
    flags = ["PROCEDURE_LARGE"] * large + ["PROCEDURE_ANYTIME"] * ("anytime" in procedure.flags)
    flags += ["PROCEDURE_ON_FILES"] * (procedure.subject == "io")
    return (f'static const struct procedure about_{name} = {{"{name}", '
            f'{len(procedure.parameters)}, {" | ".join(flags) or 0}, {{{parameters}}}}};\n')


def checked_binding(procedure: Procedure, large: bool) -> str:
    name = procedure.c_name(large)
    names = [parameter.name for parameter in procedure.parameters]
    recorded = ", ".join(f"(int64_t)(intptr_t){each}" for each in names) or "0"
    parameters = ", ".join(["struct call *call", *c_parameters(procedure, large)])
    # Reading them back from the record leaves no register to save for call_enter_slowly().
    recalls = [f"    {each} = (__typeof__({each}))(intptr_t)arguments[{i}];"
               for i, each in enumerate(names)]
    entry = [f"int64_t arguments[] = {{{recorded}}};",
             f"struct call call = CALL_INITIALIZER(about_{name}, arguments);",
             "int outcome = MPI_SUCCESS;",
             "if (unlikely(!call_enter(&call))) {",
             "    outcome = call_enter_slowly();", *recalls, "}",
             "if (likely(outcome == MPI_SUCCESS))",
             f"    outcome = run_{name}({', '.join(['&call', *names])});",
             "return call_leave(&call, outcome);"]
    run = c_function(f"static inline int run_{name}({parameters})", checked_call(procedure, large))
    return (description(procedure, large) + run
            + c_function("EXPORT " + prototype(procedure, large, "P"), entry))


def plain_binding(procedure: Procedure) -> str:
    arguments = ", ".join(parameter.name for parameter in named_parameters(procedure))
    call = f"{implementation_name(procedure)}({arguments})"
    body = [f"return {call};"]
    if procedure.subject == "tool" and procedure.name != "T_init_thread":
        body = ["lock_acquire();",
                f"int outcome = tool_is_started() ? {call} : MPI_T_ERR_NOT_INITIALIZED;",
                "lock_release();", "return outcome;"]
    return c_function("EXPORT " + prototype(procedure, False, "P"), body)


def bindings_source(subject: str, procedures: List[Procedure], abi: str) -> str:
    parts = [f'/* Generated from {subject}.api. */\n#include "impl/{subject}.h"\n'
             '#include "lib/api/frame.h"\n#include "lib/comm/comm.h"\n'
             '#include "lib/datatype/datatype.h"\n#include "lib/errors/errhandler.h"\n']
    parts += [implementation_from_values(each) for each in procedures if each.values]
    if subject == "tool":
        parts.append('#include "lib/tool/tool.h"\n')
    for procedure in procedures:
        for large in procedure.forms:
            plain = "plain" in procedure.flags
            parts.append(plain_binding(procedure) if plain else checked_binding(procedure, large))
            name = procedure.c_name(large)
            parts += [f"ALIAS({alias}, P{name});\n"
                      for alias in (name, *extension_names(procedure, large, abi))]
    return "\n".join(parts)
