/* The samples of a run, with equal ones added up, so that memory follows the distinct stacks.
   Set MAX_DEPTH in an all-zero one.  */
#ifndef MLFILT_RECORD_RECORDING_H
#define MLFILT_RECORD_RECORDING_H

#include "base/intern.h"
#include "record/threads.h"

/* The start of a key of STACKS.  The numbers of its frames follow, from the innermost.  */
struct stack_head {
    char command[16];
    pid_t tid;
    uint32_t is_whole;
};

struct stack_total {
    uint64_t samples, weight;
};

struct live_recording {
    size_t max_depth;
    mapped_files files;
    ARRAY(struct code_frame) frames;
    ARRAY(struct file_frames) by_file; /* by a file's number, or 0 for none */
    struct intern stacks;
    ARRAY(struct stack_total) totals; /* beside STACKS */
    uint64_t samples, whole_samples;

    struct memory memory;
    struct call_stack stack;
    struct buf key;
};

/* Read the stack of a stopped thread.  Let the thread go on, and then call recording_add.  */
void recording_read_stack(struct live_recording *recording, struct thread *thread,
                          const struct user_regs_struct *registers);
void recording_add(struct live_recording *recording, const struct thread *thread, uint64_t weight);
void recording_free(struct live_recording *recording);

#endif
