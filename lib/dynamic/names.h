/* The service names that this process has published. */
#pragma once

void names_withdraw_all(void);

/* For a forked child. */
void names_leave_to_parent(void);
