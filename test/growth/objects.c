#include "test/growth/growth.h"

static int numbers[MOST_ENTRIES];
static MPI_Comm comms[MOST_ENTRIES];

static const char *name_of(int number)
{
    static char name[32];
    snprintf(name, sizeof name, "name%d", number);
    return name;
}

static void communicators(int count)
{
    for (int i = 0; i < count; i++) {
        MPI_Comm_dup(MPI_COMM_WORLD, &comms[i]);
        MPI_Comm_set_name(comms[i], name_of(i));
    }
    for (int i = 0; i < count; i++) {
        MPI_Barrier(comms[from_both_ends(i, count)]);
        MPI_Comm_free(&comms[from_both_ends(i, count)]);
    }
}

static void groups(int count)
{
    static MPI_Group made[MOST_ENTRIES];
    MPI_Group world;
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    for (int i = 0; i < count; i++)
        MPI_Group_incl(world, 1, &(int){0}, &made[i]);
    for (int i = 0; i < count; i++)
        MPI_Group_free(&made[from_both_ends(i, count)]);
    MPI_Group_free(&world);
}

static void datatypes(int count)
{
    static MPI_Datatype made[MOST_ENTRIES];
    for (int i = 0; i < count; i++) {
        MPI_Type_vector(i + 1, 1, 2, MPI_INT, &made[i]);
        MPI_Type_commit(&made[i]);
        MPI_Type_set_name(made[i], name_of(i));
    }
    for (int i = 0; i < count; i++)
        MPI_Type_free(&made[from_both_ends(i, count)]);
}

static void fortran_kinds(int count)
{
    MPI_Datatype kind;
    for (int i = 0; i < count; i++)
        MPI_Type_create_f90_real(i % 30, i / 30, &kind);
}

static void combine(void *in, void *inout, int *length, MPI_Datatype *datatype)
{
    (void)in, (void)inout, (void)length, (void)datatype;
}

static void operations(int count)
{
    static MPI_Op made[MOST_ENTRIES];
    for (int i = 0; i < count; i++)
        MPI_Op_create(combine, true, &made[i]);
    for (int i = 0; i < count; i++)
        MPI_Op_free(&made[from_both_ends(i, count)]);
}

static void handle_error(MPI_Comm *comm, int *code, ...)
{
    (void)comm, (void)code;
}

static void error_handlers(int count)
{
    static MPI_Errhandler made[MOST_ENTRIES];
    for (int i = 0; i < count; i++)
        MPI_Comm_create_errhandler(handle_error, &made[i]);
    for (int i = 0; i < count; i++)
        MPI_Errhandler_free(&made[from_both_ends(i, count)]);
}

static void infos(int count)
{
    static MPI_Info made[MOST_ENTRIES];
    for (int i = 0; i < count; i++)
        MPI_Info_create(&made[i]);
    for (int i = 0; i < count; i++)
        MPI_Info_free(&made[from_both_ends(i, count)]);
}

static void info_keys(int count)
{
    MPI_Info info, copy;
    char key[MPI_MAX_INFO_KEY];
    MPI_Info_create(&info);
    for (int i = 0; i < count; i++)
        MPI_Info_set(info, name_of(i), "value");
    MPI_Info_dup(info, &copy);
    for (int i = 0; i < count; i++) {
        MPI_Info_get_nthkey(copy, from_both_ends(i, count), key);
        EXPECT(strcmp(key, name_of(from_both_ends(i, count))) == 0);
        MPI_Info_delete(info, key);
    }
    MPI_Info_free(&copy);
    MPI_Info_free(&info);
}

static void sessions(int count)
{
    static MPI_Session made[MOST_ENTRIES];
    for (int i = 0; i < count; i++) {
        MPI_Group group;
        MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &made[i]);
        MPI_Group_from_session_pset(made[i], "mpi://SELF", &group);
        MPI_Comm_create_from_group(group, name_of(i), MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL,
                                   &comms[i]);
        MPI_Group_free(&group);
    }
    for (int i = 0; i < count; i++)
        MPI_Session_finalize(&made[from_both_ends(i, count)]);
}

static void create_keyval(int *keyval)
{
    MPI_Comm_create_keyval(MPI_COMM_DUP_FN, MPI_COMM_NULL_DELETE_FN, keyval, NULL);
}

static void free_keyvals(int count)
{
    for (int i = 0; i < count; i++)
        MPI_Comm_free_keyval(&numbers[from_both_ends(i, count)]);
}

/* Each new key is made after a gap has opened and closed among the old ones. */
static void keyvals(int count)
{
    for (int i = 0; i < count; i++) {
        create_keyval(&numbers[i]);
        MPI_Comm_free_keyval(&numbers[0]);
        create_keyval(&numbers[0]);
    }
    free_keyvals(count);
}

