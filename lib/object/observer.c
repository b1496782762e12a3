#include "lib/object/observer.h"

#include <string.h>

HOT_DATA struct observer observers[MAX_LISTENERS + 1];

void observers_dismiss(void)
{
    memset(observers, 0, sizeof observers);
}
