/* The symbols that a named copy has in place of the compiler's.  They follow from the map alone,
   so the map of the original also leads back from them.  A name belongs to one function, but a
   function may have several symbols, which only their addresses tell apart.  */
#ifndef MLFILT_COPY_COPY_SYMBOLS_H
#define MLFILT_COPY_COPY_SYMBOLS_H

#include "map/map.h"

/* The code of one entry.  Blocks do not overlap.  */
struct copy_block {
    uint64_t start, end;
    uint32_t line_start, pattern_start; /* of the entry, as in a map_address */
    uint32_t function;                  /* NO_ID if the entry gives no name */
};

/* Neighbouring labels of one function, or one sized symbol.  */
struct copy_symbol {
    uint64_t start, end;
    uint32_t function;
    uint32_t next; /* of the same function, or NO_ID */
};

struct copy_symbols {
    ARRAY(struct copy_block) blocks;   /* by address */
    ARRAY(struct copy_symbol) symbols; /* by address */
    /* These three are numbered alike.  A function that is only inlined has no first symbol.  */
    struct intern functions, names;
    ARRAY(uint32_t) first_symbols;
    struct intern plain_names; /* as the map and the debug information have them */
    struct buf key;
};

/* Fill an all-zero COPY.  */
void copy_symbols_make(struct copy_symbols *copy, const struct map *map);
void copy_symbols_free(struct copy_symbols *copy);

/* The number of the function of this name, place of definition and stamp.  */
uint32_t copy_symbols_function(struct copy_symbols *copy, struct span name, struct place place,
                               struct span stamp);
/* The index of the first block that ends after ADDRESS, or their count.  */
size_t copy_symbols_block_after(const struct copy_symbols *copy, uint64_t address);

static inline struct place place_of_definition(const struct map_entry *entry)
{
    return (struct place){entry->place.file,
                          entry->defined_line ? entry->defined_line : entry->place.line};
}

/* Nearly every symbol of an ML compiler ends like "_12", and none of a copy does.  */
static inline bool ends_in_stamp(struct span symbol)
{
    return span_drop_while(&symbol, is_digit).len && span_last(symbol) == '_';
}

#endif
