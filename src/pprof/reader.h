/* What the two halves of the reader share.  */
#ifndef MLFILT_PPROF_READER_H
#define MLFILT_PPROF_READER_H

#include "pprof.pb-c.h"
#include "profile/profile.h"

struct pprof_reader {
    const Pprof__Profile *file;
    struct profile *profile;
    struct functions *functions;
    const char *fault; /* the first; reading goes on harmlessly until it is looked at */
    /* From the file's ids to its indices, for those that are not numbered in order.  */
    struct intern ids;
    ARRAY(uint32_t) indices;
    ARRAY(uint32_t) locations; /* the profile's for each of the file's */
};

enum pprof_table { PPROF_MAPPINGS, PPROF_FUNCTIONS, PPROF_LOCATIONS };

/* Gives false.  */
bool pprof_fail(struct pprof_reader *reader, const char *fault);
/* Lasts as long as the file.  */
struct span pprof_string(struct pprof_reader *reader, int64_t index);
/* Where ID is in TABLE, or NO_ID after a fault.  */
uint32_t pprof_index(struct pprof_reader *reader, enum pprof_table table, uint64_t id);

/* Add the images, sources, functions and locations.  */
void pprof_read_code(struct pprof_reader *reader);

#endif
