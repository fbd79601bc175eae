/* The frames that mlrecord --wall puts where a thread does not run.  */
#ifndef MLFILT_PROFILE_WAITS_H
#define MLFILT_PROFILE_WAITS_H

#define WALL_CLOCK_EVENT "wall-clock"
/* How each starts, as in "[waiting in select]".  It is the innermost frame of its stack.  */
#define WAITING_FRAME_START "[waiting "
/* The only frame of the time that a thread was ready while another ran.  */
#define WAITING_FOR_CPU_FRAME WAITING_FRAME_START "for a CPU]"
/* Reports put this within the waiting frame of a thread that is idle.  No file has it.  */
#define IDLE_FRAME "[idle]"

#endif
