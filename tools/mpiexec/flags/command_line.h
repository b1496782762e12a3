/* Turns the command line and config files into a plan. These return false with a refusal. */
#pragma once

#include "tools/mpiexec/plan/plan.h"

/* `arguments` follow the command's name, and end with NULL. */
bool command_line_read(struct plan *plan, char *const *arguments);

bool command_line_read_config(struct plan *plan, const char *path);

/* The line_reader of a config file. Its context is the plan. */
bool command_line_read_config_line(const struct words *line, void *plan);

bool command_line_read_seconds(const char *source, const char *text, double *seconds);
