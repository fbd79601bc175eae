#include "record/threads.h"

#include "base/proc.h"

#include <libiberty.h>

struct thread *threads_find(const thread_table *threads, pid_t tid)
{
    ARRAY_EACH (thread, *threads)
        if ((*thread)->tid == tid)
            return *thread;
    return NULL;
}

static struct process *process_of(const thread_table *threads, pid_t tid)
{
    pid_t pid = (pid_t)proc_status(tid, "Tgid:", 10);
    ARRAY_EACH (thread, *threads)
        if ((*thread)->process->pid == pid)
            return (*thread)->process;
    struct process *process = xcalloc(1, sizeof *process);
    process->pid = pid ? pid : tid;
    return process;
}

struct thread *threads_add(thread_table *threads, pid_t tid)
{
    struct thread *thread = xmalloc(sizeof *thread);
    *thread = (struct thread){.tid = tid, .process = process_of(threads, tid), .counter.fd = -1};
    thread->process->thread_count++;
    thread_clock_open(&thread->clock, tid);
    return *ARRAY_PUSH(*threads) = thread;
}

void threads_remove(thread_table *threads, struct thread *thread)
{
    ARRAY_EACH (slot, *threads)
        if (*slot == thread)
            *slot = ARRAY_LAST(*threads);
    threads->count--;
    if (--thread->process->thread_count == 0) {
        address_space_free(&thread->process->space);
        free(thread->process);
    }
    thread_clock_close(&thread->clock);
    counter_close(&thread->counter);
    ARRAY_FREE(thread->last_c_call.callers);
    free(thread);
}
