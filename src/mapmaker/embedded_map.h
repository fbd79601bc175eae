/* A map that a program carries: the section .mlfilt.map, which is not loaded, and holds the map's
   text as one gzip member.  Each call reports its failure.  */
#ifndef MLFILT_MAPMAKER_EMBEDDED_MAP_H
#define MLFILT_MAPMAKER_EMBEDDED_MAP_H

#include "mapmaker/map_writer.h"

/* Replace the program at PATH, all at once, by one that carries the map TEXT.  */
bool embedded_map_store(const char *path, struct span text);
/* Check that SECTION holds a map of WRITER's binary, and only then write it, for WRITER's image. */
bool embedded_map_write(struct span section, struct map_writer *writer);

#endif
