#include "mapmaker/heap.h"

#include "base/limits.h"

#include <malloc.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

/* glibc's own setting for this can only come from the environment.  So the heap is grown by one
   block, which is marked and freed, and is kept from shrinking.  */
void heap_use_huge_pages(void)
{
#if defined M_MMAP_MAX && defined MADV_HUGEPAGE
    enum { RESERVE = 64 * MIB, USUAL_MMAP_MAX = 65536 };
    /* Under a limit, the reserve would take room from the files that are mapped.  */
    struct rlimit room;
    if (getrlimit(RLIMIT_AS, &room) != 0 || room.rlim_cur != RLIM_INFINITY)
        return;
    mallopt(M_TRIM_THRESHOLD, 2 * RESERVE);
    mallopt(M_MMAP_MAX, 0);
    char *block = malloc(RESERVE);
    mallopt(M_MMAP_MAX, USUAL_MMAP_MAX);
    if (!block)
        return;
    size_t page = (size_t)getpagesize();
    madvise(block + -(uintptr_t)block % page, RESERVE - page, MADV_HUGEPAGE);
    free(block);
#endif
}
