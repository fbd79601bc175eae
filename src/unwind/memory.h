/* A running program's memory, as the stack walkers see it: any read may fail, and any byte may be
   a lie.  Reads go through a few windows, since a stack is read a word at a time and each fetch
   is a system call.  Set FETCH and CONTEXT in an all-zero one.  */
#ifndef MLFILT_UNWIND_MEMORY_H
#define MLFILT_UNWIND_MEMORY_H

#include "base/buf.h"
#include "base/limits.h"

enum { MEMORY_WINDOWS = 4, LARGEST_WINDOW = 256 * KIB };

struct memory_window {
    uint64_t start;
    struct buf bytes;
};

struct memory {
    /* Copy up to SIZE bytes from ADDRESS, and give how many there were.  */
    size_t (*fetch)(void *context, uint64_t address, void *out, size_t size);
    void *context;
    struct memory_window windows[MEMORY_WINDOWS]; /* the last used comes first */
};

/* Call this whenever the program has run.  */
void memory_forget(struct memory *memory);
void memory_free(struct memory *memory);
/* The bytes from START to END, no more than LARGEST_WINDOW, are about to be read.  */
void memory_expect(struct memory *memory, uint64_t start, uint64_t end);
/* Make the first window hold these bytes.  */
bool memory_reach(struct memory *memory, uint64_t address, size_t size);

static inline bool window_holds(const struct memory_window *window, uint64_t address, size_t size)
{
    return size <= window->bytes.len && address - window->start <= window->bytes.len - size;
}

/* SIZE is from 1 to a page.  */
static inline bool memory_read(struct memory *memory, uint64_t address, void *out, size_t size)
{
    const struct memory_window *window = memory->windows;
    if (!window_holds(window, address, size) && !memory_reach(memory, address, size))
        return false;
    memcpy(out, window->bytes.ptr + (address - window->start), size);
    return true;
}

static inline bool memory_word(struct memory *memory, uint64_t address, uint64_t *word)
{
    return memory_read(memory, address, word, sizeof *word);
}

/* For bytes far from any others that are wanted, which are not worth a window.  */
static inline bool memory_peek(struct memory *memory, uint64_t address, void *out, size_t size)
{
    return memory->fetch(memory->context, address, out, size) == size;
}

#endif
