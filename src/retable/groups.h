/* The members of a tally, gathered under their labels and sorted, hottest first.  With
   MERGE_NONE each stays by itself, in its place.  */
#ifndef MLFILT_RETABLE_GROUPS_H
#define MLFILT_RETABLE_GROUPS_H

#include "names/labels.h"
#include "retable/tally.h"

struct group {
    uint32_t id; /* for groups_values */
    uint32_t rows, member_count;
    uint32_t hottest, first, last; /* members */
    int64_t heat, tie_break;
    bool several_images, several_places, vanished;
};

struct groups {
    const struct tally *tally;
    ARRAY(struct group) list;
    ARRAY(int64_t) values;
    ARRAY(uint32_t) next_member; /* NO_ID after a group's last */
};

/* Reports a table that cannot be merged.  REPORT_NAME is for that.  */
bool groups_check(const struct tally *tally, const char *report_name);
void groups_make(struct groups *groups, const struct tally *tally, struct labeler *labeler);
const int64_t *groups_values(const struct groups *groups, const struct group *group);
void groups_free(struct groups *groups);

/* Say so if the rows fall well short of the whole.  */
void warn_of_threshold(const struct tally *tally, const char *report_name);

#endif
