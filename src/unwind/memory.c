#include "unwind/memory.h"

enum { PAGE = 4 * KIB, GROWTH = 3 };

void memory_forget(struct memory *memory)
{
    for (size_t i = 0; i < MEMORY_WINDOWS; i++)
        memory->windows[i].bytes.len = 0;
}

void memory_free(struct memory *memory)
{
    for (size_t i = 0; i < MEMORY_WINDOWS; i++)
        buf_free(&memory->windows[i].bytes);
}

static void bring_to_front(struct memory *memory, size_t index)
{
    struct memory_window window = memory->windows[index];
    memmove(memory->windows + 1, memory->windows, index * sizeof window);
    memory->windows[0] = window;
}

static void fill(struct memory *memory, uint64_t start, size_t size)
{
    struct memory_window *window = memory->windows;
    window->start = start;
    window->bytes.len = 0;
    window->bytes.len =
        memory->fetch(memory->context, start, buf_reserve(&window->bytes, size), size);
}

void memory_expect(struct memory *memory, uint64_t start, uint64_t end)
{
    bring_to_front(memory, MEMORY_WINDOWS - 1);
    fill(memory, start, end - start);
}

bool memory_reach(struct memory *memory, uint64_t address, size_t size)
{
    for (size_t i = 1; i < MEMORY_WINDOWS; i++)
        if (window_holds(&memory->windows[i], address, size)) {
            bring_to_front(memory, i);
            return true;
        }
    if (address > UINT64_MAX - 2 * LARGEST_WINDOW)
        return false;

    /* A walk that has run off one end of a window will go on in that direction.  */
    struct memory_window last = memory->windows[0];
    uint64_t start = address & ~(uint64_t)(PAGE - 1);
    uint64_t end = (address + size + PAGE - 1) & ~(uint64_t)(PAGE - 1);
    size_t ahead =
        last.bytes.len < LARGEST_WINDOW / GROWTH ? GROWTH * last.bytes.len : LARGEST_WINDOW;
    bring_to_front(memory, MEMORY_WINDOWS - 1);
    if (last.bytes.len && address < last.start && end >= last.start && start >= ahead) {
        fill(memory, start - ahead, end - start + ahead);
        if (window_holds(memory->windows, address, size))
            return true;
    }
    fill(memory, start, end - start + (start == last.start + last.bytes.len ? ahead : 0));
    return window_holds(memory->windows, address, size);
}
