/* MPI_T: settings take effect, counters count, and events arrive.
 *
 * Ranks: 2 with RINGMPI_SPIN_MICROSECONDS=77
 */
#include "test/jobs/job.h"

#define OK(call) EXPECT_EQUAL(call, MPI_SUCCESS)

enum { EAGER_LIMIT = 5000, TEXT = 128 };

static MPI_Count started[2], started_at;
static int freed_count;

static MPI_T_cvar_handle control(const char *name)
{
    int index;
    int count;
    MPI_T_cvar_handle handle;
    OK(MPI_T_cvar_get_index(name, &index));
    OK(MPI_T_cvar_handle_alloc(index, NULL, &handle, &count));
    return handle;
}

static void test_controls_before_init(void)
{
    int value;
    MPI_T_cvar_handle handle = control("RINGMPI_SPIN_MICROSECONDS");
    OK(MPI_T_cvar_read(handle, &value));
    EXPECT_EQUAL(value, 77);
    EXPECT_EQUAL(MPI_T_cvar_write(handle, &(int){-1}), MPI_T_ERR_INVALID);
    MPI_T_cvar_handle stale = handle;
    OK(MPI_T_cvar_handle_free(&handle));
    EXPECT(handle == MPI_T_CVAR_HANDLE_NULL);
    EXPECT_EQUAL(MPI_T_cvar_read(stale, &value), MPI_T_ERR_INVALID_HANDLE);
    EXPECT_EQUAL(MPI_T_cvar_get_index("RINGMPI_NONE", &value), MPI_T_ERR_INVALID_NAME);
    OK(MPI_T_cvar_write(control("RINGMPI_EAGER_LIMIT"), &(int){EAGER_LIMIT}));
}

static void test_enumeration(void)
{
    int index;
    int number;
    char name[TEXT];
    MPI_T_enum choices;
    OK(MPI_T_cvar_get_index("RINGMPI_SIMD", &index));
    int length = 5;
    OK(MPI_T_cvar_get_info(index, name, &length, NULL, NULL, &choices, NULL, NULL, NULL, NULL));
    EXPECT(strcmp(name, "RING") == 0 && length == sizeof "RINGMPI_SIMD");
    OK(MPI_T_enum_get_info(choices, &number, NULL, NULL));
    EXPECT(number > 1);
    OK(MPI_T_enum_get_item(choices, 0, &number, name, &(int){TEXT}));
    EXPECT(strcmp(name, "baseline") == 0);
    OK(MPI_T_cvar_write(control("RINGMPI_SIMD"), &number));
}

static void test_everything_is_in_one_category(void)
{
    int categories;
    int left[3];
    OK(MPI_T_category_get_num(&categories));
    OK(MPI_T_cvar_get_num(&left[0]));
    OK(MPI_T_pvar_get_num(&left[1]));
    OK(MPI_T_event_get_num(&left[2]));
    for (int i = 0; i < categories; i++) {
        char name[TEXT];
        int counts[4];
        int found;
        OK(MPI_T_category_get_info(i, name, &(int){TEXT}, NULL, NULL, &counts[0], &counts[1],
                                   &counts[3]));
        OK(MPI_T_category_get_num_events(i, &counts[2]));
        OK(MPI_T_category_get_index(name, &found));
        EXPECT_EQUAL(found, i);
        int first[4] = {-1, -1, -1, -1};
        OK(MPI_T_category_get_cvars(i, 1, &first[0]));
        OK(MPI_T_category_get_pvars(i, 1, &first[1]));
        OK(MPI_T_category_get_events(i, 1, &first[2]));
        OK(MPI_T_category_get_categories(i, 1, &first[3]));
        for (int kind = 0; kind < 4; kind++)
            EXPECT_EQUAL(first[kind] >= 0, counts[kind] > 0);
        for (int kind = 0; kind < 3; kind++)
            left[kind] -= counts[kind];
    }
    EXPECT(left[0] == 0 && left[1] == 0 && left[2] == 0);
    OK(MPI_T_category_changed(&categories));
    EXPECT_EQUAL(categories, 0);
}

static void on_start(MPI_T_event_instance instance, MPI_T_event_registration registration,
                     MPI_T_cb_safety safety, void *user_data)
{
    (void)registration;
    MPI_Count size;
    int source;
    OK(MPI_T_event_copy(instance, user_data));
    OK(MPI_T_event_read(instance, 1, &size));
    OK(MPI_T_event_get_timestamp(instance, &started_at));
    OK(MPI_T_event_get_source(instance, &source));
    EXPECT(size == 2 && source == 0 && safety == MPI_T_CB_REQUIRE_NONE);
}

static void on_free(MPI_T_event_registration registration, MPI_T_cb_safety safety, void *user_data)
{
    (void)registration;
    (void)safety;
    ++*(int *)user_data;
}

static void expect_no_hints(MPI_Info info)
{
    int keys;
    MPI_Info_get_nkeys(info, &keys);
    EXPECT_EQUAL(keys, 0);
    MPI_Info_free(&info);
}

