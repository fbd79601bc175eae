#include "cli/narrowing.h"

#include "analysis/idle.h"
#include "cli/options.h"
#include "profile/transform.h"

static const double SECOND = 1e9, MILLISECOND = 1e6;

/* Leaves *NANOSECONDS alone if *TEXT starts with no number.  */
static void take_seconds(struct span *text, uint64_t *nanoseconds)
{
    struct span whole = span_take_while(text, is_digit), fraction = NO_TEXT;
    if (span_take(text, "."))
        fraction = span_take_while(text, is_digit);
    if (!whole.len && !fraction.len)
        return;
    char *number = format_text("0%.*s.%.*s", SPAN_ARG(whole), SPAN_ARG(fraction));
    double value = strtod(number, NULL) * SECOND + 0.5;
    *nanoseconds = value < (double)INT64_MAX ? (uint64_t)value : INT64_MAX;
    free(number);
    span_take(text, "s");
}

void narrow_parse_time(struct narrow_options *options, const char *text)
{
    struct span rest = span_of(text);
    options->has_time = true;
    options->time = (struct stretch){0, UINT64_MAX};
    take_seconds(&rest, &options->time.from);
    bool has_dash = span_take(&rest, "-");
    take_seconds(&rest, &options->time.to);
    if (!has_dash || rest.len)
        options_fail(
            "--time takes FROM-TO in seconds from the start, such as 1.5-4, 2- or -10, not '%s'",
            text);
    if (options->time.from >= options->time.to)
        options_fail("--time=%s does not end after it starts", text);
}

static const char *name_of(enum side side)
{
    return side == BASE ? "the base" : "the profile";
}

static void add_kept(struct buf *words, const char *what, const struct patterns_given *patterns)
{
    ARRAY_EACH (pattern, patterns->list) {
        if (pattern == patterns->list.items)
            buf_printf(words, "%s%s '%s'", words->len ? ", " : "", what, *pattern);
        else
            buf_printf(words, " or '%s'", *pattern);
    }
}

/* WHAT is "command" or "thread".  */
static bool keep_runners(struct profile *profile, enum side side, const char *what,
                         const struct patterns_given *patterns,
                         bool (*keep)(struct profile *, const char *const *, size_t))
{
    if (!patterns->list.count)
        return true;
    if (!keep(profile, patterns->list.items, patterns->list.count))
        return false;
    return profile->samples.count ||
           diag_fail(NULL, 0,
                     "--%s: no %s with samples in %s matches '%s'; mlreport --by=%s lists them",
                     what, what, name_of(side), *patterns->list.items, what);
}

static bool keep_time(struct narrow_options *options, struct profile *profile, enum side side)
{
    if (!profile->slice_length)
        return diag_fail(
            "--time", 0,
            "%s does not say when its samples were taken; a recording by mlrecord or perf does",
            name_of(side));
    struct stretch kept = profile_keep_time(profile, options->time);
    uint64_t end = profile->run.elapsed;
    if (!profile->samples.count)
        return diag_fail("--time", 0, "%s has no samples then, and lasts %.3f s", name_of(side),
                         (double)end / SECOND);
    if (side == BASE)
        return true;
    buf_printf(&options->words, "%s%.3f s to ", options->words.len ? ", " : "",
               (double)kept.from / SECOND);
    if (kept.to == UINT64_MAX || (end && kept.to >= end))
        buf_add_string(&options->words, "the end");
    else
        buf_printf(&options->words, "%.3f s", (double)kept.to / SECOND);
    buf_printf(&options->words, " (time is kept in slices of %.0f ms)",
               (double)profile->slice_length / MILLISECOND);
    return true;
}

bool select_patterns(struct selection *selection, const char *option,
                     const struct patterns_given *patterns,
                     struct profile *const profiles[SIDE_COUNT])
{
    ARRAY_EACH (pattern, patterns->list) {
        size_t before = selection->count;
        if (!selection_add_matches(selection, option, *pattern, profiles))
            return false;
        if (selection->count == before)
            diag_note_at(option, 0, "no function or file matches '%s'", *pattern);
    }
    return true;
}

bool narrow_profiles(struct narrow_options *options, struct figures *figures,
                     struct profile *const profiles[SIDE_COUNT],
                     struct functions *const functions[SIDE_COUNT])
{
    struct selection focus = {0}, hide = {0};
    uint64_t whole = figures_event(figures)->total.weight;
    /* A thread is known to be idle from all of its life, and from the threads beside it.  */
    for (enum side side = CURRENT; side < SIDE_COUNT && profiles[side]; side++)
        if (options->idle != IDLE_UNMARKED)
            idle_mark(profiles[side], functions[side]);
    add_kept(&options->words, "the command", &options->commands);
    add_kept(&options->words, "the thread", &options->threads);
    bool done = select_patterns(&focus, "--focus", &options->focus, profiles) &&
                (focus.count || !options->focus.list.count) &&
                select_patterns(&hide, "--hide", &options->hide, profiles);
    for (enum side side = CURRENT; done && side < SIDE_COUNT && profiles[side]; side++) {
        struct profile *profile = profiles[side];
        done = keep_runners(profile, side, "command", &options->commands, profile_keep_commands) &&
               keep_runners(profile, side, "thread", &options->threads, profile_keep_threads) &&
               (!options->has_time || keep_time(options, profile, side));
        if (focus.count)
            profile_focus(profile, &focus, side);
        if (side == CURRENT && (focus.count || options->words.len) && whole)
            figures->focused_percent =
                100 * (double)figures_event(figures)->total.weight / (double)whole;
        /* Rows of categories, commands and threads have idle time apart as it is.  */
        uint64_t idle = options->idle <= IDLE_APART && figures->kind < CATEGORY_ROWS
                            ? idle_drop(profile, options->idle == IDLE_APART)
                            : 0;
        figures->dropped_idle += side == CURRENT ? idle : 0;
        if (hide.count)
            profile_hide(profile, functions[side], &hide, side);
    }
    figures->kept = buf_span(&options->words);
    selection_free(&focus);
    selection_free(&hide);
    return done;
}

void narrow_options_free(struct narrow_options *options)
{
    ARRAY_FREE(options->commands.list);
    ARRAY_FREE(options->threads.list);
    ARRAY_FREE(options->focus.list);
    ARRAY_FREE(options->hide.list);
    buf_free(&options->words);
}
