/* The distinct rows of one table, with their counters summed.  Nothing is resolved yet, since
   what a row is can depend on the rows after it.  */
#ifndef MLFILT_MERGE_TALLY_H
#define MLFILT_MERGE_TALLY_H

#include "base/writer.h"
#include "filter/cuts.h"
#include "merge/groups.h"
#include "names/name_cache.h"

struct member {
    struct span line; /* of its first row, as it came */
    uint32_t rows;
    uint32_t first_attached, last_attached; /* numbered from 1 */
};

/* What tells a member from the others.  */
struct member_key {
    struct symbol symbol;
    struct span tail, command, place, sort_keys;
    bool vanished, unique;
};

struct attached {
    struct span line;
    uint32_t next;
};

struct tallied_column {
    struct span model; /* a cell to write numbers like */
    size_t slot;       /* among a member's values, if the column is added */
    int64_t sum;       /* of magnitudes */
    /* For a share: the column that it is a share of, and the totals that fit every row.  */
    size_t basis;
    double least_total, most_total;
    int64_t total; /* 0 if the text does not settle it */
};

struct tally {
    struct table table;
    size_t line_number;
    struct buf text_before, heading;
    bool keep_rows_apart;

    ARRAY(struct tallied_column) columns;
    size_t slot_count;
    struct intern keys;
    ARRAY(struct member) members;
    ARRAY(int64_t) values; /* slot_count for each member */
    ARRAY(struct attached) attached;
    struct arena lines;
    struct cuts cuts;
    bool details_are_global;  /* their shares are of the profile, and not of their row */
    bool chains_are_relative; /* -g fractal */

    uint32_t last_member;
    ARRAY(int64_t) last_values;
    int64_t last_share; /* the largest percentage in that row, Children included */
    size_t row_count;
    struct buf key;
};

/* Add the rows, then settle, and only then ask.  False if a sum no longer fits.  */
bool tally_add_row(struct tally *tally, const struct line *line, const struct row *row);
/* To the last row.  ROW is NULL for a blank line.  */
void tally_attach(struct tally *tally, struct span raw, enum line_kind kind, const struct row *row);
void tally_settle(struct tally *tally, struct resolver *resolver);
void tally_free(struct tally *tally);

struct member_key tally_key(const struct tally *tally, uint32_t member);
const int64_t *tally_values(const struct tally *tally, uint32_t member);
/* An added column's value among VALUES; a share is worked out from its count if it can be.  */
int64_t tally_value(const struct tally *tally, const int64_t *values, size_t column);

/* tally_groups.c.  INPUT_NAME is for messages.  */
/* Reports a table that cannot be merged.  */
bool tally_check(const struct tally *tally, const char *input_name);
/* Say so if the rows fall well short of the whole.  */
void tally_warn_of_threshold(const struct tally *tally, const char *input_name);
/* Observe every table of an input before grouping any.  */
void tally_observe(const struct tally *tally, struct functions *functions);
/* Sorted, for the caller to free.  */
struct groups tally_group(const struct tally *tally, struct functions *functions);

/* write_table.c: the table in its own layout, with one row for each group.  */
void tally_write(struct tally *tally, struct functions *functions, struct name_cache *names,
                 struct writer *out);

#endif
