#include "lib/p2p/routes.h"

#include "lib/p2p/receive.h"

struct routes routes = {
    .send = send_start_plainly,
    .receive = receive_start_plainly,
    .receive_on = receive_start_on,
    .peek = arrival_peek,
    .take = arrival_take,
};
