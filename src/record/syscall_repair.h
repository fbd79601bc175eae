/* A traced thread is woken by our stops, and by signals that it ignores.  The kernel restarts most
   system calls after that, but lets some fail with EINTR and others move fewer bytes than they
   would have.  These are made again, or made to do the rest.  Only registers are changed.  */
#ifndef MLFILT_RECORD_SYSCALL_REPAIR_H
#define MLFILT_RECORD_SYSCALL_REPAIR_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>
#include <sys/user.h>

/* One for each thread; all zeros at first.  */
struct syscall_repair {
    /* While it is not idle, resume the thread with PTRACE_SYSCALL and do not interrupt it.  */
    enum { REPAIR_IDLE, REPAIR_ENTERING, REPAIR_IN_CALL } state;
    struct user_regs_struct broken; /* as the call first returned */
    uint64_t deadline;              /* of a wait that has been broken again, or 0 */
};

static inline bool is_in_syscall(const struct user_regs_struct *registers)
{
    return (int64_t)registers->orig_rax >= 0;
}

static inline bool is_64_bit(const struct user_regs_struct *registers)
{
    return registers->cs == 0x33;
}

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
