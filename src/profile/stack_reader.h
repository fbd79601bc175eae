/* Reads the formats that list samples one by one, perf script and folded stacks, into a
   profile.  */
#ifndef MLFILT_PROFILE_STACK_READER_H
#define MLFILT_PROFILE_STACK_READER_H

#include "profile/profile.h"

struct stack_reader {
    struct profile *profile;
    struct resolver *resolver;
    bool keep_folded_whole; /* even if the profile keeps only the innermost frames */
    const char *fault;      /* set when a line cannot be counted */
    size_t frameless;       /* headers that were left out */
    bool saw_script, saw_folded;
    bool saw_semicolon; /* until then, a word and a number may be just that */

    /* The sample whose frames are being read.  */
    bool is_open, has_header, counts_without_frames, top_is_inlined;
    bool is_flat, after_top_frame;
    struct sample sample;
    size_t depth;
    struct buf top_address, program, unclear_header;
    struct span event_name;
    /* The last header that was read in full.  */
    struct buf header;
    struct span header_numbers;
};

/* TEXT is a line without its ending or mail quoting.  Both give whether it was theirs.  */
bool stack_reader_script(struct stack_reader *reader, struct span text);
bool stack_reader_folded(struct stack_reader *reader, struct span text);
/* Most lines of a long recording are callers, which only whole stacks need.  Take those that
 *LINES starts with, and give their number.  */
size_t stack_reader_callers(struct stack_reader *reader, struct span *lines);
/* Count the last sample, and free all but the flags.  */
void stack_reader_finish(struct stack_reader *reader);

#endif
