/* Every way to move one long message. `make soak` gives it more than 4 GiB, so that a half of it
 * passes 2 GiB too. Usage: huge [BYTES]
 *
 * Ranks: 2
 */
#include "test/jobs/job.h"

enum { BLOCK_WORDS = 3, CALLS_FOR_A_BOARD = 8 };

/* Each rank has one buffer of `bytes`, which a collective uses as two halves. */
static MPI_Count word_count, bytes, half_words, half_bytes;
static uint64_t round_number;

static uint64_t word_from(int rank, MPI_Count index)
{
    return ((uint64_t)index + round_number) * 0x9e3779b97f4a7c15U + (uint64_t)rank;
}

/* Nothing that an earlier round left will pass for this one's data. */
static void start_round(uint64_t *words)
{
    round_number++;
    for (MPI_Count i = 0; i < word_count; i++)
        words[i] = word_from(world_rank, i);
}

static void expect_words(const uint64_t *words, MPI_Count count, int rank, MPI_Count first)
{
    for (MPI_Count i = 0; i < count; i++)
        EXPECT_EQUAL(words[i], word_from(rank, first + i));
}

static void expect_bytes(const MPI_Status *status, MPI_Count wanted)
{
    MPI_Count count;
    MPI_Get_count_c(status, MPI_BYTE, &count);
    EXPECT_EQUAL(count, wanted);
}

static void send_whole(uint64_t *words)
{
    start_round(words);
    if (world_rank == 0) {
        MPI_Send_c(words, bytes, MPI_BYTE, 1, 0, MPI_COMM_WORLD);
        return;
    }
    MPI_Status status;
    MPI_Probe(0, 0, MPI_COMM_WORLD, &status);
    expect_bytes(&status, bytes);
    MPI_Recv_c(words, bytes, MPI_BYTE, 0, 0, MPI_COMM_WORLD, &status);
    expect_bytes(&status, bytes);
    expect_words(words, word_count, 0, 0);
}

/* Every other block, as one element of a type that is itself huge. */
static void send_scattered(uint64_t *words)
{
    MPI_Datatype blocks;
    MPI_Type_vector_c(half_words / BLOCK_WORDS, BLOCK_WORDS, 2L * BLOCK_WORDS, MPI_UINT64_T,
                      &blocks);
    MPI_Type_commit(&blocks);
    start_round(words);
    if (world_rank == 0) {
        MPI_Ssend(words, 1, blocks, 1, 0, MPI_COMM_WORLD);
    } else {
        MPI_Recv(words, 1, blocks, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        for (MPI_Count i = 0; i < word_count; i++)
            EXPECT_EQUAL(words[i], word_from(i / BLOCK_WORDS % 2 != 0, i));
    }
    MPI_Type_free(&blocks);
}

static void send_buffered(uint64_t *words)
{
    start_round(words);
    if (world_rank == 0) {
        MPI_Bsend_c(words, half_bytes, MPI_BYTE, 1, 0, MPI_COMM_WORLD);
        MPI_Buffer_flush();
    } else {
        MPI_Recv_c(words, half_bytes, MPI_BYTE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        expect_words(words, half_words, 0, 0);
    }
}

static void send_partitioned(uint64_t *words)
{
    MPI_Request request;
    start_round(words);
    if (world_rank == 0)
        MPI_Psend_init(words, 2, half_bytes, MPI_BYTE, 1, 0, MPI_COMM_WORLD, MPI_INFO_NULL,
                       &request);
    else
        MPI_Precv_init(words, 1, bytes, MPI_BYTE, 0, 0, MPI_COMM_WORLD, MPI_INFO_NULL, &request);
    MPI_Start(&request);
    if (world_rank == 0)
        MPI_Pready_range(0, 1, request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Request_free(&request);
    expect_words(words, word_count, 0, 0);
}

static void exclusive_or_bytes(void *in, void *inout, int *count, MPI_Datatype *type)
{
    (void)type;
    for (int i = 0; i < *count; i++)
        ((unsigned char *)inout)[i] ^= ((const unsigned char *)in)[i];
}

static void reduce_halves(uint64_t *words, MPI_Op exclusive_or, MPI_Comm comm)
{
    start_round(words);
    MPI_Allreduce_c(words, words + half_words, half_bytes, MPI_BYTE, exclusive_or, comm);
    for (MPI_Count i = 0; i < half_words; i++)
        EXPECT_EQUAL(words[half_words + i], word_from(0, i) ^ word_from(1, i));
}

static void collectives(uint64_t *words, MPI_Comm comm)
{
    start_round(words);
    MPI_Bcast_c(words, bytes, MPI_BYTE, 1, comm);
    expect_words(words, word_count, 1, 0);

    start_round(words);
    MPI_Allgather_c(MPI_IN_PLACE, 0, MPI_BYTE, words, half_bytes, MPI_BYTE, comm);
    expect_words(words, half_words, 0, 0);
    expect_words(words + half_words, half_words, 1, half_words);

    reduce_halves(words, MPI_BXOR, comm);
}

/* A communicator's first collectives are messages, and later ones meet on its board. */
static void collectives_both_ways(uint64_t *words)
{
    MPI_Comm comm;
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    collectives(words, comm);
    for (int i = 0; i < CALLS_FOR_A_BOARD; i++)
        MPI_Barrier(comm);
    collectives(words, comm);
    MPI_Comm_free(&comm);
}

static void put_and_get(uint64_t *words)
{
    MPI_Win win;
    MPI_Win_create(words, bytes, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    start_round(words);
    MPI_Win_fence(0, win);
    if (world_rank == 0) {
        MPI_Put_c(words, half_bytes, MPI_BYTE, 1, 0, half_bytes, MPI_BYTE, win);
        MPI_Get_c(words + half_words, half_bytes, MPI_BYTE, 1, half_bytes, half_bytes, MPI_BYTE,
                  win);
    }
    MPI_Win_fence(0, win);
    expect_words(words, half_words, 0, 0);
    expect_words(words + half_words, half_words, 1, half_words);
    MPI_Win_free(&win);
}

static void move_every_way(uint64_t *words)
{
    send_whole(words);
    send_scattered(words);
    send_buffered(words);
    send_partitioned(words);
    collectives_both_ways(words);
    put_and_get(words);
}

int main(int argc, char **argv)
{
    job_start();
    MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 0);
    MPI_Count wanted = argc > 1 ? strtoll(argv[1], NULL, 10) : 5000000;
    half_words = wanted / 2 / (MPI_Count)sizeof(uint64_t) / BLOCK_WORDS * BLOCK_WORDS;
    half_bytes = half_words * (MPI_Count)sizeof(uint64_t);
    word_count = 2 * half_words;
    bytes = 2 * half_bytes;

    uint64_t *words = job_allocate((size_t)bytes);
    move_every_way(words);
    /* The operation takes an int count, so a huge reduction must reach it in parts. */
    MPI_Op op;
    MPI_Op_create(exclusive_or_bytes, true, &op);
    reduce_halves(words, op, MPI_COMM_WORLD);
    MPI_Op_free(&op);
    free(words);

    MPI_Alloc_mem(bytes, MPI_INFO_NULL, &words);
    move_every_way(words);
    MPI_Free_mem(words);
    return job_finish();
}
