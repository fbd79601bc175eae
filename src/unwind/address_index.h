/* Numbers distinct addresses 0, 1, 2... in order of arrival, as base/intern.h does for texts.  It
   is asked once for each frame while the program waits, so a hit touches one place in memory.
   All zeros is an empty one.  */
#ifndef MLFILT_UNWIND_ADDRESS_INDEX_H
#define MLFILT_UNWIND_ADDRESS_INDEX_H

#include <stdint.h>
#include <stdlib.h>

struct address_slot {
    uint64_t address;
    uint32_t number_plus_one;
};

struct address_index {
    struct address_slot *slots;
    uint32_t slot_count, count;
};

void address_index_grow(struct address_index *index);

static inline struct address_slot *address_index_slot(const struct address_index *index,
                                                      uint64_t address)
{
    for (uint64_t i = address * 0x9e3779b97f4a7c15U >> 32;; i++) {
        struct address_slot *slot = &index->slots[i & (index->slot_count - 1)];
        if (!slot->number_plus_one || slot->address == address)
            return slot;
    }
}

/* The address is new if its number equals the count before the call.  */
static inline uint32_t address_index_add(struct address_index *index, uint64_t address)
{
    if (index->count >= index->slot_count / 2)
        address_index_grow(index);
    struct address_slot *slot = address_index_slot(index, address);
    if (!slot->number_plus_one)
        *slot = (struct address_slot){address, ++index->count};
    return slot->number_plus_one - 1;
}

static inline void address_index_free(struct address_index *index)
{
    free(index->slots);
    *index = (struct address_index){0};
}

#endif
