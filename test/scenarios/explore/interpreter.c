/* Runs a program of model.py, and appends what its ranks saw to a file.
 *
 * Usage: interpreter FILE STATEMENTS..., with one argument for each rank. A statement is a name, a
 * peer and a tag, and -1 is a wildcard. */
#include <mpi.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_STATEMENTS = 32, MOST_RANKS = 8, TEXT_BYTES = 256, IDS_OF_A_RANK = 100 };

static char seen[TEXT_BYTES];
static int last_seen = -1;
static MPI_Request requests[MOST_STATEMENTS];
static int values[MOST_STATEMENTS];
static int position; /* of the statement, and of its request and value */
static MPI_Win win = MPI_WIN_NULL;

static void see(int value)
{
    last_seen = value;
    snprintf(seen + strlen(seen), sizeof seen - strlen(seen), " %d", value);
}

static int wild(int number, int wildcard)
{
    return number < 0 ? wildcard : number;
}

static bool run_message(const char *name, int peer, int tag)
{
    int *value = &values[position];
    int source = wild(peer, MPI_ANY_SOURCE);
    int flag = 0;
    MPI_Status status;
    tag = wild(tag, MPI_ANY_TAG);
    if (strcmp(name, "send") == 0) {
        MPI_Send(value, 1, MPI_INT, peer, tag, MPI_COMM_WORLD);
    } else if (strcmp(name, "ssend") == 0) {
        MPI_Ssend(value, 1, MPI_INT, peer, tag, MPI_COMM_WORLD);
    } else if (strcmp(name, "isend") == 0) {
        MPI_Isend(value, 1, MPI_INT, peer, tag, MPI_COMM_WORLD, &requests[position]);
    } else if (strcmp(name, "irecv") == 0) {
        MPI_Irecv(value, 1, MPI_INT, source, tag, MPI_COMM_WORLD, &requests[position]);
    } else if (strcmp(name, "recv") == 0) {
        MPI_Recv(value, 1, MPI_INT, source, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        see(*value);
    } else if (strcmp(name, "probe") == 0) {
        MPI_Probe(source, tag, MPI_COMM_WORLD, &status);
        see(status.MPI_SOURCE * IDS_OF_A_RANK);
    } else if (strcmp(name, "iprobe") == 0) {
        MPI_Iprobe(source, tag, MPI_COMM_WORLD, &flag, &status);
        see(flag ? status.MPI_SOURCE * IDS_OF_A_RANK : -1);
    } else {
        return false;
    }
    return true;
}

static void see_request(bool is_complete, int index)
{
    see(is_complete ? values[index] : -1);
}

/* Those that take one request have its position as their peer. */
static bool run_completion(const char *name, int index)
{
    int flag = 0;
    int count = 0;
    int indices[MOST_STATEMENTS];
    if (strcmp(name, "wait") == 0) {
        MPI_Wait(&requests[index], MPI_STATUS_IGNORE);
        see_request(true, index);
    } else if (strcmp(name, "spin") == 0) {
        while (!flag)
            MPI_Test(&requests[index], &flag, MPI_STATUS_IGNORE);
        see_request(true, index);
    } else if (strcmp(name, "test") == 0) {
        MPI_Test(&requests[index], &flag, MPI_STATUS_IGNORE);
        see_request(flag, index);
    } else if (strcmp(name, "testall") == 0) {
        MPI_Testall(position, requests, &flag, MPI_STATUSES_IGNORE);
        see(flag ? 0 : -1);
    } else if (strcmp(name, "testany") == 0) {
        MPI_Testany(position, requests, &index, &flag, MPI_STATUS_IGNORE);
        see_request(index != MPI_UNDEFINED, index);
    } else if (strcmp(name, "waitany") == 0) {
        MPI_Waitany(position, requests, &index, MPI_STATUS_IGNORE);
        see_request(index != MPI_UNDEFINED, index);
    } else if (strcmp(name, "waitsome") == 0) {
        MPI_Waitsome(position, requests, &count, indices, MPI_STATUSES_IGNORE);
        for (int i = 0; i < count; i++)
            see_request(true, indices[i]);
    } else {
        return false;
    }
    return true;
}

static void run_access(const char *name, int target)
{
    int old;
    bool writes = strcmp(name, "write") == 0;
    MPI_Win_lock(writes ? MPI_LOCK_EXCLUSIVE : MPI_LOCK_SHARED, target, 0, win);
    if (strcmp(name, "read") == 0)
        MPI_Get(&old, 1, MPI_INT, target, 0, 1, MPI_INT, win);
    else
        MPI_Fetch_and_op(&values[position], &old, MPI_INT, target, !writes, MPI_REPLACE, win);
    MPI_Win_unlock(target, win);
    see(old);
}

static void run(const char *name, int peer, int tag)
{
    int *value = &values[position];
    if (run_message(name, peer, tag) || run_completion(name, peer))
        return;
    if (strcmp(name, "barrier") == 0)
        MPI_Barrier(MPI_COMM_WORLD);
    else if (strcmp(name, "bcast") == 0)
        MPI_Bcast(&(int){0}, 1, MPI_INT, peer, MPI_COMM_WORLD);
    else if (strcmp(name, "reduce") == 0)
        MPI_Reduce(value, &(int){0}, 1, MPI_INT, MPI_SUM, peer, MPI_COMM_WORLD);
    else
        run_access(name, peer);
}

/* "swap" exchanges the next two statements if what the rank saw last came from its peer. */
static void run_all(char *text, int rank)
{
    struct {
        char name[16];
        int peer, tag;
    } statements[MOST_STATEMENTS + 1];
    int count = 0;
    for (char *word = strtok(text, " "); word; word = strtok(NULL, " "), count++) {
        snprintf(statements[count].name, sizeof statements[count].name, "%s", word);
        statements[count].peer = (int)strtol(strtok(NULL, " "), NULL, 10);
        statements[count].tag = (int)strtol(strtok(NULL, " "), NULL, 10);
    }
    for (position = 0; position < count; position++) {
        requests[position] = MPI_REQUEST_NULL;
        values[position] = rank * IDS_OF_A_RANK + position;
        if (strcmp(statements[position].name, "swap") != 0) {
            run(statements[position].name, statements[position].peer, statements[position].tag);
        } else if (last_seen >= 0 && last_seen / IDS_OF_A_RANK == statements[position].peer) {
            statements[count] = statements[position + 1];
            statements[position + 1] = statements[position + 2];
            statements[position + 2] = statements[count];
        }
    }
    MPI_Waitall(count, requests, MPI_STATUSES_IGNORE);
    for (int i = 0; i < count; i++)
        if (strcmp(statements[i].name, "irecv") == 0)
            see(values[i]);
}

static void write_outcome(const char *path, int rank, int size)
{
    char all[MOST_RANKS][TEXT_BYTES];
    MPI_Gather(seen, TEXT_BYTES, MPI_CHAR, all, TEXT_BYTES, MPI_CHAR, 0, MPI_COMM_WORLD);
    FILE *file = rank == 0 ? fopen(path, "a") : NULL;
    for (int i = 0; file && i < size; i++)
        fprintf(file, "%s%c", all[i], i + 1 < size ? '/' : '\n');
    if (file)
        fclose(file);
}

int main(int argc, char **argv)
{
    int rank;
    int memory[2] = {-1, -1};
    bool needs_window = false;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int i = 2; i < argc; i++)
        needs_window |=
            strstr(argv[i], "read") || strstr(argv[i], "write") || strstr(argv[i], "fetch");
    if (needs_window)
        MPI_Win_create(memory, sizeof memory, sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    run_all(argv[2 + rank], rank);
    write_outcome(argv[1], rank, argc - 2);
    if (needs_window)
        MPI_Win_free(&win);
    MPI_Finalize();
    return 0;
}
