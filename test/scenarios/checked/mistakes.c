/* Mistakes that only a checked build shows, each for one rank. The comment on a line names the kind
 * of its finding, and the other line that the report must name. */
#include "../debugging/acts.h"

#include <pthread.h>
#include <stddef.h>

#define SELF MPI_COMM_SELF

static int ints[64], others[64], short_global[4];
static volatile int sink;
static MPI_Request request;

static void start_receive(void *buffer, int count, MPI_Datatype datatype)
{
    MPI_Irecv(buffer, count, datatype, 0, 0, SELF, &request); /* RECEIVE */
}

static void finish_receive(void)
{
    MPI_Send(NULL, 0, MPI_INT, 0, 0, SELF);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void start_send(const void *buffer, int count)
{
    MPI_Isend(buffer, count, MPI_INT, 0, 0, SELF, &request); /* SEND */
}

static void finish_send(void)
{
    MPI_Recv(others, 64, MPI_INT, 0, 0, SELF, MPI_STATUS_IGNORE);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static MPI_Datatype every_other_int(int count)
{
    MPI_Datatype type;
    MPI_Type_vector(count, 1, 2, MPI_INT, &type);
    MPI_Type_commit(&type);
    return type;
}

static void loads_and_stores(void)
{
    start_receive(ints, 4, MPI_INT);
    sink = ints[3]; /* buffer-in-use RECEIVE */
    ints[0] = 1;    /* buffer-in-use RECEIVE */
    sink = ints[4];
    finish_receive();
    start_send(ints, 4);
    sink = ints[1];
    ints[2] = 5; /* buffer-in-use SEND */
    finish_send();
    ints[2] = 6;
}

static void gaps_are_free(void)
{
    MPI_Datatype type = every_other_int(4);
    start_receive(ints, 1, type);
    ints[1] = ints[3] + ints[5] + ints[7];
    ((volatile char *)ints)[7] = 0;
    ((volatile char *)ints)[8] = 0; /* buffer-in-use RECEIVE */
    finish_receive();
    MPI_Type_free(&type);
}

static void library_functions(void)
{
    start_receive(ints + 8, 4, MPI_INT);
    memset(ints, 0, 8 * sizeof(int));
    memset(ints, 0, 9 * sizeof(int));               /* buffer-in-use RECEIVE */
    memcpy(others, ints + 4, 6 * sizeof(int));      /* buffer-in-use RECEIVE */
    memmove(ints + 10, ints + 20, 5 * sizeof(int)); /* buffer-in-use RECEIVE */
    snprintf((char *)(ints + 8), 8, "%d", sink);    /* buffer-in-use RECEIVE */
    finish_receive();
}

static void *load_in_thread(void *unused)
{
    sink = ints[0]; /* buffer-in-use RECEIVE */
    return unused;
}

static void another_thread(void)
{
    pthread_t thread;
    start_receive(ints, 1, MPI_INT);
    pthread_create(&thread, NULL, load_in_thread, NULL);
    pthread_join(thread, NULL);
    finish_receive();
}

static void collectives(void)
{
    MPI_Iallreduce(ints, others, 2, MPI_INT, MPI_SUM, SELF, &request); /* REDUCE */
    sink = others[1];                                                  /* buffer-in-use REDUCE */
    MPI_Wait(&request, MPI_STATUS_IGNORE);

    MPI_Comm ring;
    MPI_Cart_create(SELF, 2, (int[]){1, 1}, (int[]){0, 1}, 0, &ring);
    MPI_Ineighbor_allgather(ints, 1, MPI_INT, others, 1, MPI_INT, ring, &request); /* HALO */
    others[0] = others[1];
    sink = others[2]; /* buffer-in-use HALO */
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Comm_free(&ring);
}

static void persistent(void)
{
    MPI_Recv_init(ints, 1, MPI_INT, 0, 0, SELF, &request); /* PERSISTENT */
    ints[0] = 1;
    MPI_Start(&request);
    sink = ints[0]; /* buffer-in-use PERSISTENT */
    finish_receive();
    ints[0] = 2;
    MPI_Request_free(&request);
}

static void partitioned(void)
{
    MPI_Request both[2];
    MPI_Psend_init(ints, 2, 2, MPI_INT, 0, 0, SELF, MPI_INFO_NULL, &both[0]);   /* PSEND */
    MPI_Precv_init(others, 2, 2, MPI_INT, 0, 0, SELF, MPI_INFO_NULL, &both[1]); /* PRECV */
    MPI_Startall(2, both);
    ints[0] = 1;
    MPI_Pready(0, both[0]);
    for (int has_arrived = 0; !has_arrived;)
        MPI_Parrived(both[1], 0, &has_arrived);
    ints[2] = others[1];
    ints[1] = 1;      /* buffer-in-use PSEND */
    sink = others[2]; /* buffer-in-use PRECV */
    MPI_Pready(1, both[0]);
    MPI_Waitall(2, both, MPI_STATUSES_IGNORE);
    ints[1] = others[2];
    MPI_Request_free(&both[0]);
    MPI_Request_free(&both[1]);
}

static void files(void)
{
    MPI_File file;
    MPI_File_open(SELF, "data", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
    MPI_File_iwrite(file, ints, 2, MPI_INT, &request); /* WRITE */
    ints[0] = 3;                                       /* buffer-in-use WRITE */
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_File_read_at_all_begin(file, 0, ints, 2, MPI_INT); /* SPLIT */
    sink = ints[1];                                        /* buffer-in-use SPLIT */
    MPI_File_read_at_all_end(file, ints, MPI_STATUS_IGNORE);
    sink = ints[1];
    MPI_File_close(&file);
}

static void origin_buffers(void)
{
    MPI_Win win = window_of_ints();
    MPI_Win_lock_all(0, win);
    MPI_Get(ints, 1, MPI_INT, 0, 0, 1, MPI_INT, win);   /* GET */
    MPI_Put(others, 1, MPI_INT, 0, 1, 1, MPI_INT, win); /* PUT */
    sink = ints[0];                                     /* buffer-in-use GET */
    others[0] = 7;                                      /* buffer-in-use PUT */
    MPI_Win_flush_local(0, win);
    others[0] = ints[0];
    MPI_Win_unlock_all(win);
    MPI_Win_free(&win);
}

static __attribute__((noinline)) void send_from_own_stack(void)
{
    int local[2] = {1, 2};
    start_send(local, 2);
}

/* NOLINTBEGIN(clang-analyzer-unix.Malloc) */
static void freed_buffers(void)
{
    int *volatile block = calloc(4, sizeof(int));
    start_receive(block + 2, 2, MPI_INT);
    free(block); /* buffer-freed RECEIVE FREE */
    finish_receive();
    MPI_Bcast(block, 1, MPI_INT, 0, SELF); /* buffer-freed FREE */

    int *memory;
    MPI_Alloc_mem(sizeof(int), MPI_INFO_NULL, &memory);
    start_receive(memory, 1, MPI_INT);
    MPI_Free_mem(memory); /* buffer-freed RECEIVE */
    finish_receive();

    send_from_own_stack();
    finish_send();

    MPI_Win win;
    block = malloc(sizeof(int));
    MPI_Win_create(block, sizeof(int), 1, MPI_INFO_NULL, SELF, &win); /* WINDOW */
    free(block);           /* window-freed WINDOW EARLY */
    MPI_Win_fence(0, win); /* buffer-freed EARLY */
    MPI_Win_free(&win);
}

/* NOLINTEND(clang-analyzer-unix.Malloc) */

static __attribute__((noinline)) void broadcast_through_pointer(int *volatile buffer, int count)
{
    MPI_Bcast(buffer, count, MPI_INT, 0, SELF); /* buffer-size */
}

/* A broadcast to oneself moves nothing, so the program survives these. */
static void short_buffers(void)
{
    int local[4] = {0};
    int *block = calloc(8, sizeof(int)); /* BLOCK */
    MPI_Datatype type = every_other_int(5);
    MPI_Bcast(block + 4, 4, MPI_INT, 0, SELF);
    MPI_Bcast(block + 4, 5, MPI_INT, 0, SELF); /* buffer-size */
    MPI_Bcast(block, 1, type, 0, SELF);        /* buffer-size */
    MPI_Bcast(local, 4, MPI_INT, 0, SELF);
    MPI_Bcast(local, 5, MPI_INT, 0, SELF);        /* buffer-size */
    MPI_Bcast(short_global, 5, MPI_INT, 0, SELF); /* buffer-size */
    int *volatile unknown = block + 8;
    MPI_Bcast(unknown, 1, MPI_INT, 0, SELF); /* buffer-size BLOCK */
    unknown = short_global + 1;
    MPI_Bcast(unknown, 4, MPI_INT, 0, SELF); /* buffer-size */
    broadcast_through_pointer(local, 1000);
    MPI_Alloc_mem(sizeof(int), MPI_INFO_NULL, (void *)&unknown); /* LENT */
    MPI_Bcast(unknown, 2, MPI_INT, 0, SELF);                     /* buffer-size LENT */
    MPI_Free_mem(unknown);
    MPI_Type_free(&type);
    free(block);
}

static void wrong_types(void)
{
    float floats[2] = {0};
    double matrix[2][2] = {{0}};
    const long number = 0;
    int *pointer = ints;
    MPI_Bcast(floats, 2, MPI_INT, 0, SELF);                    /* buffer-type */
    MPI_Bcast(matrix, 4, MPI_FLOAT, 0, SELF);                  /* buffer-type */
    MPI_Bcast(&pointer, 1, MPI_INT, 0, SELF);                  /* buffer-type */
    MPI_Reduce(&number, ints, 1, MPI_INT, MPI_SUM, 0, SELF);   /* buffer-type */
    MPI_Gather(ints, 1, MPI_INT, floats, 1, MPI_INT, 0, SELF); /* buffer-type */
    MPI_Bcast(ints, 4, MPI_CHAR, 0, SELF);                     /* buffer-type */
    MPI_Bcast(ints, 1, MPI_UNSIGNED, 0, SELF);                 /* buffer-sign */
}

struct particle {
    char label[3];
    struct {
        double position[2];
    } state;
    int id;
    unsigned flags;
};

static struct particle particles[2];

/* Of the position and one other member. */
static MPI_Datatype particle_type(MPI_Datatype other, MPI_Aint place, MPI_Aint extent)
{
    static MPI_Datatype type = MPI_DATATYPE_NULL;
    if (type != MPI_DATATYPE_NULL)
        MPI_Type_free(&type);
    if (other == MPI_DATATYPE_NULL)
        return type;
    MPI_Datatype plain;
    MPI_Aint places[] = {offsetof(struct particle, state), place};
    MPI_Type_create_struct(2, (int[]){2, 1}, places, (MPI_Datatype[]){MPI_DOUBLE, other}, &plain);
    MPI_Type_create_resized(plain, 0, extent, &type);
    MPI_Type_free(&plain);
    MPI_Type_commit(&type);
    return type;
}

static void structures(void)
{
    enum { ID = offsetof(struct particle, id), FLAGS = ID + 4, SIZE = sizeof(struct particle) };
    struct particle *first = particles;
    MPI_Bcast(first, 2, particle_type(MPI_INT, ID, SIZE), 0, SELF);
    MPI_Bcast(first, 2, particle_type(MPI_CHAR, 1, SIZE), 0, SELF);
    MPI_Bcast(first, 1, particle_type(MPI_FLOAT, ID, SIZE), 0, SELF);          /* buffer-type */
    MPI_Bcast(first + 1, 1, particle_type(MPI_INT, 4, SIZE), 0, SELF);         /* buffer-type */
    MPI_Bcast(&particles[1], 1, particle_type(MPI_INT, FLAGS, SIZE), 0, SELF); /* buffer-sign */
    MPI_Bcast(particles, 2, particle_type(MPI_INT, ID, SIZE - 4), 0, SELF);    /* buffer-type */
    particle_type(MPI_DATATYPE_NULL, 0, 0);
}

static __attribute__((noinline)) void broadcast_local(int *volatile buffer, int count)
{
    MPI_Bcast(buffer, count, MPI_INT, 0, SELF); /* buffer-size */
}

/* Only GCC says enough about the array that is reached through a pointer. */
static void stack_variables(void)
{
    int fixed[3][2] = {{0}};
    int length = world_size + 2;
    int varying[length];
    MPI_Bcast(varying, length, MPI_INT, 0, SELF);
    MPI_Bcast(varying, length + 1, MPI_INT, 0, SELF); /* buffer-size */
    MPI_Bcast(fixed[world_size], 4, MPI_INT, 0, SELF);
#ifdef __clang__
    broadcast_local(fixed[world_size], 1000);
#else
    broadcast_local(fixed[world_size], 5);
#endif
}

static void fitting_types(void)
{
    enum { RED, GREEN } colour = GREEN;
    _Complex double wave = 0;
    long long wide = 0;
    struct {
        double value;
        int index;
    } pair = {0};
    char bytes[8] = {0};
    unsigned natural = 0;
    MPI_Bcast(&natural, 1, MPI_UNSIGNED, 0, SELF);
    MPI_Bcast(&wide, sizeof wide, MPI_CHAR, 0, SELF);
    MPI_Bcast(&colour, 1, MPI_INT, 0, SELF);
    MPI_Bcast(&wave, 2, MPI_DOUBLE, 0, SELF);
    MPI_Bcast(&wide, 1, MPI_INT64_T, 0, SELF);
    MPI_Bcast(&pair.value, 1, MPI_DOUBLE_INT, 0, SELF);
    MPI_Bcast(bytes, 1, MPI_DOUBLE, 0, SELF);
    MPI_Bcast((void *)ints, 1, MPI_FLOAT, 0, SELF);
    MPI_Bcast(ints, 3, MPI_BYTE, 0, SELF);
    MPI_Bcast(ints, 3, MPI_PACKED, 0, SELF);
    MPI_Bcast(&wide, 0, MPI_FLOAT, 0, SELF);
    MPI_Recv(bytes, 100, MPI_INT, MPI_PROC_NULL, 0, SELF, MPI_STATUS_IGNORE);
}

static void joined_objects(void)
{
    int count = 0;
    double *values = calloc(2, sizeof(double));
    MPI_Aint places[2] = {0, (MPI_Aint)values - (MPI_Aint)&count};
    MPI_Datatype type;
    MPI_Type_create_struct(2, (int[]){1, 2}, places, (MPI_Datatype[]){MPI_INT, MPI_DOUBLE}, &type);
    MPI_Type_commit(&type);
    MPI_Bcast(&count, 1, type, 0, SELF);
    MPI_Type_free(&type);
    free(values);
}

int main(int argc, char **argv)
{
    static const struct act acts[] = {
        ACT(loads_and_stores), ACT(gaps_are_free),   ACT(library_functions), ACT(another_thread),
        ACT(collectives),      ACT(persistent),      ACT(partitioned),       ACT(files),
        ACT(origin_buffers),   ACT(freed_buffers),   ACT(short_buffers),     ACT(wrong_types),
        ACT(structures),       ACT(stack_variables), ACT(fitting_types),     ACT(joined_objects),
    };
    return argc < 2 || run_acts(acts, LENGTH(acts), argv + 1);
}