static MPI_T_event_registration watch_start(void)
{
    int index;
    int elements = 2;
    MPI_Datatype types[2];
    MPI_Aint displacements[2];
    MPI_Info info;
    OK(MPI_T_event_get_index("world_started", &index));
    OK(MPI_T_event_get_info(index, NULL, NULL, NULL, types, displacements, &elements, NULL, &info,
                            NULL, NULL, NULL));
    EXPECT(elements == 2 && types[1] == MPI_COUNT && displacements[1] == sizeof(MPI_Count));

    MPI_T_event_registration watch;
    OK(MPI_T_event_handle_alloc(index, NULL, info, &watch));
    OK(MPI_T_event_register_callback(watch, MPI_T_CB_REQUIRE_THREAD_SAFE, info, started, on_start));
    OK(MPI_T_event_set_dropped_handler(watch, NULL));
    OK(MPI_T_event_handle_set_info(watch, info));
    OK(MPI_T_event_callback_set_info(watch, MPI_T_CB_REQUIRE_THREAD_SAFE, info));
    expect_no_hints(info);
    OK(MPI_T_event_handle_get_info(watch, &info));
    expect_no_hints(info);
    OK(MPI_T_event_callback_get_info(watch, MPI_T_CB_REQUIRE_THREAD_SAFE, &info));
    expect_no_hints(info);
    return watch;
}

static void test_start_was_seen(MPI_T_event_registration watch)
{
    int sources;
    MPI_Count now;
    MPI_Count ticks;
    OK(MPI_T_source_get_num(&sources));
    OK(MPI_T_source_get_info(sources - 1, NULL, NULL, NULL, NULL, NULL, &ticks, NULL, NULL));
    OK(MPI_T_source_get_timestamp(0, &now));
    EXPECT(started[0] == world_rank && started[1] == world_size);
    EXPECT(started_at > 0 && started_at <= now);
    EXPECT((double)(now - started_at) / (double)ticks <= MPI_Wtime() + 1);
    OK(MPI_T_event_handle_free(watch, &freed_count, on_free));
    EXPECT_EQUAL(freed_count, 1);
}

static MPI_T_pvar_handle counter(MPI_T_pvar_session session, const char *name, int class)
{
    int index;
    int continuous;
    MPI_T_pvar_handle handle;
    OK(MPI_T_pvar_get_index(name, class, &index));
    OK(MPI_T_pvar_get_info(index, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL,
                           &continuous, NULL));
    EXPECT_EQUAL(continuous, class == MPI_T_PVAR_CLASS_LEVEL);
    OK(MPI_T_pvar_handle_alloc(session, index, NULL, &handle, &(int){0}));
    return handle;
}

static unsigned long long value_of(MPI_T_pvar_session session, MPI_T_pvar_handle handle)
{
    unsigned long long value;
    OK(MPI_T_pvar_read(session, handle, &value));
    return value;
}

static void send_to_self(int bytes)
{
    static char data[2 * EAGER_LIMIT];
    MPI_Sendrecv_replace(data, bytes, MPI_BYTE, 0, 0, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE);
}

static void test_counters(void)
{
    MPI_T_pvar_session session;
    OK(MPI_T_pvar_session_create(&session));
    MPI_T_pvar_handle eager = counter(session, "eager_bytes", MPI_T_PVAR_CLASS_AGGREGATE);
    MPI_T_pvar_handle piped = counter(session, "pipeline_messages", MPI_T_PVAR_CLASS_COUNTER);
    MPI_T_pvar_handle posted = counter(session, "posted_receives", MPI_T_PVAR_CLASS_LEVEL);
    send_to_self(EAGER_LIMIT);
    OK(MPI_T_pvar_start(session, MPI_T_PVAR_ALL_HANDLES));
    send_to_self(EAGER_LIMIT);
    send_to_self(EAGER_LIMIT + 1);
    OK(MPI_T_pvar_stop(session, eager));
    send_to_self(EAGER_LIMIT);
    EXPECT_EQUAL(value_of(session, eager), EAGER_LIMIT);

    unsigned long long value;
    OK(MPI_T_pvar_readreset(session, piped, &value));
    EXPECT(value == 1 && value_of(session, piped) == 0);
    OK(MPI_T_pvar_write(session, piped, &(unsigned long long){40}));
    send_to_self(EAGER_LIMIT + 1);
    EXPECT_EQUAL(value_of(session, piped), 41);
    OK(MPI_T_pvar_reset(session, piped));
    EXPECT_EQUAL(value_of(session, piped), 0);

    MPI_Request request;
    MPI_Irecv(NULL, 0, MPI_BYTE, 0, 1, MPI_COMM_SELF, &request);
    EXPECT_EQUAL(value_of(session, posted), 1);
    MPI_Send(NULL, 0, MPI_BYTE, 0, 1, MPI_COMM_SELF);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    EXPECT_EQUAL(value_of(session, posted), 0);
    EXPECT_EQUAL(MPI_T_pvar_stop(session, posted), MPI_T_ERR_PVAR_NO_STARTSTOP);
    OK(MPI_T_pvar_handle_free(session, &posted));
    OK(MPI_T_pvar_session_free(&session));
    EXPECT_EQUAL(MPI_T_pvar_start(session, eager), MPI_T_ERR_INVALID_SESSION);
}

int main(void)
{
    int number;
    EXPECT_EQUAL(MPI_T_cvar_get_num(&number), MPI_T_ERR_NOT_INITIALIZED);
    OK(MPI_T_init_thread(MPI_THREAD_SINGLE, &number));
    test_controls_before_init();
    test_enumeration();
    test_everything_is_in_one_category();
    MPI_T_event_registration watch = watch_start();

    job_start();
    test_start_was_seen(watch);
    test_counters();
    EXPECT_EQUAL(MPI_T_cvar_write(control("RINGMPI_EAGER_LIMIT"), &number),
                 MPI_T_ERR_CVAR_SET_NEVER);
    OK(MPI_T_finalize());
    EXPECT_EQUAL(MPI_T_finalize(), MPI_T_ERR_NOT_INITIALIZED);
    return job_finish();
}
