/* The checks see each call on its way in and out. This is what they keep meanwhile. */
#pragma once

#include "lib/inspect/sites.h"

struct visit {
    struct call *call;
    struct site *site;
    struct request_array requests; /* in a call that completes some: a copy of them, as passed */
    bool has_no_message;           /* the call was passed MPI_MESSAGE_NO_PROC */
    struct round *round;           /* of a nonblocking collective */
};
