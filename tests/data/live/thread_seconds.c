#include <caml/alloc.h>
#include <time.h>

value thread_seconds(value unit)
{
    struct timespec now;
    (void)unit;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return caml_copy_double((double)now.tv_sec + (double)now.tv_nsec / 1e9);
}
