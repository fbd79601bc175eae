/* A pprof file.  What is accepted must be written as a file that has the same totals.  */
#include "pprof/pprof.h"
#include "profile/transform.h"

#include <assert.h>

/* Gives the sum of all weights, and adds the file as we would write it to OUT.  0 if it is refused.
 */
static uint64_t pass_through(struct span bytes, struct writer *out)
{
    struct resolver resolver = {.maps.no_auto_map = true};
    struct functions functions;
    struct profile profile = {.detail = KEEP_CALLERS | KEEP_LINES};
    uint32_t event;
    uint64_t sum = 0;
    /* Loading the rules of categories would take most of the time.  */
    functions_init(&functions, &resolver, BY_FUNCTION, false);
    if (pprof_read(bytes, "input", &profile, &functions, &event)) {
        profile_expand(&profile);
        profile_fold_recursion(&profile);
        pprof_write(&profile, event, out);
        ARRAY_EACH (each, profile.events)
            sum += each->total.weight;
    }
    profile_free(&profile);
    functions_free(&functions);
    resolver_free(&resolver);
    return sum;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct writer first = {0}, second = {0};
    uint64_t sum = pass_through((struct span){(const char *)data, size}, &first);
    assert(!sum || pass_through(buf_span(&first.buf), &second) == sum);
    buf_free(&first.buf);
    buf_free(&second.buf);
    return 0;
}
