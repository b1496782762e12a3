/* Many regions come and go in a dynamic window, and origins find exactly those that are attached.
 *
 * Ranks: 1 2
 */
#include "test/jobs/job.h"

enum { REGIONS = 200, ROUNDS = 6 };

static int memory[REGIONS];
static bool is_attached[REGIONS];

/* Every rank makes the same changes. */
static void attach_or_detach_some(MPI_Win win, uint64_t *random)
{
    for (int step = 0; step < REGIONS; step++) {
        int i = random_below(random, REGIONS);
        is_attached[i] = !is_attached[i];
        EXPECT_EQUAL(is_attached[i] ? MPI_Win_attach(win, &memory[i], sizeof *memory)
                                    : MPI_Win_detach(win, &memory[i]),
                     MPI_SUCCESS);
    }
}

static void put_everywhere(MPI_Win win, int value)
{
    int target = (world_rank + 1) % world_size;
    int origin = (world_rank + world_size - 1) % world_size;
    MPI_Aint start;
    MPI_Get_address(memory, &start);
    MPI_Sendrecv_replace(&start, 1, MPI_AINT, origin, 0, target, 0, MPI_COMM_WORLD,
                         MPI_STATUS_IGNORE);
    MPI_Win_fence(0, win);
    for (int i = 0; i < REGIONS; i++)
        EXPECT_CLASS(MPI_Put(&value, 1, MPI_INT, target, start + i * (MPI_Aint)sizeof *memory, 1,
                             MPI_INT, win),
                     is_attached[i] ? MPI_SUCCESS : MPI_ERR_RMA_RANGE);
    MPI_Win_fence(0, win);
    for (int i = 0; i < REGIONS; i++)
        EXPECT_EQUAL(memory[i] == value, is_attached[i]);
}

static void the_newest_region_at_an_address_goes_first(MPI_Win win)
{
    static int word;
    MPI_Win_attach(win, &word, 0);
    MPI_Win_attach(win, &word, sizeof word);
    MPI_Win_attach(win, &word, 0);
    MPI_Win_detach(win, &word);
    EXPECT_CLASS(MPI_Win_attach(win, &word, sizeof word), MPI_ERR_RMA_ATTACH);
    MPI_Win_detach(win, &word);
    EXPECT_CLASS(MPI_Win_attach(win, &word, sizeof word), MPI_SUCCESS);
    EXPECT_CLASS(MPI_Win_detach(win, &word), MPI_SUCCESS);
    EXPECT_CLASS(MPI_Win_detach(win, &word), MPI_SUCCESS);
    EXPECT_CLASS(MPI_Win_detach(win, &word), MPI_ERR_RMA_ATTACH);
}

int main(void)
{
    MPI_Win win;
    uint64_t random = 1;
    job_start();
    MPI_Win_create_dynamic(MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    MPI_Win_set_errhandler(win, MPI_ERRORS_RETURN);
    the_newest_region_at_an_address_goes_first(win);
    for (int round = 1; round <= ROUNDS; round++) {
        attach_or_detach_some(win, &random);
        put_everywhere(win, round);
    }
    MPI_Win_free(&win);
    return job_finish();
}
