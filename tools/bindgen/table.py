"""Reads the API table, lib/api/table/*.api. Its README describes the syntax."""

import re
from pathlib import Path
from typing import Dict, FrozenSet, List, NamedTuple, Optional, Tuple

from .kinds import COMM_REQUIREMENTS, Kind, find_kind

MODIFIERS = {"out", "inout", "optional", "unchecked", "ignored", "mutable", "async",
             *COMM_REQUIREMENTS}
FLAGS = {"plain", "anytime", "nonstandard"}


class Parameter(NamedTuple):
    name: str
    kind: Kind
    modifiers: FrozenSet[str]
    length: Optional[str]  # None without brackets, and "" for empty ones

    @property
    def is_input(self) -> bool:
        return "out" not in self.modifiers

    @property
    def is_output(self) -> bool:
        return bool({"out", "inout"} & self.modifiers)

    @property
    def is_array(self) -> bool:
        """A string's brackets give its capacity, so it is no array."""
        return self.length is not None and self.kind.name != "string"


class Procedure(NamedTuple):
    name: str  # without MPI_
    subject: str
    parameters: Tuple[Parameter, ...]
    flags: FrozenSet[str]
    result: str
    same_as: Optional["Procedure"] = None  # whose implementation serves this one too
    shared_function: str = ""  # that serves its likes for other kinds of object too
    values: Tuple[str, ...] = ()  # of its outputs, if giving those is all that it does

    @property
    def has_large_form(self) -> bool:
        widens = any(parameter.kind.large_type for parameter in self.parameters)
        return widens and not self.name.endswith("_c")

    @property
    def forms(self) -> Tuple[bool, ...]:
        """For each C function of this procedure, whether it is the large-count one."""
        return (False, True) if self.has_large_form else (self.name.endswith("_c"),)

    def c_name(self, large: bool) -> str:
        return f"MPI_{self.name}" + ("_c" if large and self.has_large_form else "")


def parse_parameter(text: str) -> Parameter:
    match = re.fullmatch(r"([\w ]+)(?:\[(.*)\])?", text.strip())
    if not match:
        raise ValueError(f"cannot read the parameter '{text}'")
    words = match[1].split()
    names = [word for word in words if word not in MODIFIERS]
    if not 1 <= len(names) <= 2:
        raise ValueError(f"the parameter '{text}' needs a kind and at most one name")
    return Parameter(names[-1], find_kind(names[0]), frozenset(words) & MODIFIERS, match[2])


def parse_procedure(text: str, subject: str) -> Procedure:
    match = re.fullmatch(r"(\w+)\((.*)\)([\w ]*?)(?: -> (\w+))?", " ".join(text.split()))
    if not match or not set(match[3].split()) <= FLAGS:
        raise ValueError(f"{subject}.api: cannot read '{text}'")
    parameters = tuple(parse_parameter(part) for part in match[2].split(",") if part)
    return Procedure(match[1], subject, parameters, frozenset(match[3].split()), match[4] or "int")


def with_body(procedure: Procedure, body: str) -> Procedure:
    if body.startswith("{"):
        return procedure._replace(values=tuple(value.strip() for value in body[1:-1].split(";")))
    return procedure._replace(shared_function=body[:-2]) if body.endswith("()") else procedure


def parse_subject(entries: List[str], subject: str) -> List[Procedure]:
    pairs = [(parse_procedure(text, subject), other.strip())
             for text, _, other in (entry.partition(" = ") for entry in entries)]
    by_name = {procedure.name: with_body(procedure, other) for procedure, other in pairs}
    return [procedure._replace(same_as=by_name[other]) if other in by_name
            else by_name[procedure.name] for procedure, other in pairs]


def read_table(folder: Path) -> Dict[str, List[Procedure]]:
    """The procedures of each subject. An indented line continues the one before."""
    subjects = {}
    for path in sorted(folder.glob("*.api")):
        text = re.sub(r"#.*", "", path.read_text())
        entries = [entry for entry in re.split(r"\n(?! )", text) if entry.strip()]
        subjects[path.stem] = parse_subject(entries, path.stem)
    return subjects
