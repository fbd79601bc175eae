/* The events of perf, and the lines above a table that name them.  */
#include "formats/perf.h"

#include "formats/number.h"

static void read_events(struct preamble *preamble, struct span names)
{
    preamble_free(preamble);
    if (span_take(&names, "anon group { "))
        span_drop(&names, " }");
    /* A comma without a blank is part of a name.  */
    for (const char *comma; names.len; names = span_from(names, 2)) {
        comma = span_search(names, ", ");
        struct span name = comma ? span_between(names.ptr, comma) : names;
        *ARRAY_PUSH(preamble->events) = arena_copy(&preamble->texts, name);
        names = span_from(names, name.len);
    }
}

void perf_read_preamble(struct preamble *preamble, struct span text)
{
    if (span_take(&text, "# dso: ")) {
        preamble->image = arena_copy(&preamble->texts, text);
    } else if (span_take(&text, "# Event count (approx.): ")) {
        number_read(text, 0, &preamble->total_period);
    } else if (span_starts(text, "# Samples: ") || span_starts(text, "Samples: ") ||
               span_starts(text, "# Event '")) {
        /* "# dso:" comes first, and holds for this table.  */
        struct buf image = {0};
        buf_add(&image, preamble->image);
        span_take_field(&text, '\'');
        /* An event's name may have quotes of its own.  */
        const char *close = span_find_last(text, '\'');
        read_events(preamble, close ? span_between(text.ptr, close) : text);
        preamble->image = arena_copy(&preamble->texts, buf_span(&image));
        buf_free(&image);
    }
}
