/* Two senders post datagrams and mark lanes at one entrance. Its owner empties it once for both. */
#include "shm/entrance.h"
#include "test/order/order.h"

enum { SENDERS = 2, OWNER = SENDERS, ROUNDS = ENTRANCE_BITS / SENDERS };

static struct {
    shm_offset earlier;
    int text;
} datagrams[1 + ENTRANCE_BITS];

static int lanes[ENTRANCE_BITS];
static struct entrance *const entrance = &processes[OWNER].entrance;

static void post_and_mark(int lane)
{
    shm_offset datagram = 1 + (shm_offset)lane;
    datagrams[datagram].text = (int)datagram;
    entrance_post(entrance, datagram, &datagrams[datagram].earlier);
    lanes[lane] = lane;
    entrance_mark_ready(entrance, lane);
    doorbell_ring(&processes[OWNER].bell);
}

/* Returns how many datagrams and marks have come so far. */
static int answer(void)
{
    static int count;
    for (shm_offset datagram = entrance_take(&entrance->newest_datagram); datagram; count++) {
        expect(datagrams[datagram].text == (int)datagram, "the datagram as it was written");
        datagram = datagrams[datagram].earlier;
    }
    for (int word = 0; word < ENTRANCE_WORDS; word++) {
        for (uint64_t ready = entrance_take(&entrance->ready[word]); ready; count++) {
            int lane = 64 * word + __builtin_ctzll(ready);
            expect(lanes[lane] == lane, "what came before the mark");
            ready &= ready - 1;
        }
    }
    return count;
}

static void run(int rank)
{
    for (int round = 0; round < ROUNDS; round++) {
        if (rank == OWNER)
            IN_TURN(AWAIT(answer() >= 2 * SENDERS * (round + 1)));
        else
            IN_TURN(post_and_mark(SENDERS * round + rank));
    }
}

const struct scenario entrance_scenario = {
    "entrance", SENDERS + 1, NULL, run, {"entrance_mark_ready", "entrance_post", "entrance_take"},
};