static void attributes(int count)
{
    MPI_Comm copy;
    for (int i = 0; i < count; i++) {
        create_keyval(&numbers[i]);
        MPI_Comm_set_attr(MPI_COMM_WORLD, numbers[i], &numbers[i]);
    }
    MPI_Comm_dup(MPI_COMM_WORLD, &copy);
    for (int i = 0; i < count; i++) {
        int *keyval = &numbers[from_both_ends(i, count)], *value, is_set;
        MPI_Comm_get_attr(copy, *keyval, &value, &is_set);
        EXPECT(is_set && value == keyval);
        MPI_Comm_delete_attr(MPI_COMM_WORLD, *keyval);
    }
    MPI_Comm_free(&copy);
    free_keyvals(count);
}

static void error_classes(int count)
{
    for (int i = 0; i < count; i++)
        MPI_Add_error_class(&numbers[i]);
    for (int i = 0; i < count; i++) {
        int *last_used;
        MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_LASTUSEDCODE, &last_used, &(int){0});
        EXPECT_EQUAL(*last_used, numbers[count - 1 - i / 2]);
        MPI_Remove_error_class(numbers[from_both_ends(i, count)]);
    }
}

/* A class comes and goes above each code. */
static void error_codes(int count)
{
    for (int i = 0; i < count; i++) {
        int error_class;
        MPI_Add_error_code(MPI_ERR_OTHER, &numbers[i]);
        MPI_Add_error_string(numbers[i], name_of(i));
        MPI_Add_error_class(&error_class);
        MPI_Remove_error_class(error_class);
    }
    for (int i = 0; i < count; i++) {
        MPI_Remove_error_string(numbers[from_both_ends(i, count)]);
        MPI_Remove_error_code(numbers[from_both_ends(i, count)]);
    }
}

static int file_extent(MPI_Datatype datatype, MPI_Aint *extent, void *state)
{
    (void)datatype, (void)state;
    *extent = 1;
    return MPI_SUCCESS;
}

static void data_representations(int count)
{
    for (int i = 0; i < count; i++)
        EXPECT_EQUAL(MPI_Register_datarep(name_of(i), MPI_CONVERSION_FN_NULL,
                                          MPI_CONVERSION_FN_NULL, file_extent, NULL),
                     MPI_SUCCESS);
}

static void tool_control_handles(int count)
{
    static MPI_T_cvar_handle made[MOST_ENTRIES];
    MPI_T_init_thread(MPI_THREAD_SINGLE, &(int){0});
    for (int i = 0; i < count; i++)
        MPI_T_cvar_handle_alloc(0, NULL, &made[i], &(int){0});
    for (int i = 0; i < count; i++)
        EXPECT_EQUAL(MPI_T_cvar_handle_free(&made[from_both_ends(i, count)]), MPI_SUCCESS);
    MPI_T_finalize();
}

static void tool_sessions(int count)
{
    static MPI_T_pvar_session made[MOST_ENTRIES];
    MPI_T_init_thread(MPI_THREAD_SINGLE, &(int){0});
    for (int i = 0; i < count; i++) {
        MPI_T_pvar_handle handle;
        MPI_T_pvar_session_create(&made[i]);
        MPI_T_pvar_handle_alloc(made[i], 0, NULL, &handle, &(int){0});
        MPI_T_pvar_start(made[i], MPI_T_PVAR_ALL_HANDLES);
    }
    for (int i = 0; i < count; i++)
        EXPECT_EQUAL(MPI_T_pvar_session_free(&made[from_both_ends(i, count)]), MPI_SUCCESS);
    MPI_T_finalize();
}

static void tool_event_registrations(int count)
{
    static MPI_T_event_registration made[MOST_ENTRIES];
    MPI_T_init_thread(MPI_THREAD_SINGLE, &(int){0});
    for (int i = 0; i < count; i++)
        MPI_T_event_handle_alloc(0, NULL, MPI_INFO_NULL, &made[i]);
    for (int i = 0; i < count; i++)
        EXPECT_EQUAL(MPI_T_event_handle_free(made[from_both_ends(i, count)], NULL, NULL),
                     MPI_SUCCESS);
    MPI_T_finalize();
}

const struct growth_case object_cases[] = {
    CASE(communicators),
    CASE(groups),
    CASE(datatypes),
    CASE(fortran_kinds),
    CASE(operations),
    CASE(error_handlers),
    CASE(infos),
    CASE(info_keys),
    CASE(sessions),
    CASE(keyvals),
    CASE(attributes),
    CASE(error_classes),
    CASE(error_codes),
    CASE(data_representations),
    CASE(tool_control_handles),
    CASE(tool_sessions),
    CASE(tool_event_registrations),
    {0},
};
