/* Which sender a receive or probe matches. */
#pragma once

#include "lib/object/call.h"

void messages_start_exploring(void);

/* Holds a probe until it is chosen what it finds. */
void messages_enter_probe(const struct call *call);
