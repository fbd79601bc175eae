#include "base/sort.h"

#include "base/array.h"

#include <libiberty.h>

enum { RADIX = 1 << 11 };

/* These are sorted in place of the items, which then move only once.  */
struct keyed_item {
    uint64_t key;
    const char *item;
};

struct tie_breaker {
    int (*compare)(const void *, const void *);
};

static int compare_tied(const void *left, const void *right, void *context)
{
    const struct keyed_item *a = left, *b = right;
    int order = ((const struct tie_breaker *)context)->compare(a->item, b->item);
    return order ? order : COMPARE(a->item, b->item);
}

/* Gives whichever of FROM and TO has the result.  Bits in which no keys differ are passed over.  */
static struct keyed_item *sort_by_radix(struct keyed_item *from, struct keyed_item *to,
                                        size_t count)
{
    uint64_t varying = 0;
    for (size_t i = 1; i < count; i++)
        varying |= from[i].key ^ from[0].key;
    while (varying) {
        int shift = __builtin_ctzll(varying);
        varying &= ~((uint64_t)(RADIX - 1) << shift);
        size_t ends[RADIX] = {0};
        for (size_t i = 0; i < count; i++)
            ends[(from[i].key >> shift) % RADIX]++;
        for (size_t digit = 1; digit < RADIX; digit++)
            ends[digit] += ends[digit - 1];
        for (size_t i = count; i-- > 0;)
            to[--ends[(from[i].key >> shift) % RADIX]] = from[i];
        struct keyed_item *emptied = from;
        from = to;
        to = emptied;
    }
    return from;
}

static void break_ties(struct keyed_item *keyed, size_t count, struct tie_breaker ties)
{
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && keyed[end].key == keyed[first].key)
            end++;
        if (end - first > 1)
            qsort_r(keyed + first, end - first, sizeof *keyed, compare_tied, &ties);
    }
}

void sort_by_key(void *items, size_t count, size_t item_size, uint64_t (*key_of)(const void *),
                 int (*compare)(const void *, const void *))
{
    if (count < 2)
        return;
    char *unsorted = xmemdup(items, count * item_size, count * item_size);
    struct keyed_item *room = xmalloc(2 * count * sizeof *room);
    for (size_t i = 0; i < count; i++)
        room[i] = (struct keyed_item){key_of(unsorted + i * item_size), unsorted + i * item_size};
    struct keyed_item *keyed = sort_by_radix(room, room + count, count);
    if (compare)
        break_ties(keyed, count, (struct tie_breaker){compare});
    for (size_t i = 0; i < count; i++)
        memcpy((char *)items + i * item_size, keyed[i].item, item_size);
    free(room);
    free(unsorted);
}
