/* Reads the formats that list samples one by one, perf script and folded stacks, into a
   profile.  Start with stack_reader_init, and set LINE before offering a line.  */
#ifndef MLFILT_READ_STACK_READER_H
#define MLFILT_READ_STACK_READER_H

#include "formats/frame_memo.h"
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
    bool keep_folded_whole; /* even if the profile keeps only the innermost frames */
    size_t line;
    const char *fault; /* set when a line cannot be counted */
    size_t fault_line;
    size_t frameless; /* headers that were left out */
    bool saw_script, saw_folded;
    bool saw_semicolon;   /* until then, a word and a number may be just that */
    struct buf last_root; /* of a folded stack */
    ARRAY(uint32_t) folded_stack;

    /* The sample whose frames are being read.  */
    bool is_open, has_header, counts_without_frames, is_flat;
    bool may_be_data_address; /* its one frame, if a call chain follows */
    size_t header_line, frame_line, blank_line;
    struct sample sample;
    uint64_t first_time, time_of_sample;
    bool has_time, has_first_time;
    struct stack_builder builder;
    struct frame_memo callers; /* their locations */
    struct span event_name;
    struct intern asked_events;
    /* The last header that was read in full.  */
    struct buf header;
    struct span header_numbers;
    /* A line that is a header if a frame comes next.  */
    struct buf unclear_header;
    size_t unclear_line;

    struct script_field time, event, image;
    ARRAY(struct event_fields) event_fields;
    size_t broken_sample_line, broken_stack_line; /* the first that resembles one, and is none */
};

void stack_reader_init(struct stack_reader *reader, struct profile *profile,
                       struct resolver *resolver);
/* TEXT is a line without its ending, colour or mail quoting.  Both give whether it was theirs.  */
bool stack_reader_script(struct stack_reader *reader, struct span text);
bool stack_reader_folded(struct stack_reader *reader, struct span text);
/* For a line that nothing has taken.  */
void stack_reader_stray(struct stack_reader *reader, struct span text);
/* Most lines of a long recording are callers, which only whole stacks need.  Take those that
 *LINES starts with, and advance LINE past them.  */
void stack_reader_callers(struct stack_reader *reader, struct span *lines);
/* Count the last sample, set the fault if a line is not accounted for, and free all but the
   flags.  */
void stack_reader_finish(struct stack_reader *reader);

#endif
