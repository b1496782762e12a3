/* --check: finds the mistakes that would otherwise pass. */
#pragma once

/* Does nothing unless the user asked for it. */
void check_start(void);
