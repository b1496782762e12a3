/* Two senders post letters and knock at one entrance. Its owner empties it once for both. */
#include "shm/entrance.h"
#include "test/order/order.h"

enum { SENDERS = 2, OWNER = SENDERS, ROUNDS = ENTRANCE_KNOCKS / SENDERS };

static struct {
    shm_offset earlier;
    int text;
} letters[1 + ENTRANCE_KNOCKS];

static int lanes[ENTRANCE_KNOCKS];
static struct entrance *const entrance = &processes[OWNER].entrance;

static void post_and_knock(int lane)
{
    shm_offset letter = 1 + (shm_offset)lane;
    letters[letter].text = (int)letter;
    entrance_post(entrance, letter, &letters[letter].earlier);
    lanes[lane] = lane;
    entrance_knock(entrance, (unsigned)lane);
    doorbell_ring(&processes[OWNER].bell);
}

/* Returns how many letters and knocks have come so far. */
static int answer(void)
{
    static int count;
    for (shm_offset letter = entrance_take(&entrance->newest_letter); letter; count++) {
        expect(letters[letter].text == (int)letter, "the letter as it was written");
        letter = letters[letter].earlier;
    }
    for (int word = 0; word < ENTRANCE_WORDS; word++) {
        for (uint64_t knocks = entrance_take(&entrance->knocks[word]); knocks; count++) {
            int lane = 64 * word + __builtin_ctzll(knocks);
            expect(lanes[lane] == lane, "what came before the knock");
            knocks &= knocks - 1;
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
            IN_TURN(post_and_knock(SENDERS * round + rank));
    }
}

const struct scenario entrance_scenario = {
    "entrance", SENDERS + 1, NULL, run, {"entrance_knock", "entrance_post", "entrance_take"},
};
