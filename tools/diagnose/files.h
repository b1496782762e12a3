/* Gathers what the ranks record, and writes what --trace, --report and --summary ask for. */
#pragma once

#include "tools/diagnose/diagnose.h"
#include "tools/diagnose/world.h"

/* Ends the process with a message if a file could not be written. Changes no file yet. */
void files_start(const struct diagnose_options *options);

/* Call before the world's ranks start, and after they are gone. */
void files_watch_world(const struct world *world);
void files_take_world(const struct world *world);

/* Returns false after a message if a file cannot be written. */
bool files_write(const char *failure);
