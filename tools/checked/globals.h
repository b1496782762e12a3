/* The global and static variables of the program and its libraries, from their symbol tables. */
#pragma once

#include "shm/checked.h"

/* Finds the one that holds the address. Only one thread at a time may call it. */
bool globals_find(uintptr_t address, struct memory_object *variable);
