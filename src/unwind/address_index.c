#include "unwind/address_index.h"

#include <libiberty.h>

void address_index_grow(struct address_index *index)
{
    struct address_index old = *index;
    index->slot_count = old.slot_count ? 2 * old.slot_count : 64;
    index->slots = xcalloc(index->slot_count, sizeof *index->slots);
    for (uint32_t i = 0; i < old.slot_count; i++)
        if (old.slots[i].number_plus_one)
            *address_index_slot(index, old.slots[i].address) = old.slots[i];
    free(old.slots);
}
