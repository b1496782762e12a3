#pragma once

#include "lib/info/info.h"

/* As the key "thread_level" spells it, such as "MPI_THREAD_SINGLE". */
const char *thread_level_name(int level);

void info_env_predefine(void);
void info_env_fill(int thread_level);
