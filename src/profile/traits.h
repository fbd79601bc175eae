/* What a map knows of a function beyond its name, for finding it again in another build.  Only the
   map lists the functions and lines that had no samples, and it is gone by the time of a
   comparison.  */
#ifndef MLFILT_PROFILE_TRAITS_H
#define MLFILT_PROFILE_TRAITS_H

#include "names/functions.h"

/* Set the traits of each of FUNCTIONS for which MAP_OF, which has COUNT items, has a map.  */
void find_traits(struct functions *functions, const struct map *const *map_of, size_t count);

#endif
