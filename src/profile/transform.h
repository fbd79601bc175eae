/* Changes to the stacks of a named profile.  Call profile_expand before the others. */
#ifndef MLFILT_PROFILE_TRANSFORM_H
#define MLFILT_PROFILE_TRANSFORM_H

#include "profile/pattern.h"

/* Put the frames that locations were inlined into in the stacks, so that each frame is one.  */
void profile_expand(struct profile *profile);
/* Keep the samples whose stacks hold a selected function.  Totals and shares are then of those.  */
void profile_focus(struct profile *profile, const struct selection *selection, enum side side);
/* Drop the frames of the selected functions.  A stack that has no other becomes "[hidden]".  */
void profile_hide(struct profile *profile, struct functions *functions,
                  const struct selection *selection, enum side side);
/* Whether it was recorded with callers.  */
bool profile_has_callers(const struct profile *profile);
/* Leave of each stack only the sampled frame, and those that it was inlined into.  */
void profile_drop_callers(struct profile *profile);
/* Where a function comes again, drop the frames from its first up to that one.  Each call that
   is left was really made, but a function that was only within the cycle has left the stack.  */
void profile_fold_recursion(struct profile *profile);

/* The same for one stack at a time, which leaves the profile as it is.  */
struct stack_folder *folder_new(const struct profile *profile);
/* *DEPTH is that of LOCATIONS, and then of the result, which lasts until the next call.  */
const uint32_t *folder_fold(struct stack_folder *folder, const uint32_t *locations, size_t *depth);
/* FOLDER may be NULL.  */
void folder_free(struct stack_folder *folder);

#endif
