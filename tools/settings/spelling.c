#include "tools/settings/spelling.h"

#include "shm/base/base.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

int spelling_distance(const char *typed, const char *known)
{
    size_t length = strlen(known);
    int64_t *row = allocate((length + 1) * sizeof *row);
    for (size_t column = 0; column <= length; column++)
        row[column] = (int64_t)column;

    for (; *typed; typed++) {
        int64_t diagonal = row[0]++;
        for (size_t column = 1; column <= length; column++) {
            bool differs =
                tolower((unsigned char)*typed) != tolower((unsigned char)known[column - 1]);
            int64_t best = min64(diagonal + differs, min64(row[column], row[column - 1]) + 1);
            diagonal = row[column];
            row[column] = best;
        }
    }
    int distance = (int)row[length];
    free(row);
    return distance;
}

bool spelling_is_near(const char *typed, const char *known)
{
    enum { MOST_SLIPS = 3 };
    return spelling_distance(typed, known) <= min64(((int64_t)strlen(typed) + 1) / 3, MOST_SLIPS);
}
