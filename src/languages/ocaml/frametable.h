/* A unit's frametable lists the calls, raises and allocations of its code for the collector and
   for backtraces.  Since OCaml 4.11 each comes with the lexical path of the code around it, and
   strip removes none of this.  The reader is a function of the bytes alone, and checks every
   offset.  It knows the tables of 64-bit little-endian programs.  */
#ifndef MLFILT_LANGUAGES_OCAML_FRAMETABLE_H
#define MLFILT_LANGUAGES_OCAML_FRAMETABLE_H

#include "base/array.h"
#include "base/span.h"

/* A table has no version field.  Up to 4.10 it has no names, so only its sizes can be read.  */
enum frame_layout { LAYOUT_4_10, LAYOUT_4_11, LAYOUT_5_2 };

struct position {
    uint32_t line, column;
};

/* For inlined code, these describe the outermost call, which is in the function that holds the
   address.  Spans point into the bytes.  On any machine but x86, a long string has a NUL after
   each 80 bytes, and its span includes those.  */
struct frame_site {
    uint64_t return_address;
    struct span scope, file;
    struct position start;
    struct position end; /* in LAYOUT_4_11 it is never past the start's line */
    bool allocates;
    uint16_t inlined_count; /* the frames within that call, innermost first */
    uint32_t first_inlined;
};

typedef ARRAY(struct frame_site) frame_sites;

enum frametable_result {
    FRAMETABLE_READ,
    FRAMETABLE_IS_NEWER, /* than the layout asked for */
    FRAMETABLE_UNKNOWN,  /* damaged, or of OCaml 4.10 or before */
};

struct frame_size {
    uint64_t return_address;
    uint32_t size; /* of the frame that made the call, with the return address above it */
};

typedef ARRAY(struct frame_size) frame_sizes;

/* Add the named sites of the table that BYTES start with, or on failure none, and add the frames
   that were inlined at them to INLINED.  The table's names follow it in its section, so BYTES run
   on to the end of that.  */
enum frametable_result frametable_read(struct span bytes, enum frame_layout layout,
                                       frame_sites *sites, frame_sites *inlined);
/* Add the sizes of all its frames, or on failure none.  */
bool frametable_read_sizes(struct span bytes, enum frame_layout layout, frame_sizes *sizes);

/* A number that sorts as the position does.  */
static inline uint64_t position_key(struct position position)
{
    return (uint64_t)position.line << 32 | position.column;
}

static inline int position_compare(struct position a, struct position b)
{
    return position_key(a) < position_key(b) ? -1 : position_key(a) > position_key(b);
}

#endif
