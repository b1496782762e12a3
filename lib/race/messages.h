/* The order that messages give: a send lies before the completion of its receive. */
#pragma once

#include "lib/object/call.h"

void message_order_start(void);
void message_order_enter(const struct call *call);
void message_order_leave(const struct call *call);
