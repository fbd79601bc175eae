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
    bool is_open, has_header, counts_without_frames, after_kernel;
    bool is_flat, after_top_frame;
    struct sample sample;
    size_t depth;
    struct buf program, unclear_header;
    /* A frame that waits for the next line, which may give its place or the code that holds it.  */
    struct held_frame {
        bool is_set, is_inlined;
        struct symbol symbol;
        struct spot spot;
        struct buf text, address;
    } held;
    bool past_top; /* the frames from here on are callers */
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
