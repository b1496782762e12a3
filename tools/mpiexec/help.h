#pragma once

/* Prints the flags and the settings on standard output. */
void help_print(void);
