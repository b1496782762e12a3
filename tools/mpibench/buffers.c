#include "buffers.h"

#include "pattern.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum { PAGE = 4096, FEWEST_COPIES = 2, MOST_COPIES = 256, BYTES_OF_COPIES = 8 * MIB };

/* Prefetchers stop at the end of a page, so none brings in the next copy. */
static size_t whole_pages(size_t bytes)
{
    return (bytes / PAGE + 1) * PAGE;
}

bool buffers_can_be_cold(const struct benchmark *benchmark)
{
    return benchmark->unit > 0 && !benchmark->family->touches_its_data;
}

bool buffers_plan(struct bench *bench)
{
    bench->is_cold = bench->options->is_cold && buffers_can_be_cold(bench->benchmark);
    bench->copies = 1;
    bench->send_stride = bench->receive_stride = 0;
    if (bench->is_cold) {
        bench->send_stride = whole_pages(bench->send_bytes);
        bench->receive_stride = whole_pages(bench->receive_bytes);
        size_t both = bench->send_stride + bench->receive_stride;
        for (bench->copies = MOST_COPIES; bench->copies > FEWEST_COPIES; bench->copies /= 2)
            if ((size_t)bench->copies * both <= BYTES_OF_COPIES)
                break;
    }
    int64_t bytes = (int64_t)(bench->send_bytes + bench->receive_bytes) * bench->copies;
    return bench->send_bytes <= INT_MAX && bench->receive_bytes <= INT_MAX &&
           bytes * bench->size <= bench->options->memory;
}

static char *get_copies(const struct bench *bench, size_t bytes_of_one)
{
    size_t bytes = whole_pages(bytes_of_one) * (size_t)bench->copies;
    char *buffer = NULL;
    if (bench->options->uses_alloc_mem)
        MPI_Alloc_mem((MPI_Aint)bytes, MPI_INFO_NULL, &buffer);
    else
        buffer = aligned_alloc(PAGE, bytes);
    return need_memory(buffer);
}

void buffers_allocate(struct bench *bench)
{
    bench->first_send = get_copies(bench, bench->send_bytes);
    bench->first_receive = get_copies(bench, bench->receive_bytes);
    use_buffers_of(bench, 0);
}

static void free_copies(const struct bench *bench, char *buffer)
{
    if (bench->options->uses_alloc_mem)
        MPI_Free_mem(buffer);
    else
        free(buffer);
}

void buffers_free(struct bench *bench)
{
    free_copies(bench, bench->first_send);
    free_copies(bench, bench->first_receive);
}

void buffers_fill(struct bench *bench, int64_t steps)
{
    bench->seed++;
    for (int64_t step = 0; step < steps && step < bench->copies; step++) {
        use_buffers_of(bench, step);
        memset(bench->receive, CLEARED_BYTE, bench->receive_bytes);
        bench->benchmark->family->fill(bench);
        if (bench->is_cold) {
            evict(bench->send, bench->send_bytes);
            evict(bench->receive, bench->receive_bytes);
        }
    }
}

static void evict_line(const char *byte)
{
#if defined(__x86_64__)
    __builtin_ia32_clflush(byte);
#elif defined(__aarch64__)
    __asm__ volatile("dc civac, %0" : : "r"(byte) : "memory");
#else
    (void)byte;
    abort_job("--cold needs x86-64 or aarch64");
#endif
}

void evict(const char *data, size_t bytes)
{
    for (size_t offset = 0; offset < bytes; offset += CACHE_LINE)
        evict_line(data + offset);
    /* Data that starts within a line reaches into one more. */
    if (bytes > 0)
        evict_line(data + bytes - 1);
}
