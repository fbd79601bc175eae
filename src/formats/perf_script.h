/* perf script: "COMM PID TIME: PERIOD EVENT:", then a frame on the same line or one on each
   line that follows.  -F can leave out any field.  */
#ifndef MLFILT_FORMATS_PERF_SCRIPT_H
#define MLFILT_FORMATS_PERF_SCRIPT_H

#include "names/resolver.h"

/* perf right-aligns an address in a field this wide.  */
enum { SCRIPT_ADDRESS_WIDTH = 16 };

/* perf script --header lists the events in the order that they were asked for.  */
#define SCRIPT_EVENT_LINE "# event : name = "

struct script_header {
    struct span command, process, thread, event;
    uint64_t period; /* 1 if none is printed */
    bool has_period;
    struct span rest;
    struct span numbers; /* from the time to the period, or nothing if there is no time */
};

/* "ADDRESS SYMBOL+0xOFFSET (IMAGE)" */
struct script_frame {
    struct span before;                /* the header, or indentation */
    struct span address;               /* perhaps with the blanks that pad it */
    struct span symbol, offset, image; /* each may be empty */
    /* perf then gives no image.  It is that of the frame around it, which comes next and has the
       same address; but perf also calls a frame inlined that merely has two names.  */
    bool inlined;
};

/* Those that find perf script's lines among others; and those that find, among its own, a frame
   that may get a name though no language has a cue in it: an "[unknown]".  */
extern const struct cue script_cues[], script_frame_cues[];

/* perf_script_header.c.  A header is plainly one if it has a time, or ends as perf ends it.  */
bool script_read_header(struct span text, struct script_header *out);
bool script_read_timed_header(struct span text, struct script_header *out);
/* Always sets *OUT.  Gives whether it has an event and a number, without which it could be any
   text.  */
bool script_read_untimed_header(struct span text, struct script_header *out);
/* For text that stands before a frame, and so is a header whichever fields it has.  */
struct script_header script_known_header(struct span text);
/* Whether TEXT differs from the header MODEL in its NUMBERS alone, which is quicker to tell
   than reading it: --to=folded would take 40% longer on the benchmark's word count.  If it has a
   period, *PERIOD is set.  */
bool script_header_repeats(struct span text, struct span model, struct span numbers,
                           uint64_t *period);
/* The time that NUMBERS start with, in nanoseconds.  */
uint64_t script_time(struct span numbers);
/* The line before the user's frames of the samples that ended in "COOKIE (cookie)".  */
bool script_read_deferred(struct span text, uint64_t *cookie);

/* perf_script.c  */
bool script_read_frame(struct span text, struct script_frame *out);
/* -F +srcline puts a line under each frame, and moves "(inlined)" to its end.  */
bool script_read_source_line(struct span text, struct span *place, bool *inlined);
/* Whether TEXT, which is no header or frame, has a piece of one.  */
bool script_resembles(struct span text);

/* The frame's symbol.  An "[unknown]", or one of a named copy, is looked up by its address, and
 * *OFFSET is then set.  */
struct symbol script_frame_symbol(const struct script_frame *frame, struct resolver *resolver,
                                  uint64_t *offset);

static inline uint64_t script_frame_address(const struct script_frame *frame)
{
    uint64_t address = 0;
    span_to_number(span_trim(frame->address), 16, &address);
    return address;
}

#endif
