/* Code that keeps a frame pointer is left by %rbp, which the kernel does not tell of a sleeping
   thread.  But most functions make their frame once, so their first instructions give its size.  */
#ifndef MLFILT_UNWIND_PROLOGUE_H
#define MLFILT_UNWIND_PROLOGUE_H

#include "base/span.h"

/* The room that the x86-64 function CODE makes for its variables, after it has set %rbp and saved
   its registers.  False if it sets no %rbp, or the room varies.  */
bool prologue_room(struct span code, uint32_t *room);

#endif
