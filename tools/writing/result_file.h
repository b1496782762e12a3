/* A file that the user asked to have written when the job ends. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

/* Ends the process with a message if it could not be written. Changes no file. NULL passes. */
void result_file_require(const char *flag, const char *path);

/* Returns false after a message. Does nothing for a NULL path. */
bool result_file_write(const char *path, void (*write)(FILE *out, const void *content),
                       const void *content);
