/* Rows gathered by function, module, file or category.  With BY_SYMBOL each stays by itself, in
   its place.  Set the first two fields, add each member, set each group's heat and tie_break, and
   then sort and label.  */
#ifndef MLFILT_MERGE_GROUPS_H
#define MLFILT_MERGE_GROUPS_H

#include "names/functions.h"
#include "names/spelling.h"

/* A distinct row.  Its texts must outlive the groups.  */
struct group_member {
    struct symbol symbol;
    struct span command, sort_keys, place;
    uint32_t function, branch_line, rows;
    int64_t heat;
    bool is_named;
    bool stays_apart; /* from the other rows of its function */
    bool vanished;    /* its counts are of the older of two profiles */
};

struct group {
    uint32_t id; /* for groups_values */
    uint32_t rows, member_count;
    uint32_t hottest, first, last; /* members, numbered as they were added */
    struct group_member lead;      /* the hottest */
    int64_t heat, tie_break;
    bool several_images, several_places;
    struct span label;
};

struct group_link {
    struct span symbol;
    uint32_t next; /* NO_ID after a group's last */
};

struct groups {
    const struct functions *functions;
    size_t value_count;
    ARRAY(struct group) list;
    ARRAY(struct group_link) members;

    ARRAY(int64_t) values;
    struct intern keys;
    struct arena labels;
    struct buf text;
};

void groups_add(struct groups *groups, const struct group_member *member, const int64_t *values);
const int64_t *groups_values(const struct groups *groups, const struct group *group);
/* The function, module, file or category that GROUP is of.  */
const struct function *groups_subject(const struct groups *groups, const struct group *group);
/* Hottest first.  */
void groups_sort(struct groups *groups);
/* Spell each group's name, with its symbol if another would read alike.  */
void groups_label(struct groups *groups, const struct spelling *spelling);
void groups_free(struct groups *groups);

#endif
