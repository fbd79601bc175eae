/* The lines of "perf script --show-mmap-events".  They tell where each image was in memory, and,
   in a recording without build ids, which file it was.  */
#ifndef MLFILT_PROFILE_PERF_MAPPINGS_H
#define MLFILT_PROFILE_PERF_MAPPINGS_H

#include "names/map_set.h"

#define PERF_MAPPING_CUE " PERF_RECORD_MMAP"

/* LINE starts at the cue.  RECORDED_AT is as from modified_at.  */
void perf_mapping_read(struct map_set *maps, struct span line, int64_t recorded_at);

#endif
