/* The sizes of types, and the places of variables, from their entries. */
#pragma once

#include "tools/checked/dwarf.h"

/* The type of a variable or member, without its other names and its qualifiers. */
struct dwarf_entry type_of(struct dwarf_entry entry);

/* A location or an array's bound, for a function whose frame ends at `frame`. That may be 0 if the
 * value does not depend on it. Returns false unless it is a constant, or lies plainly in the frame.
 */
bool value_compute(struct dwarf_value value, uintptr_t frame, int64_t *result);

/* 0 if it is not known. */
int64_t type_bytes(struct dwarf_entry type, uintptr_t frame);
