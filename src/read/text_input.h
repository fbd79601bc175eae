/* A whole report, read for its counters: its tables, or the samples that it lists.  */
#ifndef MLFILT_READ_TEXT_INPUT_H
#define MLFILT_READ_TEXT_INPUT_H

#include "base/reader.h"
#include "merge/tally.h"
#include "read/stack_reader.h"
#include "read/strays.h"

struct report {
    /* Set by the caller after report_init.  */
    bool keep_text; /* the lines around the tables */
    bool keep_rows_apart;

    const char *name;
    struct resolver *resolver;
    ARRAY(struct tally) tallies;
    struct profile samples;
    struct stack_reader stacks;
    struct buf text; /* after the last table */

    /* Why it cannot be counted, for report_complain.  */
    const char *fault;
    size_t fault_line;
    const char *advice; /* in case nothing is found */

    size_t line_number, stray_line;
    struct strays strays;
    bool in_table;
    struct buf blanks, plain;
    size_t blank_count;
    struct preamble preamble;
    struct row row;
};

void report_init(struct report *report, const char *name, struct resolver *resolver);
/* After a fault, further lines are ignored.  */
void report_add_lines(struct report *report, struct span lines);
/* False if there was a fault, or there is nothing to count.  */
bool report_finish(struct report *report);
/* Report the fault, and give false.  */
bool report_complain(const struct report *report);
/* All of the above for a stream.  Reports a failure.  */
bool report_read(struct report *report, struct reader *input);

/* count_tables.c: add the rows of the tables to the samples.  On failure the fault is set.  */
bool report_count_tables(struct report *report);
/* All of the above: read a report of any kind into *PROFILE, of which only the detail may be set.
   Reports a failure, which includes finding no samples; the profile must still be freed.  */
bool read_text_profile(struct reader *input, struct resolver *resolver, struct profile *profile);
void report_free(struct report *report);

#endif
