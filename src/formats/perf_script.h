/* perf script: "COMM PID TIME: PERIOD EVENT:", then a frame on the same line or one on each
   line that follows.  -F can leave out any field.  */
#ifndef MLFILT_FORMATS_PERF_SCRIPT_H
#define MLFILT_FORMATS_PERF_SCRIPT_H

#include "names/resolver.h"

struct script_header {
    struct span command, event;
    uint64_t period; /* 1 if none is printed */
    struct span rest;
    struct span numbers; /* from the time to the period, or nothing if there is no time */
};

/* "ADDRESS SYMBOL+0xOFFSET (IMAGE)" */
struct script_frame {
    struct span before;  /* the header, or indentation */
    struct span address; /* perhaps with the blanks that pad it */
    struct span symbol, offset, image;
    bool inlined; /* perf then gives no image */
};

/* Those that find perf script's lines among others; and those that find, among its own, a frame
   that may get a name though no language has a cue in it: an "[unknown]".  */
extern const struct cue script_cues[], script_frame_cues[];

bool script_read_header(struct span text, struct script_header *out);
/* For text that stands before a frame, and so is a header whichever fields it has.  */
struct script_header script_known_header(struct span text);
/* Whether TEXT differs from the header MODEL in its NUMBERS alone, which is quicker to tell
   than reading it.  If it has a period, *PERIOD is set.  */
bool script_header_repeats(struct span text, struct span model, struct span numbers,
                           uint64_t *period);
bool script_read_frame(struct span text, struct script_frame *out);

/* The frame's symbol.  An "[unknown]" is looked up by its address, and *OFFSET is then set.
   PROGRAM remembers, from frame to frame, the image that inlined ones are taken to be in.  */
struct symbol script_frame_symbol(const struct script_frame *frame, struct resolver *resolver,
                                  struct buf *program, uint64_t *offset);

#endif
