/* The dictionaries beside a profile's arrays, for profile.c and batch.c.  */
#ifndef MLFILT_PROFILE_STORE_H
#define MLFILT_PROFILE_STORE_H

#include "profile/profile.h"

struct profile_store {
    struct intern texts, event_keys, image_keys, source_keys, location_keys, sample_keys,
        thread_keys, stems;
    uint32_t last_image; /* numbered from 1 */
    struct span last_command;
    struct buf key;
    ARRAY(uint32_t) stack; /* what profile_stack gave last */
};

/* A key lasts until the next is made.  A sample's has its event for a tag.  */
struct span store_location_key(struct profile *profile, const struct symbol *symbol,
                               const struct spot *spot, uint32_t *tag);
struct span store_sample_key(struct profile *profile, const struct sample *sample,
                             const uint32_t *locations);
/* Make a location of each key that has none yet.  */
void store_adopt_locations(struct profile *profile);
/* Add SAMPLE's amount to the sample whose key has the number ID, which may be new.  */
struct sample *store_count(struct profile *profile, uint32_t id, const struct sample *sample);
/* False if the total does not fit.  */
bool store_add_to_total(struct profile *profile, const struct sample *sample);
/* Bring all samples' slices to the profile's length, if that is no longer OLD_LENGTH.  */
void store_coarsen(struct profile *profile, uint64_t old_length);

#endif
