/* Writes the map of one binary.  Nothing goes out before map_writer_begin, so a maker that
   may still refuse its input calls that only once it is sure.  */
#ifndef MLFILT_MAPMAKER_MAP_WRITER_H
#define MLFILT_MAPMAKER_MAP_WRITER_H

#include "base/intern.h"
#include "base/writer.h"
#include "elf/binary.h"
#include "map/entry.h"

struct map_writer {
    struct writer *out;
    const struct binary *binary;
    struct span image;
    struct intern sources, directories;
    uint32_t caller_count;
};

/* The header.  LANGUAGE is the name in its row, or NULL.  */
void map_writer_begin(struct map_writer *writer, const char *language);
/* The number for an entry's "source".  Its line is written the first time that the pair is
   seen.  DIRECTORY may be empty.  */
uint32_t map_writer_source(struct map_writer *writer, struct span file, struct span directory);
/* Write a "#!caller" line with FUNCTION's name, place, stamp, source, caller and call, and give its
   number, for an entry's "caller" or a row's "inlined".  The rest of FUNCTION must be zero.  */
uint32_t map_writer_frame(struct map_writer *writer, struct map_entry function);
/* A symbol may have only one entry.  */
void map_writer_entry(struct map_writer *writer, const struct map_entry *entry);
/* List a C or assembly function under its own name, so that its addresses resolve.  Does
   nothing for data, for a stripped binary, or for a name that a map cannot hold.  Static
   functions of one name may each be listed.  */
void map_writer_plain(struct map_writer *writer, const struct binary_symbol *symbol);
/* Whether SYMBOL can start a line of a map.  */
bool map_can_hold(struct span symbol);
void map_writer_free(struct map_writer *writer);

#endif
