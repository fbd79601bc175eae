/* -m and -e, which mlfilt and mlannotate share.  Maps are loaded after all options are parsed,
   so that wrong usage is reported first.  */
#ifndef MLFILT_CLI_MAP_OPTIONS_H
#define MLFILT_CLI_MAP_OPTIONS_H

#include "builds/map_set.h"

struct map_option {
    int key; /* 'm' or 'e' */
    const char *path;
};

struct map_options {
    ARRAY(struct map_option) given;
};

void map_options_add(struct map_options *options, int key, const char *path);
/* Load them in order.  It may be done for several sets.  Reports a failure.  */
bool map_options_apply(const struct map_options *options, struct map_set *set);
/* Likewise for the last time: OPTIONS are freed.  */
bool map_options_load(struct map_options *options, struct map_set *set);

#endif
