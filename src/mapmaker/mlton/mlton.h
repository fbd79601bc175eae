/* The map of a program that MLton compiled.  */
#ifndef MLFILT_MAPMAKER_MLTON_MLTON_H
#define MLFILT_MAPMAKER_MLTON_MLTON_H

#include "mapmaker/map_writer.h"

/* BINARY has its symbols read.  */
bool mlton_recognise(const struct binary *binary);
/* Write the whole map, header and C symbols included.  DUMP_PATH is NULL for the default, which
   need not exist.  ASSEMBLY is what the names of its files start with, or NULL.  Reports a
   failure, and has then written nothing.  */
bool mlton_write_map(struct binary *binary, const char *dump_path, const char *assembly,
                     struct map_writer *writer);

#endif
