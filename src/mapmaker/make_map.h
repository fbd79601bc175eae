/* Finds which compiler made a binary, and has that compiler's folder write its map.  */
#ifndef MLFILT_MAPMAKER_MAKE_MAP_H
#define MLFILT_MAPMAKER_MAKE_MAP_H

#include "mapmaker/map_writer.h"

struct map_request {
    const char *dump;     /* MLton's, or NULL */
    const char *assembly; /* the PREFIX of its PREFIX.0.s, or NULL */
    bool only_ml;         /* write and say nothing of a binary without ML code */
};

/* A quick and silent look: true if PATH is an ELF file that surely holds no ML code.  */
bool lacks_ml_code(const char *path);
/* Call binary_open first.  Without a dump or assembly, a map that the binary carries is the one
   written.  Reports a failure.  */
bool make_map(struct binary *binary, const struct map_request *request, struct map_writer *writer);

#endif
