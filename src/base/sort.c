#include "base/sort.h"

#include "base/array.h"

#include <libiberty.h>

/* Wide digits take fewer passes, but each has more to set up.  */
enum { FEW_ITEMS = 24, NARROW_DIGITS = 1 << 8, WIDE_DIGITS = 1 << 12 };

/* These are sorted in place of the items, which then move only once.  */
struct keyed_item {
    uint64_t key;
    const char *item;
};

struct tie_breaker {
    int (*compare)(const void *, const void *);
};

static int compare_keyed(const void *left, const void *right, void *context)
{
    const struct keyed_item *a = left, *b = right;
    const struct tie_breaker *ties = context;
    if (a->key != b->key)
        return COMPARE(a->key, b->key);
    int order = ties->compare ? ties->compare(a->item, b->item) : 0;
    return order ? order : COMPARE(a->item, b->item);
}

static void sort_by_comparing(struct keyed_item *keyed, size_t count, struct tie_breaker *ties)
{
    if (count > FEW_ITEMS) {
        qsort_r(keyed, count, sizeof *keyed, compare_keyed, ties);
        return;
    }
    for (size_t i = 1; i < count; i++) {
        struct keyed_item next = keyed[i];
        size_t at = i;
        for (; at && compare_keyed(&keyed[at - 1], &next, ties) > 0; at--)
            keyed[at] = keyed[at - 1];
        keyed[at] = next;
    }
}

/* Gives whichever of FROM and TO has the result.  Bits in which no keys differ are passed over.  */
static struct keyed_item *sort_by_radix(struct keyed_item *from, struct keyed_item *to,
                                        size_t count)
{
    uint64_t varying = 0;
    bool is_sorted = true;
    for (size_t i = 1; i < count; i++) {
        varying |= from[i].key ^ from[0].key;
        is_sorted &= from[i - 1].key <= from[i].key;
    }
    size_t ends[WIDE_DIGITS], mask = (count < WIDE_DIGITS ? NARROW_DIGITS : WIDE_DIGITS) - 1;
    while (varying && !is_sorted) {
        int shift = __builtin_ctzll(varying);
        varying &= ~((uint64_t)mask << shift);
        memset(ends, 0, (mask + 1) * sizeof *ends);
        for (size_t i = 0; i < count; i++)
            ends[from[i].key >> shift & mask]++;
        for (size_t digit = 0, end = 0; digit <= mask; digit++)
            ends[digit] = end += ends[digit];
        for (size_t i = count; i-- > 0;)
            to[--ends[from[i].key >> shift & mask]] = from[i];
        struct keyed_item *emptied = from;
        from = to;
        to = emptied;
    }
    return from;
}

static void break_ties(struct keyed_item *keyed, size_t count, struct tie_breaker *ties)
{
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && keyed[end].key == keyed[first].key)
            end++;
        if (end - first > 1)
            sort_by_comparing(keyed + first, end - first, ties);
    }
}

/* A stretch at a time, where its items stay within it: in an array that was nearly in order, those
   are short and stay in the cache.  */
static void move_items(char *items, size_t count, size_t item_size, const struct keyed_item *order)
{
    char *spare = xmalloc(count * item_size);
    const char *furthest = items;
    for (size_t first = 0, last = 0; last < count; last++) {
        furthest = order[last].item > furthest ? order[last].item : furthest;
        if (furthest != items + last * item_size)
            continue;
        if (first < last) {
            for (size_t i = first; i <= last; i++)
                memcpy(spare + (i - first) * item_size, order[i].item, item_size);
            memcpy(items + first * item_size, spare, (last + 1 - first) * item_size);
        }
        first = last + 1;
    }
    free(spare);
}

void sort_by_key(void *items, size_t count, size_t item_size, uint64_t (*key_of)(const void *),
                 int (*compare)(const void *, const void *))
{
    if (count < 2)
        return;
    struct tie_breaker ties = {compare};
    struct keyed_item *room = xmalloc(2 * count * sizeof *room), *keyed = room;
    for (size_t i = 0; i < count; i++) {
        const char *item = (const char *)items + i * item_size;
        keyed[i] = (struct keyed_item){key_of(item), item};
    }
    if (count <= FEW_ITEMS) {
        sort_by_comparing(keyed, count, &ties);
    } else {
        keyed = sort_by_radix(keyed, room + count, count);
        if (compare)
            break_ties(keyed, count, &ties);
    }
    move_items(items, count, item_size, keyed);
    free(room);
}
