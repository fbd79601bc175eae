/* --merge and --to: read a profiler's text whole, check that it can be done, and write it.  */
#ifndef MLFILT_CLI_CONVERT_H
#define MLFILT_CLI_CONVERT_H

#include "base/reader.h"
#include "base/writer.h"
#include "names/functions.h"
#include "names/name_cache.h"

enum format { FORMAT_TEXT, FORMAT_JSON, FORMAT_CSV, FORMAT_FOLDED };

struct conversion {
    enum grouping grouping;
    enum format format;
    const char *event; /* for stacks; NULL for the first */
    bool stats;
};

/* Reports a failure, and then has written nothing.  */
bool convert(const struct conversion *conversion, struct name_cache *names, struct reader *input,
             struct writer *out);

#endif
