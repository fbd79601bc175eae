/* What the parts of the reader share: its first fault, and the way from a reference to its entry.
 */
#ifndef MLFILT_PPROF_READER_H
#define MLFILT_PPROF_READER_H

#include "pprof.pb-c.h"
#include "profile/profile.h"

#define PPROF_NOT_MESSAGES "its bytes are not messages of that format"

/* The columns of an event.  They are one if the file has no count of its samples.  */
struct event_columns {
    size_t count, weight;
};

struct pprof_reader {
    const Pprof__Profile *file;
    struct profile *profile;
    struct functions *functions;
    const char *name;   /* of the file */
    const char *fault;  /* the first; reading goes on harmlessly until it is looked at */
    bool is_past_limit; /* the fault is that, and no damage */
    ARRAY(struct event_columns) events;
    /* From the file's ids to its indices, for those that are not numbered in order.  */
    struct intern ids;
    ARRAY(uint32_t) indices;
    ARRAY(uint32_t) locations; /* the profile's for each of the file's */
    ARRAY(uint32_t) stack;     /* of the sample at hand */
};

enum pprof_table { PPROF_MAPPINGS, PPROF_FUNCTIONS, PPROF_LOCATIONS };

/* Both give false.  */
bool pprof_fail(struct pprof_reader *reader, const char *fault);
bool pprof_fail_limit(struct pprof_reader *reader, const char *fault);
/* Lasts as long as the file.  */
struct span pprof_string(struct pprof_reader *reader, int64_t index);
/* Call this once, before the three that follow.  */
void pprof_index_ids(struct pprof_reader *reader);
/* Where ID is in TABLE, or NO_ID after a fault.  */
uint32_t pprof_index(struct pprof_reader *reader, enum pprof_table table, uint64_t id);
/* NULL if it has none, or after a fault.  */
const Pprof__Mapping *pprof_mapping_of(struct pprof_reader *reader,
                                       const Pprof__Location *location);
const Pprof__Function *pprof_function_of(struct pprof_reader *reader, const Pprof__Line *line);

/* cost.c: whether BYTES are messages that can be unpacked within the limits.  */
bool pprof_check_messages(struct pprof_reader *reader, struct span bytes);
/* Whether the profile that they stand for is within them too.  It needs the events and the ids, and
   checks that each sample has all its values.  */
bool pprof_check_contents(struct pprof_reader *reader);

/* drop_frames.c: take out of the file's messages the frames that it says to drop.  */
void pprof_drop_frames(struct pprof_reader *reader);

/* read_code.c: add the images, sources, functions and locations.  */
void pprof_read_code(struct pprof_reader *reader);

#endif
