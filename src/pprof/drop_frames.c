/* A file may name, by patterns, frames that are the profiler's own.  As in pprof, such a frame is
   dropped with its callees, unless no other frame lies outside it.  */
#include "pprof/reader.h"

#include "profile/pattern.h"

#include <libiberty.h>

enum cut { NO_CUT, CUT_CALLEES, CUT_ITSELF };

struct dropper {
    struct pprof_reader *reader;
    bool *is_dropped; /* for each of the file's functions */
    bool verdict;     /* on those that the pattern at hand matches */
};

/* The patterns are for names without their parameters.  */
static struct span without_parameters(struct span name)
{
    span_take(&name, ".");
    for (size_t at = 0; at < name.len; at++)
        if (name.ptr[at] == '(' && !span_ends(span_head(name, at), "operator") &&
            !span_starts(span_from(name, at), "(anonymous namespace)"))
            return span_head(name, at);
    return name;
}

static bool judge_functions(struct matcher *matcher, void *context)
{
    struct dropper *dropper = context;
    const Pprof__Profile *file = dropper->reader->file;
    for (size_t i = 0; i < file->n_functions; i++)
        if (matcher_accepts(matcher, without_parameters(
                                         pprof_string(dropper->reader, file->functions[i]->name))))
            dropper->is_dropped[i] = dropper->verdict;
    return false;
}

static void judge(struct dropper *dropper, const char *field, int64_t pattern, bool verdict)
{
    struct span text = pprof_string(dropper->reader, pattern);
    char *whole = format_text("^(?:%.*s)$", SPAN_ARG(text));
    dropper->verdict = verdict;
    if (pattern && !pattern_pick(field, whole, "function", judge_functions, dropper))
        pprof_fail(dropper->reader, "its pattern of frames to drop cannot be used");
    free(whole);
}

static enum cut cut_location(const struct dropper *dropper, Pprof__Location *location)
{
    for (size_t kept = 0; kept < location->n_lines; kept++) {
        size_t at = location->n_lines - 1 - kept;
        uint32_t function =
            pprof_index(dropper->reader, PPROF_FUNCTIONS, location->lines[at]->function_id);
        if (function == NO_ID || !dropper->is_dropped[function])
            continue;
        if (!kept)
            return CUT_ITSELF;
        location->lines += at + 1;
        location->n_lines = kept;
        return CUT_CALLEES;
    }
    return NO_CUT;
}

static void cut_sample(struct pprof_reader *reader, const enum cut *cuts, Pprof__Sample *sample)
{
    bool has_caller = false;
    for (size_t at = sample->n_location_ids; at-- > 0;) {
        uint32_t index = pprof_index(reader, PPROF_LOCATIONS, sample->location_ids[at]);
        if (index == NO_ID || cuts[index] == NO_CUT) {
            has_caller = true;
        } else if (has_caller) {
            size_t dropped = at + (cuts[index] == CUT_ITSELF);
            sample->location_ids += dropped;
            sample->n_location_ids -= dropped;
            return;
        }
    }
}

void pprof_drop_frames(struct pprof_reader *reader)
{
    const Pprof__Profile *file = reader->file;
    if (!file->drop_frames)
        return;
    struct dropper dropper = {reader, xcalloc(file->n_functions, sizeof(bool)), false};
    judge(&dropper, "drop_frames", file->drop_frames, true);
    judge(&dropper, "keep_frames", file->keep_frames, false);
    enum cut *cuts = xcalloc(file->n_locations, sizeof *cuts);
    for (size_t i = 0; i < file->n_locations; i++)
        cuts[i] = cut_location(&dropper, file->locations[i]);
    for (size_t i = 0; i < file->n_samples; i++)
        cut_sample(reader, cuts, file->samples[i]);
    free(cuts);
    free(dropper.is_dropped);
}
