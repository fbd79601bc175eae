/* A profiler's whole text, read for its counters: its tables, or the samples that it lists.  */
#ifndef MLFILT_READ_TEXT_INPUT_H
#define MLFILT_READ_TEXT_INPUT_H

#include "base/reader.h"
#include "merge/tally.h"
#include "read/stack_reader.h"
#include "read/strays.h"

struct text_input {
    /* Set by the caller after text_input_init.  */
    bool keep_text; /* the lines around the tables */
    bool keep_rows_apart;

    const char *name;
    struct resolver *resolver;
    ARRAY(struct tally) tallies;
    struct profile samples;
    struct stack_reader stacks;
    struct buf text; /* after the last table */

    /* Why it cannot be counted, for text_input_complain.  */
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

void text_input_init(struct text_input *input, const char *name, struct resolver *resolver);
/* After a fault, further lines are ignored.  */
void text_input_add_lines(struct text_input *input, struct span lines);
/* False if there was a fault, or there is nothing to count.  */
bool text_input_finish(struct text_input *input);
/* Print the fault, and give false.  */
bool text_input_complain(const struct text_input *input);
/* All of the above for a stream.  Reports a failure.  */
bool text_input_read(struct text_input *input, struct reader *reader);

/* count_tables.c: add the rows of the tables to the samples.  On failure the fault is set.  */
bool text_input_count_tables(struct text_input *input);
/* All of the above: read text of any kind into *PROFILE, of which only the detail may be set.
   Reports a failure, which includes finding no samples; the profile must still be freed.  */
bool read_text_profile(struct reader *reader, struct resolver *resolver, struct profile *profile);
void text_input_free(struct text_input *input);

#endif
