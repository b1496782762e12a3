/* Intercommunicators between the even and the odd ranks.
 * Ranks: 2 5
 */
#include "test/jobs/comm/support.h"

static int side, even_count, odd_count;

static void expect_other_side(MPI_Comm inter)
{
    int is_inter;
    MPI_Comm_test_inter(inter, &is_inter);
    EXPECT(is_inter);
    EXPECT_EQUAL(rank_in(inter), world_rank / 2);
    EXPECT_EQUAL(size_of(inter), side ? odd_count : even_count);
    expect_peers(inter, !side, 2, side ? even_count : odd_count);
}

static void test_dup_and_remote_group(MPI_Comm inter)
{
    MPI_Comm copy;
    int result;
    MPI_Comm_dup(inter, &copy);
    expect_other_side(copy);
    MPI_Comm_compare(inter, copy, &result);
    EXPECT_EQUAL(result, MPI_CONGRUENT);
    MPI_Comm_compare(inter, MPI_COMM_WORLD, &result);
    EXPECT_EQUAL(result, MPI_UNEQUAL);

    MPI_Group remote;
    MPI_Group world;
    MPI_Comm_remote_group(copy, &remote);
    MPI_Comm_free(&copy);
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    MPI_Group_translate_ranks(remote, 1, (int[]){0}, world, &result);
    EXPECT_EQUAL(result, !side);
    MPI_Group_free(&remote);
    MPI_Group_free(&world);
}

static void expect_merge(MPI_Comm inter, int high, bool evens_first)
{
    MPI_Comm merged;
    MPI_Intercomm_merge(inter, high, &merged);
    int ahead = side ? (evens_first ? even_count : 0) : (evens_first ? 0 : odd_count);
    expect_labels(merged, ahead + world_rank / 2, 0, 1, world_size);
    MPI_Comm_free(&merged);
}

static void test_split_and_create(MPI_Comm inter)
{
    MPI_Comm pair;
    MPI_Comm_split(inter, rank_in(inter), 0, &pair);
    EXPECT_EQUAL(pair != MPI_COMM_NULL, (world_rank ^ 1) < world_size);
    if (pair != MPI_COMM_NULL) {
        expect_peers(pair, world_rank ^ 1, 0, 1);
        MPI_Comm_free(&pair);
    }

    MPI_Group local;
    MPI_Group reversed;
    MPI_Comm_group(inter, &local);
    MPI_Group_range_incl(local, 1, (int[][3]){{size_of(inter) - 1, 0, -1}}, &reversed);
    MPI_Comm_create(inter, reversed, &pair);
    int others = peer_count_of(inter);
    expect_peers(pair, !side + 2 * (others - 1), -2, others);
    MPI_Comm_free(&pair);
    MPI_Comm_create(inter, side ? MPI_GROUP_EMPTY : local, &pair);
    EXPECT(pair == MPI_COMM_NULL);
    MPI_Group_free(&reversed);
    MPI_Group_free(&local);
}

static void test_mistakes(MPI_Comm half)
{
    MPI_Comm comm;
    MPI_Comm_set_errhandler(half, MPI_ERRORS_RETURN);
    EXPECT_CLASS(MPI_Intercomm_create(half, 9, MPI_COMM_WORLD, 0, 0, &comm), MPI_ERR_RANK);
    EXPECT_CLASS(MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, 9, 0, &comm), MPI_ERR_RANK);
    EXPECT_CLASS(MPI_Intercomm_create(half, 0, MPI_COMM_NULL, 0, 0, &comm), MPI_ERR_COMM);
    EXPECT_CLASS(MPI_Intercomm_create(half, 0, half, 0, 0, &comm), MPI_ERR_COMM);
    EXPECT_CLASS(MPI_Intercomm_merge(half, 0, &comm), MPI_ERR_COMM);
}

int main(void)
{
    job_start();
    side = world_rank % 2;
    odd_count = world_size / 2;
    even_count = world_size - odd_count;
    MPI_Comm half;
    MPI_Comm inter;
    MPI_Comm_split(MPI_COMM_WORLD, side, 0, &half);
    MPI_Comm peer_comm = rank_in(half) == 0 ? MPI_COMM_WORLD : MPI_COMM_NULL;
    MPI_Intercomm_create(half, 0, peer_comm, !side, 3, &inter);

    expect_other_side(inter);
    test_dup_and_remote_group(inter);
    expect_merge(inter, side, true);
    expect_merge(inter, side ? 0 : 5, false);
    expect_merge(inter, 1 + side, true);
    test_split_and_create(inter);
    test_mistakes(half);
    MPI_Comm_free(&inter);
    MPI_Comm_free(&half);
    return job_finish();
}
