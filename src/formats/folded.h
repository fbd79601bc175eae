/* Folded stacks: "outer;inner COUNT", with a second count if they are differential.  */
#ifndef MLFILT_FORMATS_FOLDED_H
#define MLFILT_FORMATS_FOLDED_H

#include "base/cues.h"
#include "names/resolver.h"

struct folded_line {
    struct span frames, count;
    bool differential, has_images;
    bool is_taken; /* all of its frames, of which the last may be empty */
};

struct folded_frame {
    struct symbol symbol; /* without an offset or a mark; it may be empty */
    char mark;            /* the letter of a "_[k]", or 0 */
};

extern const struct cue folded_cues[];

bool folded_read(struct span text, struct folded_line *out);
/* Whether FRAMES are plainly a stack, whatever the line before them was.  They then have a cue.  */
bool folded_has_several(struct span frames);
/* Take the next frame, outermost first.  */
bool folded_take_frame(struct folded_line *line, struct folded_frame *out);

struct span folded_root(struct span frames);
/* Whether a count stands among FRAMES, with their own root or OTHER_ROOT after it.  */
bool folded_has_two_stacks(struct span frames, struct span other_root);

#endif
