/* The lines of "perf script --show-mmap-events".  They tell where each image was in memory, and,
   in a recording without build ids, which file it was.  */
#ifndef MLFILT_READ_PERF_MAPPINGS_H
#define MLFILT_READ_PERF_MAPPINGS_H

#include "builds/map_set.h"

#define PERF_MAPPING_CUE " PERF_RECORD_MMAP"

/* When a recording was made, or copied, as from modified_at.  */
struct writing_time {
    int64_t start, end;
};

struct writing_time writing_time_of(int fd);
/* LINE starts at the cue.  */
void perf_mapping_read(struct map_set *maps, struct span line, struct writing_time written);

#endif
