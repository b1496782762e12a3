/* Attributes and their callbacks, under the present names and the deprecated ones.
 * Ranks: 2
 */
#include "test/jobs/comm/support.h"

/* Attribute values point into this, and callbacks note the letters that they see. */
static char letters[] = "abcdef";
static char deleted[32];
static int callback_result = MPI_SUCCESS;

static int copy_as_next_letter(MPI_Comm comm, int keyval, void *state, void *in, void *out,
                               int *flag)
{
    (void)keyval;
    EXPECT(size_of(comm) == world_size && state == &callback_result);
    *(char **)out = (char *)in + 1;
    *flag = true;
    return callback_result;
}

static int note_deletion(MPI_Comm comm, int keyval, void *value, void *state)
{
    (void)keyval;
    EXPECT(size_of(comm) > 0);
    if (state && callback_result != MPI_SUCCESS)
        return callback_result;
    deleted[strlen(deleted)] = *(char *)value;
    return MPI_SUCCESS;
}

static void expect_deleted(const char *expected)
{
    EXPECT(strcmp(deleted, expected) == 0);
    memset(deleted, 0, sizeof deleted);
}

static void *value_of(MPI_Comm comm, int keyval)
{
    void *value = NULL;
    int found;
    MPI_Comm_get_attr(comm, keyval, &value, &found);
    EXPECT_EQUAL(found, value != NULL);
    return value;
}

static void test_life_cycle(MPI_Comm comm)
{
    int stays;
    int same;
    int next;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, note_deletion, &stays, NULL);
    MPI_Comm_create_keyval(MPI_COMM_DUP_FN, note_deletion, &same, NULL);
    MPI_Comm_create_keyval(copy_as_next_letter, note_deletion, &next, &callback_result);
    MPI_Comm_set_attr(comm, stays, &letters[5]);
    MPI_Comm_set_attr(comm, stays, &letters[0]);
    expect_deleted("f");
    MPI_Comm_set_attr(comm, same, &letters[1]);
    MPI_Comm_set_attr(comm, next, &letters[2]);

    MPI_Comm copy;
    MPI_Comm_dup(comm, &copy);
    EXPECT(!value_of(copy, stays));
    EXPECT(value_of(copy, same) == &letters[1] && value_of(copy, next) == &letters[3]);
    MPI_Comm_free(&copy);
    expect_deleted("db");

    callback_result = -5;
    EXPECT_CLASS(MPI_Comm_dup(comm, &copy), MPI_ERR_OTHER);
    EXPECT(copy == MPI_COMM_NULL);
    expect_deleted("b");
    callback_result = MPI_ERR_IO;
    EXPECT_CLASS(MPI_Comm_delete_attr(comm, next), MPI_ERR_IO);
    EXPECT_CLASS(MPI_Comm_free(&comm), MPI_ERR_IO);
    EXPECT(value_of(comm, next) == &letters[2]);
    callback_result = MPI_SUCCESS;

    MPI_Comm_delete_attr(comm, same);
    expect_deleted("b");
    int stale = stays;
    MPI_Comm_free_keyval(&stays);
    MPI_Comm_free_keyval(&same);
    MPI_Comm_free_keyval(&next);
    EXPECT_EQUAL(stays, MPI_KEYVAL_INVALID);
    MPI_Comm_free(&comm);
    expect_deleted("ca");
    EXPECT_CLASS(MPI_Comm_set_attr(MPI_COMM_WORLD, stale, NULL), MPI_ERR_KEYVAL);
}

static int delete_other_key(MPI_Comm comm, int keyval, void *value, void *other_key)
{
    EXPECT(value_of(comm, keyval) == value);
    return MPI_Attr_delete(comm, *(int *)other_key);
}

static void test_old_names_and_reentry(MPI_Comm comm)
{
    int inner;
    int outer;
    MPI_Keyval_create(MPI_DUP_FN, note_deletion, &inner, NULL);
    MPI_Keyval_create(MPI_NULL_COPY_FN, delete_other_key, &outer, &inner);
    MPI_Attr_put(comm, inner, &letters[4]);
    MPI_Attr_put(comm, outer, letters);
    char *value;
    int found;
    MPI_Attr_get(comm, inner, &value, &found);
    EXPECT(found && *value == 'e');
    MPI_Comm_free(&comm);
    expect_deleted("e");
    MPI_Keyval_free(&inner);
    MPI_Keyval_free(&outer);
    EXPECT_EQUAL(outer, MPI_KEYVAL_INVALID);
}

static int predefined(int keyval)
{
    const int *value = value_of(MPI_COMM_WORLD, keyval);
    return value ? *value : MPI_UNDEFINED;
}

static void test_predefined(void)
{
    EXPECT_EQUAL(predefined(MPI_TAG_UB), INT32_MAX);
    EXPECT_EQUAL(predefined(MPI_HOST), MPI_PROC_NULL);
    EXPECT_EQUAL(predefined(MPI_IO), MPI_ANY_SOURCE);
    EXPECT_EQUAL(predefined(MPI_WTIME_IS_GLOBAL), true);
    EXPECT_EQUAL(predefined(MPI_APPNUM), 0);
    EXPECT_EQUAL(predefined(MPI_LASTUSEDCODE), MPI_ERR_LASTCODE);
    EXPECT(predefined(MPI_UNIVERSE_SIZE) > world_size);
    EXPECT_CLASS(MPI_Comm_set_attr(MPI_COMM_WORLD, MPI_TAG_UB, NULL), MPI_ERR_KEYVAL);
    EXPECT_CLASS(MPI_Comm_delete_attr(MPI_COMM_WORLD, MPI_KEYVAL_INVALID), MPI_ERR_KEYVAL);

    int for_types;
    MPI_Type_create_keyval(MPI_TYPE_NULL_COPY_FN, MPI_TYPE_NULL_DELETE_FN, &for_types, NULL);
    EXPECT_CLASS(MPI_Comm_set_attr(MPI_COMM_WORLD, for_types, NULL), MPI_ERR_KEYVAL);
    MPI_Type_free_keyval(&for_types);
}

static int communicate_in_finalize(MPI_Comm comm, int keyval, void *value, void *state)
{
    int finalized;
    MPI_Finalized(&finalized);
    EXPECT(!finalized);
    expect_peers(MPI_COMM_WORLD, 0, 1, world_size);
    return note_deletion(comm, keyval, value, state);
}

static void leave_for_finalize(MPI_Comm comm, char *letter)
{
    int keyval;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, communicate_in_finalize, &keyval, NULL);
    MPI_Comm_set_attr(comm, keyval, letter);
    MPI_Comm_free_keyval(&keyval);
}

int main(void)
{
    job_start();
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    MPI_Comm comm;
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    test_life_cycle(comm);
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    test_old_names_and_reentry(comm);
    test_predefined();

    leave_for_finalize(MPI_COMM_SELF, &letters[0]);
    leave_for_finalize(MPI_COMM_WORLD, &letters[1]);
    leave_for_finalize(MPI_COMM_SELF, &letters[2]);
    job_finish();
    expect_deleted("cab");
    return EXIT_SUCCESS;
}
