/* Sends messages in a way that the first argument names. Rank 0 prints MiB of memory, as each way
 * says. Usage: messages WAY BYTES COUNT */
#include "test/scenarios/coll/segment.h"

enum { KIB = 1 << 10, MIB = 1 << 20, LONGEST = 64 * KIB };
enum { AT_ONCE, LATER, SIGNAL };

static char data[LONGEST];

static void send_number(int number, int bytes, int to, int tag)
{
    memcpy(data + bytes - sizeof number, &number, sizeof number);
    MPI_Send(data, bytes, MPI_BYTE, to, tag, MPI_COMM_WORLD);
}

static void expect_number(int number, int bytes, int from, int tag)
{
    MPI_Recv(data, bytes, MPI_BYTE, from, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    EXPECT(memcmp(data + bytes - sizeof number, &number, sizeof number) == 0);
}

static int64_t own_bytes(const char *label)
{
    char status[4096] = "";
    FILE *file = fopen("/proc/self/status", "r");
    EXPECT(file && fread(status, 1, sizeof status - 1, file) > 0 && fclose(file) == 0);
    return KIB * strtoll(strstr(status, label) + strlen(label), NULL, 10);
}

static void print(int64_t bytes)
{
    if (world_rank == 0)
        printf("%" PRId64 "\n", bytes / MIB);
}

static int64_t memory_of_rank(void)
{
    return segment_bytes() + own_bytes("RssAnon:");
}

/* Stays inside or outside MPI until memory has stopped growing. */
static int64_t let_pile_up(bool inside_mpi)
{
    int64_t before;
    int64_t now = memory_of_rank();
    do {
        before = now;
        for (double end = MPI_Wtime() + 0.05; MPI_Wtime() < end; usleep(inside_mpi ? 0 : 1000))
            for (int i = 0; inside_mpi && i < 100; i++)
                MPI_Iprobe(1, SIGNAL, MPI_COMM_WORLD, &(int){0}, MPI_STATUS_IGNORE);
        now = memory_of_rank();
    } while (now > before);
    return now;
}

/* All others flood rank 0. Prints the segment and its own growth at the worst, and afterwards. */
static void flood(int bytes, int count)
{
    int64_t start = own_bytes("RssAnon:");
    if (world_rank == 0) {
        let_pile_up(false);
        print(let_pile_up(true) - start);
    }
    for (int i = 0; i < count; i++) {
        if (world_rank > 0)
            send_number(i, bytes, 0, LATER);
        for (int rank = 1; world_rank == 0 && rank < world_size; rank++)
            expect_number(i, bytes, rank, LATER);
    }
    print(memory_of_rank() - start);
}

/* Short messages to the last rank stay unreceived, among long ones that rank 1 takes at once.
 * Prints the segment. */
static void stragglers(int bytes, int count)
{
    enum { LONG_BYTES = 32 * KIB };
    int last = world_size - 1;
    for (int i = 0; i < count && world_rank == 0; i++) {
        send_number(i, bytes, last, LATER);
        send_number(i, LONG_BYTES, 1, AT_ONCE);
        expect_number(i, sizeof i, 1, SIGNAL);
    }
    for (int i = 0; i < count && world_rank == 1; i++) {
        expect_number(i, LONG_BYTES, 0, AT_ONCE);
        send_number(i, sizeof i, 0, SIGNAL);
    }
    print(segment_bytes());
    MPI_Barrier(MPI_COMM_WORLD);
    for (int i = 0; i < count && world_rank == last; i++)
        expect_number(i, bytes, 0, LATER);
}

/* Every rank has `count` sends pending to every other. Prints the segment afterwards. */
static void burst(int bytes, int count, __typeof__(MPI_Isend) *start)
{
    int total = count * world_size;
    MPI_Request *requests = job_allocate((size_t)total * sizeof *requests);
    for (int i = 0; i < total; i++)
        start(data, bytes, MPI_BYTE, i / count, LATER, MPI_COMM_WORLD, &requests[i]);
    char *incoming = job_allocate((size_t)bytes);
    for (int i = 0; i < total; i++)
        MPI_Recv(incoming, bytes, MPI_BYTE, MPI_ANY_SOURCE, LATER, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
    MPI_Waitall(total, requests, MPI_STATUSES_IGNORE);
    MPI_Barrier(MPI_COMM_WORLD);
    print(segment_bytes());
    free(incoming);
    free(requests);
}

static void standard_burst(int bytes, int count)
{
    burst(bytes, count, MPI_Isend);
}

static void synchronous_burst(int bytes, int count)
{
    burst(bytes, count, MPI_Issend);
}

/* Prints the segment, the page tables and the private memory of all ranks, after `count` rounds. */
static void all_to_all(int bytes, int count)
{
    int *counts = job_allocate((size_t)world_size * sizeof *counts);
    int *starts = job_allocate((size_t)world_size * sizeof *starts);
    int *zeros = job_allocate((size_t)world_size * sizeof *zeros);
    char *incoming = job_allocate((size_t)world_size * (size_t)bytes);
    for (int rank = 0; rank < world_size; rank++) {
        counts[rank] = bytes;
        starts[rank] = rank * bytes;
    }
    fill_pattern(data, (size_t)bytes, world_rank);
    for (int round = 0; round < count; round++)
        MPI_Alltoallv(data, counts, zeros, MPI_BYTE, incoming, counts, starts, MPI_BYTE,
                      MPI_COMM_WORLD);
    for (int rank = 0; rank < world_size; rank++)
        EXPECT(has_pattern(incoming + starts[rank], (size_t)bytes, rank));
    free(counts);
    free(starts);
    free(zeros);
    free(incoming);

    MPI_Barrier(MPI_COMM_WORLD);
    int64_t own[] = {own_bytes("VmPTE:"), own_bytes("RssAnon:")};
    int64_t all[LENGTH(own)] = {0};
    MPI_Reduce(own, all, LENGTH(own), MPI_INT64_T, MPI_SUM, 0, MPI_COMM_WORLD);
    print(segment_bytes());
    print(all[0]);
    print(all[1]);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(int bytes, int count);
    } ways[] = {{"flood", flood},
                {"stragglers", stragglers},
                {"standard_burst", standard_burst},
                {"synchronous_burst", synchronous_burst},
                {"all_to_all", all_to_all}};
    job_start();
    EXPECT_EQUAL(argc, 4);
    for (int i = 0; i < LENGTH(ways); i++)
        if (strcmp(argv[1], ways[i].name) == 0)
            ways[i].run((int)strtol(argv[2], NULL, 10), (int)strtol(argv[3], NULL, 10));
    return job_finish();
}
