/* Finds the lines around and within tables that hold samples, yet are in no row.  Nothing is
   repaired.  Start with all zeros, and note every line in order.  */
#ifndef MLFILT_READ_STRAYS_H
#define MLFILT_READ_STRAYS_H

#include "formats/table.h"

/* How every refusal of a damaged line ends.  */
#define LIKELY_DAMAGE                                                                              \
    "the likely cause is a log prefix, a line that was wrapped, joined, lost or cut short, or a "  \
    "warning printed into it; save the profiler's standard output by itself"

struct damage {
    size_t line; /* 0 if there is none */
    const char *fault;
};

#define COUNTS_TOO_LARGE "the counts add up to more than 2^63"

/* The earliest line is the one to name.  LINE may be 0, for no fault.  */
static inline void damage_note(struct damage *first, size_t line, const char *fault)
{
    if (line && (!first->fault || line < first->line))
        *first = (struct damage){line, fault};
}

/* The first line outside the tables that resembles a row of this dialect.  */
struct stray_row {
    const struct dialect *dialect;
    size_t line;
    bool is_explained;
};

/* Each is the number of a line, or 0.  */
struct strays {
    size_t rowless_line;   /* that ended a table just under its heading */
    size_t table_end_line; /* that ended the last table, if it had a heading; set by the caller */
    size_t heading_line, row_line, bare_number_line;
    bool heading_is_explained;
    ARRAY(struct stray_row) rows;
};

/* For a line that an open table has read as KIND.  */
struct damage strays_note_in_table(struct strays *strays, size_t line, enum line_kind kind,
                                   struct span text);
/* For a line in no table.  IS_EXPLAINED if the input is by now known to be of an uncountable kind.
 */
struct damage strays_note(struct strays *strays, size_t line, struct span text, bool is_explained);
/* For a table that has just opened.  */
struct damage strays_note_table(struct strays *strays, const struct table *table);

/* At the end: for each table, or else if nothing was found.  */
struct damage strays_beside(const struct strays *strays, const struct table *table);
struct damage strays_explain_emptiness(const struct strays *strays);
void strays_free(struct strays *strays);

/* Whether a cell of text holds the share of another row, which has run into this one.  */
bool strays_within_row(const struct table *table, const struct row *row);

#endif
