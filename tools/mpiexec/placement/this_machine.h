/* The names by which this machine goes. */
#pragma once

#include <stdbool.h>

const char *this_machine_name(void);

/* Whether a host name or address means this machine, in any letter case. Asks no name server. */
bool is_this_machine(const char *host);
