"""How one parameter passes from a C binding to the function that implements it."""

from typing import List, Sequence, Set

from .c_header import c_parameter
from .table import Parameter


class Passing:
    def __init__(self, declaration: str, argument: str, before: Sequence[str] = (),
                 after: Sequence[str] = ()) -> None:
        self.declaration = declaration  # in the implementation's prototype
        self.argument = argument  # empty if the implementation does not get it
        self.lookups: List[str] = []
        self.checks: List[str] = []  # expressions that give an error code
        self.before = list(before)
        self.after = list(after)


def pass_as_is(parameter: Parameter, large: bool) -> Passing:
    return Passing(c_parameter(parameter, large), parameter.name)


def pass_handle(parameter: Parameter) -> Passing:
    name, handle = parameter.name, parameter.kind.handle
    null = f"MPI_{handle.upper()}_NULL"
    local = f"{name}_object"
    passing = Passing(f"struct {handle} *{name}", local)
    if parameter.is_input:
        value = f"({name} ? *{name} : {null})" if parameter.is_output else name
        passing.lookups = [f"struct {handle} *{local} = {handle}_from_handle({value});"]
        check = f'check_handle({local}, OBJECT_{handle.upper()}, HANDLE_BITS({value}), "{name}")'
        optional = "optional" in parameter.modifiers or (
            handle == "info" and not parameter.is_output)
        passing.checks = [f"{value} == {null} ? MPI_SUCCESS : {check}" if optional else check]
        if parameter.kind.name == "datatype":
            passing.checks.append(f'check_committed({local}, "{name}")')
    else:
        passing.before = [f"struct {handle} *{local} = NULL;"]
    if parameter.is_output:
        passing.declaration, passing.argument = f"struct {handle} **{name}", f"&{local}"
        passing.after = [f"if ({name}) *{name} = {handle}_to_handle({local});"]
    return passing


def pass_status(parameter: Parameter, large: bool) -> Passing:
    passing = pass_as_is(parameter, large)
    if parameter.is_input:
        passing.checks = [f'check_status({parameter.name}, "{parameter.name}")']
    else:
        passing.argument = f"status_or_null({parameter.name})"
    return passing


def pass_widened(parameter: Parameter, large: bool) -> Passing:
    """Both forms of a procedure share one implementation, which works in 64 bits."""
    name = parameter.name
    if parameter.is_array:
        return Passing(f"struct numbers {name}", f"(struct numbers){{{name}, sizeof *{name}}}")
    if not parameter.is_output:
        return Passing(f"int64_t {name}", name)
    narrow = not large and parameter.kind.c_type == "int"
    result = f"int_or_undefined({name}_wide)" if narrow else f"{name}_wide"
    return Passing(f"int64_t *{name}", f"&{name}_wide",
                   before=[f"int64_t {name}_wide = {f'*{name}' if parameter.is_input else 0};"],
                   after=[f"if (failure == MPI_SUCCESS) *{name} = {result};"])


def needs_pointer(parameter: Parameter) -> bool:
    if "optional" in parameter.modifiers and not parameter.kind.handle:
        return False
    if parameter.kind.name in ("string", "address"):
        return True
    if parameter.kind.name.endswith("attribute"):
        return parameter.is_output
    if parameter.kind.name == "status" or parameter.kind.is_pointer:
        return False
    return parameter.is_output and not parameter.is_array


def value_checks(parameter: Parameter, scalars: Set[str]) -> List[str]:
    name, kind = parameter.name, parameter.kind
    if needs_pointer(parameter):
        return [f'check_pointer({name}, "{name}")']
    if parameter.is_array:
        known = parameter.length in scalars and kind.name not in ("status", "weight")
        known = known and "optional" not in parameter.modifiers
        return [f'check_array({name}, {parameter.length}, "{name}")'] if known else []
    if kind.check and not parameter.is_output:
        return [kind.check.format(f'{name}, "{name}"')]
    return []


def plan_passing(parameter: Parameter, large: bool, scalars: Set[str]) -> Passing:
    """`scalars` names the procedure's plain inputs, which can be the length of an array."""
    if parameter.kind.handle and not parameter.is_array:
        passing = pass_handle(parameter)
    elif parameter.kind.name == "status":
        passing = pass_status(parameter, large)
    elif parameter.kind.large_type:
        passing = pass_widened(parameter, large)
    else:
        passing = pass_as_is(parameter, large)
    checks = value_checks(parameter, scalars) + passing.checks
    passing.checks = [] if "unchecked" in parameter.modifiers else checks
    if "ignored" in parameter.modifiers:
        passing.before.append(f"(void){passing.argument};")
        passing.argument = ""
    return passing
