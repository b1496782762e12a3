/* Records of several lengths lap a small ring, and each side sleeps until the other rings. */
#include "shm/ring.h"
#include "test/order/order.h"

enum { WRITER, READER };
enum { CELLS = 16, RECORDS = 200, LENGTHS = 25 };

struct series {
    struct ring_record record;
    uint64_t items[];
};

static alignas(LINE_PAIR) char memory[4 * KIB];
static struct ring_writer writer;
static struct ring_reader reader;

static void prepare(void)
{
    writer = ring_start_writing((struct ring *)memory, CELLS);
    reader = ring_start_reading((struct ring *)memory);
}

static void write_record(uint64_t number)
{
    size_t bytes = sizeof(struct series) + number % LENGTHS * sizeof number;
    AWAIT(ring_has_room(&writer, bytes));
    struct series *numbers = ring_reserve(&writer);
    for (size_t i = 0; i < number % LENGTHS; i++)
        numbers->items[i] = number;
    ring_commit(&writer, 0, bytes);
    doorbell_ring(&processes[READER].bell);
}

static void read_record(uint64_t number)
{
    const struct series *numbers;
    AWAIT((numbers = (const struct series *)ring_peek(&reader)));
    for (size_t i = 0; i < number % LENGTHS; i++)
        expect(numbers->items[i] == number, "the record as it was written");
    ring_consume(&reader, &numbers->record);
    doorbell_ring_for_room(&processes[WRITER].bell);
}

static void run(int rank)
{
    for (uint64_t number = 0; number < RECORDS; number++)
        IN_TURN(rank == WRITER ? write_record(number) : read_record(number));
}

const struct scenario ring_scenario = {
    "ring", 2, prepare, run, {"ring_commit", "ring_peek", "ring_consume", "ring_cells_in_use"},
};
