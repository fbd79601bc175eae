/* Growing arrays.  All zeros is an empty one.  Growth moves the items, and exits if memory
   has run out.  */
#ifndef MLFILT_BASE_ARRAY_H
#define MLFILT_BASE_ARRAY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define ARRAY(type)                                                                                \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }

/* Append a zeroed item and give its address.  */
#define ARRAY_PUSH(array)                                                                          \
    ((array).items = array_room((array).items, (array).count, &(array).capacity,                   \
                                sizeof(__typeof__(*(array).items))),                               \
     &(array).items[(array).count++])

/* Append zeroed items until INDEX is one.  */
#define ARRAY_REACH(array, index)                                                                  \
    while ((array).count <= (index))                                                               \
    (void)ARRAY_PUSH(array)

/* Make room for TOTAL items, so that a long array need not move as it grows.  */
#define ARRAY_RESERVE(array, total)                                                                \
    ((array).items = array_reserve((array).items, total, &(array).capacity,                        \
                                   sizeof(__typeof__(*(array).items))))

#define ARRAY_LAST(array) ((array).items[(array).count - 1])

#define ARRAY_EACH(item, array)                                                                    \
    for (__typeof__(*(array).items) *item = (array).items;                                         \
         (array).count && (item) < (array).items + (array).count; (item)++)

#define ARRAY_SORT(array, compare)                                                                 \
    ((array).count                                                                                 \
         ? qsort((array).items, (array).count, sizeof(__typeof__(*(array).items)), compare)        \
         : (void)0)

/* COMPARE gets CONTEXT as its third argument.  */
#define ARRAY_SORT_WITH(array, compare, context)                                                   \
    ((array).count ? qsort_r((array).items, (array).count, sizeof(__typeof__(*(array).items)),     \
                             compare, (void *)(context))                                           \
                   : (void)0)

#define ARRAY_COUNT_BEFORE(array, key, is_before)                                                  \
    count_before((array).items, (array).count, sizeof(__typeof__(*(array).items)), key, is_before)

/* The last item whose FIELD is at most ADDRESS, or NULL.  The items are sorted by that uint64_t. */
#define ARRAY_FIND_START(array, field, address)                                                    \
    ((__typeof__((array).items))last_started((array).items, (array).count, sizeof *(array).items,  \
                                             offsetof(__typeof__(*(array).items), field),          \
                                             address))

#define ARRAY_FREE(array)                                                                          \
    (free((array).items), (array).items = NULL, (array).count = (array).capacity = 0)

/* A comparison's result for two numbers.  */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

void *array_grow(void *items, size_t *capacity, size_t item_size);
void *array_reserve(void *items, size_t total, size_t *capacity, size_t item_size);

static inline void *array_room(void *items, size_t count, size_t *capacity, size_t item_size)
{
    if (count == *capacity)
        items = array_grow(items, capacity, item_size);
    memset((char *)items + count * item_size, 0, item_size);
    return items;
}

/* How many of the sorted ITEMS come before KEY, by binary search.  Inline, so that IS_BEFORE is. */
static inline size_t count_before(const void *items, size_t count, size_t item_size,
                                  const void *key,
                                  bool (*is_before)(const void *item, const void *key))
{
    size_t first = 0;
    for (; count > 1; count -= count / 2)
        first +=
            is_before((const char *)items + (first + count / 2) * item_size, key) ? count / 2 : 0;
    return first + (count && is_before((const char *)items + first * item_size, key));
}

static inline bool is_at_most(const void *number, const void *bound)
{
    return *(const uint64_t *)number <= *(const uint64_t *)bound;
}

static inline void *last_started(const void *items, size_t count, size_t item_size, size_t offset,
                                 uint64_t address)
{
    size_t started =
        count ? count_before((const char *)items + offset, count, item_size, &address, is_at_most)
              : 0;
    return started ? (char *)items + (started - 1) * item_size : NULL;
}

#endif
