/* Finds which compiler made a binary, and has that compiler's folder write its map.  */
#ifndef MLFILT_MAPMAKER_MAKE_MAP_H
#define MLFILT_MAPMAKER_MAKE_MAP_H

#include "mapmaker/map_writer.h"

struct map_request {
    const char *dump;     /* from --rssa, or NULL */
    const char *assembly; /* from --assembly, or NULL */
    bool only_ml;         /* write and say nothing of a binary without ML code */
};

/* What a compiler's folder offers.  make_map.c lists them.  */
struct map_maker {
    /* Each text in these ends with a bar, so that mlmap does not look like such a program.  */
    const char *symbol_ends;     /* of the symbols that RECOGNISE looks for */
    const char *runtime_strings; /* which outlast strip */
    bool takes_dump;
    /* BINARY has its symbols read.  */
    bool (*recognise)(const struct binary *binary);
    /* The whole map.  It says on standard error what would give a better one.  It reports a
       failure, and has then written nothing.  */
    bool (*write)(struct binary *binary, const struct map_request *request,
                  struct map_writer *writer);
};

/* A quick and silent look: true if PATH is an ELF file that surely holds no ML code.  */
bool lacks_ml_code(const char *path);
/* Call binary_open first.  Without a dump or assembly, a map that the binary carries is the one
   written.  Reports a failure.  */
bool make_map(struct binary *binary, const struct map_request *request, struct map_writer *writer);

#endif
