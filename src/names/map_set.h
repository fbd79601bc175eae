/* The maps in use: those the user gave, and those found by a report's images.  */
#ifndef MLFILT_NAMES_MAP_SET_H
#define MLFILT_NAMES_MAP_SET_H

#include "map/map.h"

struct loaded_map {
    struct map *map;
    bool automatic; /* it applies only where a report names its image */
    char *binary;   /* the program that it describes, if that is at hand */
};

struct map_set {
    ARRAY(struct loaded_map) maps; /* a later one wins */
    bool no_auto_map;
    bool names_plain_words;
    bool failed; /* a map that was found could not be used; the run must end with status 1 */
    struct intern images_sought;
};

/* Both report a failure.  */
bool map_set_add_file(struct map_set *set, const char *path);
bool map_set_add_program(struct map_set *set, const char *program);
/* Look for IMAGE.map, once for each image, unless the user gave maps.  */
void map_set_discover(struct map_set *set, struct span image);
/* IMAGE is empty where the report shows none.  */
bool map_applies(const struct loaded_map *loaded, struct span image);
void map_set_free(struct map_set *set);

#endif
