/* The traced threads and their processes.  All zeros is an empty table.  */
#ifndef MLFILT_RECORD_THREADS_H
#define MLFILT_RECORD_THREADS_H

#include "record/counter.h"
#include "record/cpu_timer.h"
#include "record/syscall_repair.h"
#include "unwind/unwind.h"

struct process {
    pid_t pid;
    unsigned thread_count;
    struct address_space space;
};

struct thread {
    pid_t tid;
    struct process *process;
    bool is_interrupted; /* and has not stopped yet */
    bool is_ending;
    struct thread_clock clock;
    struct thread_counter counter;
    struct syscall_repair repair;
    struct last_c_call last_c_call;
};

typedef ARRAY(struct thread *) thread_table;

struct thread *threads_find(const thread_table *threads, pid_t tid);
/* The thread is stopped.  */
struct thread *threads_add(thread_table *threads, pid_t tid);
/* The last thread takes its place.  */
void threads_remove(thread_table *threads, struct thread *thread);

#endif
