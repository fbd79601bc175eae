#include "profile/slices.h"

#include <libiberty.h>
#include <string.h>

bool slices_can_last(uint64_t length)
{
    return length % SHORTEST_SLICE == 0 && __builtin_popcountll(length / SHORTEST_SLICE) == 1 &&
           length <= UINT64_MAX / MOST_SLICES;
}

void slices_coarsen(struct slices *list, uint64_t length)
{
    if (!list || list->length == length)
        return;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < list->count; i++) {
        struct slice_cost cost = list->items[i];
        cost.slice = (uint32_t)(cost.slice / (length / list->length));
        if (kept && list->items[kept - 1].slice == cost.slice) {
            list->items[kept - 1].count += cost.count;
            list->items[kept - 1].weight += cost.weight;
        } else {
            list->items[kept++] = cost;
        }
    }
    list->count = kept;
    list->length = length;
}

static struct slices *with_room(struct slices *list, uint64_t length)
{
    if (list && list->count < list->capacity)
        return list;
    uint32_t count = list ? list->count : 0, capacity = count ? 2 * count : 1;
    list = xrealloc(list, sizeof *list + capacity * sizeof *list->items);
    *list = (struct slices){length, count, capacity};
    return list;
}

static struct slice_cost *cost_in(struct slices **list, uint64_t length, uint32_t slice)
{
    /* Times mostly come in order, so the search starts at the end.  */
    uint32_t at = *list ? (*list)->count : 0;
    while (at && (*list)->items[at - 1].slice > slice)
        at--;
    if (at && (*list)->items[at - 1].slice == slice)
        return &(*list)->items[at - 1];
    *list = with_room(*list, length);
    struct slice_cost *cost = &(*list)->items[at];
    memmove(cost + 1, cost, ((*list)->count++ - at) * sizeof *cost);
    *cost = (struct slice_cost){.slice = slice};
    return cost;
}

void slices_add(struct slices **list, uint64_t *length, uint64_t time, uint64_t count,
                uint64_t weight)
{
    if (!*length)
        *length = SHORTEST_SLICE;
    while (time / MOST_SLICES >= *length)
        *length *= 2;
    slices_coarsen(*list, *length);
    struct slice_cost *cost = cost_in(list, *length, (uint32_t)(time / *length));
    cost->count += count;
    cost->weight += weight;
}

void slices_merge(struct slices **list, uint64_t *length, const struct slices *more)
{
    if (more && more->length > *length)
        *length = more->length;
    for (uint32_t i = 0; more && i < more->count; i++)
        slices_add(list, length, more->items[i].slice * more->length, more->items[i].count,
                   more->items[i].weight);
}
