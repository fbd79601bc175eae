/* Folded stacks: "outer;inner COUNT", with a second count if they are differential.  */
#ifndef MLFILT_FORMATS_FOLDED_H
#define MLFILT_FORMATS_FOLDED_H

#include "base/cues.h"

struct folded_line {
    struct span frames, count;
    bool differential;
};

extern const struct cue folded_cues[];

bool folded_read(struct span text, struct folded_line *out);
/* Whether FRAMES are plainly a stack, whatever the line before them was.  They then have a cue.  */
bool folded_has_several(struct span frames);
/* Take the next frame, outermost first, without an offset or a mark such as "_[k]".  *MARK is
   the mark's letter, or 0.  */
struct span folded_take_frame(struct span *frames, int *mark);

#endif
