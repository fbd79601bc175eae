#include "record/closing.h"

#include <inttypes.h>
#include <sys/wait.h>

struct sample_counts {
    uint64_t all, whole;
};

static struct sample_counts count_samples(const struct live_recording *recording)
{
    struct sample_counts counts = {0};
    ARRAY_EACH (account, recording->accounts)
        ARRAY_EACH (cost, (*account)->costs)
            if (cost->event == 0) {
                counts.all += cost->count;
                counts.whole += recording_is_whole(recording, cost->node) ? cost->count : 0;
            }
    return counts;
}

static void add_shell_word(struct buf *out, const char *word)
{
    bool is_plain = true;
    for (const char *at = word; *at; at++)
        is_plain &= is_word(*at) || is_one_of(*at, "./-+,=:@%");
    buf_add_string(out, is_plain ? "" : "'");
    buf_add_string(out, *word == '-' ? "./" : "");
    for (; *word; word++)
        buf_add(out, *word == '\'' ? SPAN("'\\''") : (struct span){word, 1});
    buf_add_string(out, is_plain ? "" : "'");
}

static void say_why_empty(const struct tracer *tracer, const char *output)
{
    const char *cause = "the program used too little CPU time; give it more work";
    if (intern_count(&tracer->recording->notes))
        cause = "see above";
    else if (tracer->heap)
        cause = "the program allocated too little";
    else if (tracer->joins && tracer->cpu.tick)
        cause = "the process used too little CPU time; --wall shows where it waits";
    else if (tracer->tap_plans.count)
        cause = "the program had too few such events; try a smaller -c";
    diag_note("0 samples in %s: %s", output, cause);
}

void say_closing_lines(const struct tracer *tracer, const char *output)
{
    const struct live_recording *recording = tracer->recording;
    for (uint32_t id = 0; id < intern_count(&recording->notes); id++)
        diag_note("%.*s", SPAN_ARG(intern_text(&recording->notes, id)));
    /* Shells say nothing of these two.  */
    int ender = tracer->has_ended && WIFSIGNALED(tracer->status) ? WTERMSIG(tracer->status) : 0;
    if (ender && ender != SIGINT && ender != SIGPIPE)
        diag_note("the program was ended by signal %d (%s)", ender, strsignal(ender));

    if (!tracer->joins && !tracer->has_ended)
        diag_note("the program runs on, as process %d", tracer->program);

    struct sample_counts counts = count_samples(recording);
    if (!counts.all) {
        say_why_empty(tracer, output);
        return;
    }
    struct buf line = {0};
    /* Rounded down, so that 100% means all.  */
    uint64_t permille = counts.whole * 1000 / counts.all;
    buf_printf(&line, "%" PRIu64 " sample%s, %" PRIu64 ".%" PRIu64 "%% with whole stacks",
               counts.all, counts.all == 1 ? "" : "s", permille / 10, permille % 10);
    if (recording->has_cut_stacks)
        buf_printf(&line, " (some were cut at --max-depth=%zu)", recording->max_depth);
    if (tracer->cpu.tick)
        buf_printf(&line, ", by the %s at %" PRIu64 " Hz", recording->clock,
                   (SECOND + recording->period / 2) / recording->period);
    buf_add_string(&line, "; next: mlreport ");
    add_shell_word(&line, output);
    diag_note("%s", buf_string(&line));
    buf_free(&line);
}
