/* The order that collectives give. It follows their data: a broadcast orders the root before the
 * others and not those among themselves, though --check makes all wait for all. */
#pragma once

#include "lib/object/call.h"

void meetings_start(void);
void meetings_enter(const struct call *call);
