/* Data representations: how a file stores what is in memory. */
#pragma once

#include "lib/datatype/datatype.h"
#include "lib/io/system.h"

struct representation;

extern const struct representation representation_native;

int representation_find(const char *name, const struct representation **representation);
const char *representation_name(const struct representation *representation);

/* Gives a counted type that lies in the file as `type` does. */
int representation_layout(const struct representation *representation, struct dtype *type,
                          struct dtype **layout);

/* If not, bytes go between memory and the file as they are. */
bool representation_converts(const struct representation *representation,
                             enum io_direction direction);

/* Items in memory beside their stored form. */
struct conversion {
    const struct representation *representation;
    struct datatype *datatype;
    void *base;
    char *stored;
    int64_t element_bytes; /* that one element of the datatype takes in `stored` */
};

/* Converts the basic items that lie wholly within `stored_bytes`, and gives their size in memory.
 */
int conversion_run(const struct conversion *conversion, enum io_direction direction,
                   int64_t stored_bytes, int64_t *memory_bytes);
