/* A pprof file.  What is accepted must be shown, and written as a file that has the same totals. */
#include "base/hash.h"
#include "pprof/pprof.h"
#include "profile/transform.h"
#include "support.h"

#include <assert.h>

/* Gives the sum of all weights, or 0 if it is refused.  With OUT, it writes a view, and adds the
   file as we would write it.  */
static uint64_t pass_through(struct span bytes, struct writer *out)
{
    struct resolver resolver = {.maps.no_auto_map = true};
    struct functions functions;
    struct profile profile = {.detail = KEEP_CALLERS | KEEP_LINES | KEEP_TIMES};
    uint32_t event;
    uint64_t sum = 0;
    functions_init(&functions, &resolver, BY_FUNCTION, true);
    if (pprof_read(bytes, "input", &profile, &functions, &event)) {
        ARRAY_EACH (each, profile.events)
            sum += each->total.weight;
        if (out) {
            profile_expand(&profile);
            write_some_view(&profile, event, hash_text(0, bytes));
            profile_fold_recursion(&profile);
            pprof_write(&profile, event, out);
        }
    }
    profile_free(&profile);
    functions_free(&functions);
    resolver_free(&resolver);
    return sum;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct writer copy = {0};
    uint64_t sum = pass_through((struct span){(const char *)data, size}, &copy);
    assert(!sum || pass_through(buf_span(&copy.buf), NULL) == sum);
    buf_free(&copy.buf);
    return 0;
}
