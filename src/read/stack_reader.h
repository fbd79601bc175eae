/* Reads the formats that list samples one by one, perf script and folded stacks, into a
   profile.  Start with stack_reader_init, and set LINE before offering a line.  */
#ifndef MLFILT_READ_STACK_READER_H
#define MLFILT_READ_STACK_READER_H

#include "formats/frame_memo.h"
#include "read/folded_stacks.h"
#include "read/script_run.h"
#include "read/stack_builder.h"

/* perf prints the same fields throughout, so a line that lacks one has been damaged.  */
struct script_field {
    bool is_seen;
    size_t first_line_without;
};

struct event_fields {
    struct script_field period, frame, chain;
    bool has_flat_samples;
};

struct stack_reader {
    struct profile *profile;
    size_t line;
    struct damage damage;
    size_t frameless; /* headers that were left out */
    bool saw_script;
    struct folded_reader folded;
    struct script_run run;

    /* The sample whose frames are being read.  */
    bool is_open, has_header, counts_without_frames, is_flat;
    bool may_be_data_address; /* its one frame, if a call chain follows */
    size_t header_line, frame_line, blank_line;
    struct timed_sample timed;
    struct stack_builder builder;
    struct frame_memo callers; /* their locations */
    struct span event_name;
    /* The last header that was read in full.  */
    struct buf header;
    struct span header_numbers;
    /* A line that is a header if a frame comes next.  */
    struct buf unclear_header;
    size_t unclear_line;

    struct script_field time, event, image;
    ARRAY(struct event_fields) event_fields;
    size_t broken_sample_line; /* the first that resembles one, and is none */
};

void stack_reader_init(struct stack_reader *reader, struct profile *profile,
                       struct resolver *resolver);
/* TEXT is a line without its ending, colour or mail quoting.  Both give whether it was theirs.  */
bool stack_reader_script(struct stack_reader *reader, struct span text);
bool stack_reader_folded(struct stack_reader *reader, struct span text);
/* For a line that nothing has taken.  */
void stack_reader_stray(struct stack_reader *reader, struct span text);
/* Take the callers' lines that the text at LINES starts with, and advance LINE past them.  They are
   most of a long recording.  Where stacks are not kept they are skipped unread; reading them would
   make --merge take 40% longer on the benchmark's call chains.  */
void stack_reader_callers(struct stack_reader *reader, struct span *lines);
/* Count the last sample, note the damage if a line is not accounted for, and free all but the
   flags.  */
void stack_reader_finish(struct stack_reader *reader);

#endif
