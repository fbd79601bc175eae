/* Reads folded stacks into a profile.  Set PROFILE and DAMAGE.  */
#ifndef MLFILT_READ_FOLDED_STACKS_H
#define MLFILT_READ_FOLDED_STACKS_H

#include "profile/profile.h"
#include "read/strays.h"

struct folded_reader {
    struct profile *profile;
    struct damage *damage;
    bool keeps_callers; /* even if the profile would keep only the innermost frames */
    bool saw_stack;
    bool saw_semicolon; /* until then, a word and a number may be just that */
    size_t broken_line; /* the first that resembles a stack, and is none */
    struct buf last_root;
    ARRAY(uint32_t) stack;
};

/* TEXT is a line without its ending, colour or mail quoting.  Gives whether it was a stack.  */
bool folded_reader_take(struct folded_reader *reader, size_t number, struct span text);
/* For a line that nothing has taken.  */
void folded_reader_stray(struct folded_reader *reader, size_t line, struct span text);
/* Note the damage if a line is not accounted for, and free all but the flags.  */
void folded_reader_finish(struct folded_reader *reader);

#endif
