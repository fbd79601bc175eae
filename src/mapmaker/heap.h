/* mlmap fills tens of megabytes in as many milliseconds.  In pages of 4 KiB, the kernel takes a
   quarter of that time to hand them out: without this file, mlmap takes 21% to 40% longer.  */
#ifndef MLFILT_MAPMAKER_HEAP_H
#define MLFILT_MAPMAKER_HEAP_H

/* Have malloc's next 64 MiB come from huge pages, if the system gives those.  Only the pages that
   are used take memory.  */
void heap_use_huge_pages(void);

#endif
