/* Error classes, codes and their strings.
 *
 * A call returns the bare class, which programs can compare. The details of each class's latest
 * failure are kept for MPI_Error_string. */
#pragma once

#include "lib/object/impl.h"

/* The value of MPI_LASTUSEDCODE. */
extern int error_last_used_class;

bool error_is_known(int code);

/* A few words, never NULL. */
const char *error_meaning(int code);

void error_remember(int code, const char *procedure, const char *details);

/* Describes the failure of a user's callback, and returns its code if that is a known one. */
int error_from_callback(int code, const char *callback);
