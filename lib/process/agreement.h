/* Ranks that differ in some settings would wait for each other for ever, and a script between
 * mpiexec and a rank can change any of them. So the value of the first rank to start holds for the
 * whole world. Collectives that span several worlds use none of these settings. */
#pragma once

#include "shm/settings/settings.h"

/* Offers this rank's value, and returns the world's, which may be that same string. One rank
 * that offered another says so. */
const char *agree_on(enum setting_id id, const char *own_value);

/* Gives each world-wide setting the world's value. Call before anything reads them. */
void agree_on_settings(void);
