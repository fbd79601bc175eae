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
    /* A string of the runtime, which outlasts strip.  It is written with a newline after it, so
       that mlmap itself does not hold it.  */
    const char *runtime_string;
    bool takes_dump;
    /* BINARY has its symbols read.  */
    bool (*recognise)(const struct binary *binary);
    /* The whole map.  It says on standard error what would give a better one.  It reports a
       failure, and has then written nothing.  */
    bool (*write)(struct binary *binary, const struct map_request *request,
                  struct map_writer *writer);
};

/* Call binary_open first.  Without a dump or assembly, a map that the binary carries is the one
   written.  Reports a failure.  */
bool make_map(struct binary *binary, const struct map_request *request, struct map_writer *writer);

#endif
