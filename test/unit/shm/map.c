#include "shm/base/map.h"
#include "shm/base/numbering.h"
#include "test/unit/unit.h"

#include <string.h>

enum { NODES = 300, KEYS = 200, STEPS = 6000 };

/* The first is unused, as a map in shared memory requires. */
static struct map_node nodes[1 + NODES];

/* The model: a sorted array. */
static struct map_node *sorted[NODES];
static int count;

static int count_up_to(uint64_t number)
{
    int below = 0;
    while (below < count && sorted[below]->key.number <= number)
        below++;
    return below;
}

static void insert(struct map *map, uint64_t number)
{
    struct map_node *node = &nodes[1];
    while (node->size)
        node++;
    int at = count_up_to(number);
    memmove(&sorted[at + 1], &sorted[at], (size_t)(count++ - at) * sizeof(struct map_node *));
    sorted[at] = node;
    map_insert(map, node, number_key(number));
}

static void remove_at(struct map *map, int at)
{
    map_remove(map, sorted[at]);
    sorted[at]->size = 0;
    memmove(&sorted[at], &sorted[at + 1], (size_t)(--count - at) * sizeof(struct map_node *));
}

/* Returns the subtree's weight, or -1 if its sizes or balance are wrong. */
static int64_t weigh(const struct map *map, uintptr_t link)
{
    if (!link)
        return 1;
    const struct map_node *node = (const struct map_node *)(map->base + link);
    int64_t left = weigh(map, node->children[0]), right = weigh(map, node->children[1]);
    bool is_sound = left > 0 && left <= 3 * right && right <= 3 * left;
    return is_sound && left + right == node->size + 1 ? left + right : -1;
}

static bool agrees_with_model(const struct map *map, uint64_t number)
{
    int below = count_up_to(number);
    struct map_node *floor = below ? sorted[below - 1] : NULL;
    bool agrees =
        weigh(map, map->root) == count + 1 && map_size(map) == count &&
        map_floor(map, number_key(number)) == floor &&
        map_find(map, number_key(number)) == (floor && floor->key.number == number ? floor : NULL);
    for (int i = -1; i <= count; i++)
        agrees &= map_at(map, i) == (i >= 0 && i < count ? sorted[i] : NULL);
    return agrees;
}

static void take_random_steps(struct map map)
{
    memset(nodes, 0, sizeof nodes);
    count = 0;
    for (uint64_t step = 0; step < STEPS; step++) {
        uint64_t lot = mix64(step);
        bool is_growing = step / 1000 % 2 == 0;
        if (count == 0 || (count < NODES && (lot % 4 > 0) == is_growing))
            insert(&map, step < 1000 ? step / 5 : (lot >> 8) % KEYS);
        else
            remove_at(&map, (int)((lot >> 8) % (uint64_t)count));
        if (!agrees_with_model(&map, (lot >> 32) % KEYS))
            ck_abort_msg("the map is wrong after step %d", (int)step);
    }
}

START_TEST(behaves_as_a_sorted_array_and_stays_balanced)
{
    take_random_steps((struct map){0});
    take_random_steps((struct map){.base = (uintptr_t)nodes});
}

START_TEST(works_in_a_block_that_has_moved)
{
    static struct map_node copy[1 + NODES];
    struct map map = {.base = (uintptr_t)nodes};
    for (int i = 1; i <= NODES; i++)
        map_insert(&map, &nodes[i], number_key((uint64_t)i));
    memcpy(copy, nodes, sizeof nodes);
    map.base = (uintptr_t)copy;
    for (int i = 1; i <= NODES; i++)
        ck_assert_ptr_eq(map_find(&map, number_key((uint64_t)i)), &copy[i]);
}

START_TEST(finds_text)
{
    static const char *const words[] = {"pear", "apple", "", "peach"};
    struct map map = {0};
    for (size_t i = 0; i < ARRAY_LENGTH(words); i++)
        map_insert(&map, &nodes[i], text_key(words[i]));
    ck_assert_ptr_eq(map_find(&map, text_key((char[]){"peach"})), &nodes[3]);
    ck_assert_ptr_null(map_find(&map, text_key("pea")));
    map_remove(&map, &nodes[0]);
    ck_assert_ptr_eq(map_last(&map), &nodes[3]);
}

START_TEST(a_numbering_uses_freed_numbers_again)
{
    struct numbering numbering = {0};
    for (int i = 0; i < NODES; i++)
        ck_assert_int_eq(numbering_add(&numbering, &nodes[i]), i);
    numbering_remove(&numbering, 3);
    numbering_remove(&numbering, 9);
    ck_assert_ptr_null(numbering_find(&numbering, 3));
    ck_assert_ptr_null(numbering_find(&numbering, -1));
    ck_assert_ptr_null(numbering_find(&numbering, NODES));
    ck_assert_ptr_eq(numbering_find(&numbering, 4), &nodes[4]);
    ck_assert_int_eq(numbering_add(&numbering, nodes), 9);
    ck_assert_int_eq(numbering_add(&numbering, nodes), 3);
    ck_assert_int_eq(numbering_add(&numbering, nodes), NODES);
    free(numbering.places);
}

UNIT_MAIN(behaves_as_a_sorted_array_and_stays_balanced, works_in_a_block_that_has_moved, finds_text,
          a_numbering_uses_freed_numbers_again)
