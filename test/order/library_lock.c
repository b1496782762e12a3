/* Each thread takes the library's lock often enough in a row to be favoured, so the next has to
 * end that favour. */
#include "test/order/order.h"

enum { ROUNDS = 3, HOLDS_IN_A_ROW = 1100 };

static int counts[2];

static void prepare(void)
{
    lock_prepare();
    lock_allow_favour(true);
}

static void hold_often(void)
{
    for (int i = 0; i < HOLDS_IN_A_ROW; i++) {
        lock_acquire();
        expect(counts[0]++ == counts[1]++, "to be alone under the lock");
        lock_release();
    }
}

static void run(int rank)
{
    (void)rank;
    for (int round = 0; round < ROUNDS; round++)
        IN_TURN(hold_often());
}

const struct scenario library_lock_scenario = {
    "library lock", 2, prepare, run, {"lock_let_go", "has_let_go"},
};
