#include "base/array.h"

#include <libiberty.h>

void *array_grow(void *items, size_t *capacity, size_t item_size)
{
    *capacity = *capacity ? *capacity * 2 : 8;
    return xrealloc(items, *capacity * item_size);
}

void *array_reserve(void *items, size_t total, size_t *capacity, size_t item_size)
{
    if (total <= *capacity)
        return items;
    *capacity = total;
    return xrealloc(items, total * item_size);
}
