/* A Fortran string has a fixed length, is padded with blanks and has no closing null. */
#pragma once

#include "lib/fortran/scratch.h"

/* A name loses its trailing blanks, and a word its leading ones too. */
char *name_from_fortran(struct scratch *scratch, const char *text, size_t length);
char *word_from_fortran(struct scratch *scratch, const char *text, size_t length);

char **words_from_fortran(struct scratch *scratch, const char *texts, size_t length, int count);

/* A blank string ends a list of arguments. `lists` is an array(count, *), with one in each row. */
char **argv_from_fortran(struct scratch *scratch, const char *list, size_t length);
char ***argvs_from_fortran(struct scratch *scratch, const char *lists, size_t length, int count);

/* Has room for `length` characters and a null. */
char *empty_string(struct scratch *scratch, size_t length);

void string_to_fortran(const char *text, char *padded, size_t length);
