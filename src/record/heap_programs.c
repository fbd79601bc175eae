#include "record/heap_programs.h"

#include "base/proc.h"
#include "record/tracer.h"

#include <libiberty.h>
#include <unistd.h>

struct known_program {
    struct stat status;
    struct heap_runtime *runtime;
};

/* FD is given away.  */
static const struct heap_runtime *runtime_in(known_programs *programs, int fd)
{
    struct stat status;
    if (fd < 0)
        return NULL;
    fstat(fd, &status);
    ARRAY_EACH (known, *programs)
        if (known->status.st_dev == status.st_dev && known->status.st_ino == status.st_ino &&
            from_timespec(known->status.st_ctim) == from_timespec(status.st_ctim)) {
            close(fd);
            return known->runtime;
        }
    struct heap_runtime *runtime = xcalloc(1, sizeof *runtime);
    heap_runtime_read(runtime, fd);
    *ARRAY_PUSH(*programs) = (struct known_program){status, runtime};
    return runtime;
}

static uint64_t entry_of(pid_t tid)
{
    struct buf vector = {0};
    uint64_t pair[2] = {0};
    proc_read(tid, "auxv", &vector);
    for (size_t at = 0; pair[0] != AT_ENTRY && at + sizeof pair <= vector.len; at += sizeof pair)
        memcpy(pair, vector.ptr + at, sizeof pair);
    buf_free(&vector);
    return pair[0] == AT_ENTRY ? pair[1] : 0;
}

const struct heap_runtime *heap_programs_find(known_programs *programs, struct tracer *tracer,
                                              struct thread *thread, uint64_t *bias)
{
    const struct heap_runtime *own = runtime_in(programs, proc_open(thread->tid, "exe"));
    if (!own || (!own->kind && !own->loader_hook))
        return own;
    uint64_t entry = entry_of(thread->tid);
    *bias = entry - own->entry;
    if (!entry || own->kind)
        return entry ? own : NULL;
    struct address_space *space = sample_visit(tracer, thread);
    /* No code is at 0, so this reads the list anew.  */
    address_space_find(space, 0);
    ARRAY_EACH (mapping, space->mappings) {
        const struct heap_runtime *loaded =
            mapping->file ? runtime_in(programs, mapped_file_open(mapping->file)) : NULL;
        if (loaded && loaded->kind) {
            *bias = mapping->bias;
            return loaded;
        }
    }
    return own;
}

void heap_programs_free(known_programs *programs)
{
    ARRAY_EACH (known, *programs) {
        heap_runtime_free(known->runtime);
        free(known->runtime);
    }
    ARRAY_FREE(*programs);
}
