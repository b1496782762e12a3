/* Checks the program's messages: their type signatures, and that none relies on buffering. */
#pragma once

void messages_start(void);

/* Fails the job if a message is still unreceived. */
void messages_check_none_left(void);
