#include "lib/explore/causes.h"

cause_count *own_causes;
