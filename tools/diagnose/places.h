/* Remembers the places that were looked up, since each look-up reads a whole line table. */
#pragma once

#include "shm/place.h"

/* Says that the address will be needed, so that one reading of its module serves many. */
void places_expect(const struct code_address *code);

/* "FILE:LINE" or the best there is, safe to print. The text lives for good. */
const char *place_of(const struct code_address *code);
