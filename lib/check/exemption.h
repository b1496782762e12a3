#pragma once

#include <stdbool.h>

/* While this is on, the thread's nonblocking collectives have no place in the order that all
 * members must keep. It is for extensions that are built on them and promise that. */
void collectives_exempt_from_order(bool is_exempt);
