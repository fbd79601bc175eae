/* A traced thread is woken by our stops, and by signals that it ignores.  The kernel restarts most
   system calls after that, but lets some fail with EINTR and others move fewer bytes than they
   would have.  These are made again, or made to do the rest.  Only registers are changed.  */
#ifndef MLFILT_RECORD_SYSCALL_REPAIR_H
#define MLFILT_RECORD_SYSCALL_REPAIR_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>
#include <sys/user.h>

enum repair_state { REPAIR_IDLE, REPAIR_ENTERING, REPAIR_IN_CALL, REPAIR_FAILING };

/* A TCP socket tells its error once, and keeps it for the next call if this one has moved bytes.
   So an error that the rest of a transfer takes is owed to the thread's next.  */
struct owed_error {
    int number, fd;
    unsigned stops_left; /* 0 if none is owed */
};

/* One for each thread; all zeros at first.  */
struct syscall_repair {
    enum repair_state state;        /* do not interrupt the thread unless this is idle */
    struct user_regs_struct broken; /* as the call first returned */
    uint64_t deadline;              /* of a wait that has been broken again, or 0 */
    struct owed_error owed;
};

/* Whether to resume the thread with PTRACE_SYSCALL.  */
static inline bool syscall_repair_watches(const struct syscall_repair *repair)
{
    return repair->state != REPAIR_IDLE || repair->owed.stops_left;
}

static inline bool is_in_syscall(const struct user_regs_struct *registers)
{
    return (int64_t)registers->orig_rax >= 0;
}

static inline bool is_64_bit(const struct user_regs_struct *registers)
{
    return registers->cs == 0x33;
}

/* At a stop that PTRACE_SYSCALL brings: whether the call is yet to be made.  */
bool syscall_is_entering(const struct user_regs_struct *registers);
/* Whether the thread's call has not ended, but will be made again.  */
bool syscall_is_broken(const struct user_regs_struct *registers);
/* Call this at a stop that the program would not have had alone.  ASLEEP_SINCE is the last time
   that the thread was seen to run.  */
void syscall_repair(struct syscall_repair *repair, pid_t tid,
                    const struct user_regs_struct *registers, uint64_t asleep_since);
/* In its place for a thread that is about to be let go: the part that needs no further stop.  */
void syscall_restart(pid_t tid, const struct user_regs_struct *registers);
/* Call this at the stops that PTRACE_SYSCALL brings.  */
void syscall_repair_advance(struct syscall_repair *repair, pid_t tid);
/* Call this first at any other stop: it puts back the thread's own registers.  */
void syscall_repair_cancel(struct syscall_repair *repair, pid_t tid);

#endif
