/* The segment, its heap, the pools in it, and the copy kernels. */
#include "shm/copy.h"
#include "shm/heap.h"
#include "shm/pool.h"

#include "test/unit/unit.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static struct segment segment;

static void open_segment(void)
{
    ck_assert(segment_create(&segment));
    heap_init(&segment, sizeof(struct heap));
}

static bool is_filled(const char *data, size_t bytes, char value)
{
    return bytes == 0 || (data[0] == value && memcmp(data, data + 1, bytes - 1) == 0);
}

/* The kernel shows the name that a deleted file had, and "#INODE" if it had none. */
START_TEST(the_segment_never_has_a_name_to_leave_behind)
{
    open_segment();
    char link[64];
    char name[256] = "";
    snprintf(link, sizeof link, "/proc/self/fd/%d", segment.fd);
    ck_assert(readlink(link, name, sizeof name - 1) > 0);
    ck_assert_msg(strstr(name, "/#") || strstr(name, "/memfd:"), "it was %s", name);
}
END_TEST

START_TEST(blocks_are_zeroed_and_never_overlap)
{
    enum { BLOCKS = 64 };
    shm_offset blocks[BLOCKS] = {0};
    size_t sizes[BLOCKS] = {0};
    open_segment();
    for (uint64_t step = 0; step < 1000; step++) {
        int i = (int)(mix64(step) % BLOCKS);
        if (blocks[i]) {
            ck_assert(is_filled(segment_at(&segment, blocks[i]), sizes[i], (char)(i + 1)));
            heap_free(&segment, blocks[i], sizes[i]);
        }
        sizes[i] = mix64(~step) % ((size_t)2 << step % 19);
        blocks[i] = heap_allocate(&segment, sizes[i]);
        char *data = segment_at(&segment, blocks[i]);
        ck_assert(blocks[i] % LINE_PAIR == 0 && is_filled(data, sizes[i], 0));
        ck_assert(segment_offset_of(&segment, data, sizes[i]) == blocks[i]);
        memset(data, i + 1, sizes[i]);
    }
    ck_assert(segment_offset_of(&segment, blocks, 1) == 0);
}
END_TEST

START_TEST(a_large_block_gives_its_pages_back)
{
    const size_t bytes = 40 * MIB; /* more than the first zone */
    struct stat file;
    open_segment();
    shm_offset block = heap_allocate(&segment, bytes);
    memset((char *)segment_at(&segment, block) + bytes - 8 * MIB, 1, 8 * MIB);
    heap_free(&segment, block, bytes);
    fstat(segment.fd, &file);
    ck_assert_int_lt(file.st_blocks * 512, 5 * MIB);
    ck_assert_int_eq(file.st_nlink, 0);
    ck_assert(heap_try_allocate(&segment, SIZE_MAX / 2) == 0);
}
END_TEST

START_TEST(a_pool_reuses_only_returned_chunks)
{
    struct pool pool;
    struct piece pieces[3];
    open_segment();
    pool_init(&pool, &segment, 2 * POOL_CHUNK_BYTES);
    void *first = pool_take(&pool, POOL_CHUNK_BYTES, 0, &pieces[0]);
    void *second = pool_take(&pool, POOL_CHUNK_BYTES, 0, &pieces[1]);
    ck_assert(first && second && first != second);
    ck_assert_ptr_null(pool_take(&pool, 1, 0, &pieces[2]));
    pool_return(second, &pieces[1]);
    ck_assert_ptr_eq(pool_take(&pool, POOL_CHUNK_BYTES, 0, &pieces[2]), second);
    void *spilled = pool_take(&pool, 1, MIB, &pieces[2]);
    ck_assert(spilled && spilled != first && spilled != second);
    free(pool.chunks);
}
END_TEST

static bool copies_exactly(copy_kernel *copy, size_t bytes, size_t shift)
{
    static char from[5000], to[5000];
    for (size_t i = 0; i < bytes + 3; i++)
        from[i] = (char)(mix64(i) | 1);
    memset(to, 0, sizeof to);
    copy(to + shift, from + 3, bytes);
    return is_filled(to, shift, 0) && memcmp(to + shift, from + 3, bytes) == 0 &&
           is_filled(to + shift + bytes, sizeof to - shift - bytes, 0);
}

START_TEST(every_kernel_copies_every_length_and_alignment)
{
    int wrong = 0;
    for (size_t bytes = 0; bytes < 4800; bytes += bytes < 600 ? 1 : 241) {
        for (size_t shift = 0; shift < CACHE_LINE; shift += 7) {
            wrong += !copies_exactly(copy_bytes, bytes, shift);
            for (enum simd_level level = 0; level <= cpu_simd_level(); level++)
                for (enum store_kind kind = 0; kind < STORE_KIND_COUNT; kind++)
                    wrong += bytes > COPY_INLINE_BYTES &&
                             !copies_exactly(copy_kernel_for(level, kind), bytes, shift);
        }
    }
    ck_assert_int_eq(wrong, 0);
}
END_TEST

UNIT_MAIN(the_segment_never_has_a_name_to_leave_behind, blocks_are_zeroed_and_never_overlap,
          a_large_block_gives_its_pages_back, a_pool_reuses_only_returned_chunks,
          every_kernel_copies_every_length_and_alignment)
