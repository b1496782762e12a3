/* The group operations, against lists of world ranks.
 * Ranks: 6
 */
#include "test/jobs/comm/support.h"

static MPI_Group world;

/* `digits` are the members' world ranks. Frees the group. */
static void expect_members(MPI_Group *group, const char *digits)
{
    int size;
    int rank;
    MPI_Group_size(*group, &size);
    MPI_Group_rank(*group, &rank);
    EXPECT_EQUAL(size, strlen(digits));
    const char *own = strchr(digits, '0' + world_rank);
    EXPECT_EQUAL(rank, own ? own - digits : MPI_UNDEFINED);
    for (int member = 0; member < size; member++) {
        int translated;
        MPI_Group_translate_ranks(*group, 1, &member, world, &translated);
        EXPECT_EQUAL(translated, digits[member] - '0');
    }
    EXPECT(size > 0 || *group == MPI_GROUP_EMPTY);
    MPI_Group_free(group);
    EXPECT(*group == MPI_GROUP_NULL);
}

static void test_selections(void)
{
    MPI_Group group;
    MPI_Group_incl(world, 3, (int[]){4, 0, 2}, &group);
    expect_members(&group, "402");
    MPI_Group_excl(world, 2, (int[]){4, 0}, &group);
    expect_members(&group, "1235");
    MPI_Group_incl(world, 0, NULL, &group);
    expect_members(&group, "");
    int ranges[][3] = {{5, 0, -2}, {0, 3, 4}};
    MPI_Group_range_incl(world, 2, ranges, &group);
    expect_members(&group, "5310");
    MPI_Group_range_excl(world, 2, ranges, &group);
    expect_members(&group, "24");
}

static int compare(MPI_Group first, MPI_Group second)
{
    int result;
    MPI_Group_compare(first, second, &result);
    return result;
}

static void test_set_operations(void)
{
    MPI_Group first;
    MPI_Group second;
    MPI_Group group;
    MPI_Group_incl(world, 3, (int[]){4, 0, 2}, &first);
    MPI_Group_incl(world, 3, (int[]){2, 5, 4}, &second);
    MPI_Group_union(first, second, &group);
    expect_members(&group, "4025");
    MPI_Group_intersection(first, second, &group);
    expect_members(&group, "42");
    MPI_Group_difference(first, second, &group);
    expect_members(&group, "0");
    MPI_Group_difference(first, world, &group);
    expect_members(&group, "");

    int translated[3];
    MPI_Group_translate_ranks(first, 3, (int[]){0, 1, MPI_PROC_NULL}, second, translated);
    EXPECT(translated[0] == 2 && translated[1] == MPI_UNDEFINED && translated[2] == MPI_PROC_NULL);

    EXPECT_EQUAL(compare(first, second), MPI_UNEQUAL);
    MPI_Group_intersection(world, first, &group);
    EXPECT_EQUAL(compare(first, group), MPI_SIMILAR);
    MPI_Group_free(&group);
    MPI_Group_union(MPI_GROUP_EMPTY, first, &group);
    EXPECT_EQUAL(compare(first, group), MPI_IDENT);
    MPI_Group_free(&group);
    MPI_Group_free(&first);
    MPI_Group_free(&second);
}

static void test_mistakes(void)
{
    MPI_Group group;
    int size;
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    EXPECT_CLASS(MPI_Group_incl(world, 2, (int[]){1, 1}, &group), MPI_ERR_RANK);
    EXPECT_CLASS(MPI_Group_excl(world, 1, (int[]){6}, &group), MPI_ERR_RANK);
    EXPECT_CLASS(MPI_Group_incl(world, -1, &size, &group), MPI_ERR_ARG);
    EXPECT_CLASS(MPI_Group_range_incl(world, 1, (int[][3]){{0, 3, 0}}, &group), MPI_ERR_ARG);
    EXPECT_CLASS(MPI_Group_range_incl(world, 1, (int[][3]){{0, 9, 3}}, &group), MPI_ERR_RANK);
    EXPECT_CLASS(MPI_Group_translate_ranks(world, 1, (int[]){6}, world, &size), MPI_ERR_RANK);

    MPI_Comm_group(MPI_COMM_SELF, &group);
    MPI_Group stale = group;
    MPI_Group_free(&group);
    EXPECT_CLASS(MPI_Group_free(&stale), MPI_ERR_GROUP);
}

int main(void)
{
    job_start();
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    test_selections();
    test_set_operations();
    test_mistakes();
    MPI_Group_free(&world);
    return job_finish();
}
