#include "export/export.h"

#include "base/text.h"

struct folded_stack {
    struct span frames;
    uint64_t weight;
};

struct folder {
    const struct profile *profile;
    const struct spelling *spelling;
    ARRAY(struct span) location_frames; /* empty until a location is first used */
    struct arena texts;
    struct buf frame, frames;
};

/* The functions that a location was inlined into come before its own.  The recursion is bounded
   by LIMIT_INLINING.  */
/* NOLINTNEXTLINE(misc-no-recursion) */
static struct span frames_of(struct folder *folder, uint32_t id, bool is_in_stack)
{
    struct span *frames = &folder->location_frames.items[id];
    if (frames->len)
        return *frames;
    const struct profile *profile = folder->profile;
    const struct location *location = &profile->locations.items[id];
    enum grouping grouping = profile->functions->grouping;
    bool has_outer = location->inlined_into != NO_ID && grouping <= BY_FUNCTION;
    buf_set(&folder->frames,
            has_outer ? frames_of(folder, location->inlined_into, false) : NO_TEXT);
    buf_fill(&folder->frames, ';', has_outer);

    struct name name = function_name(
        profile_function(profile, profile_function(profile, location->function)->group));
    bool keep = folder->spelling->keep_original && grouping == BY_SYMBOL && is_in_stack &&
                location->is_named;
    folder->frame.len = 0;
    if (location->spot.mark == '`' && grouping != BY_CATEGORY)
        buf_printf(&folder->frame, "%.*s`", SPAN_ARG(profile_symbol(profile, location).image));
    spell(&folder->frame, &name, keep ? location->symbol : NO_TEXT, STYLE_FRAME, folder->spelling);
    if (is_letter(location->spot.mark))
        buf_printf(&folder->frame, "_[%c]", location->spot.mark);
    add_printable(&folder->frames, buf_span(&folder->frame));
    return *frames = arena_copy(&folder->texts, buf_span(&folder->frames));
}

/* Folded stacks mostly start with the command, which has no module or category.  */
static void take_command(const struct profile *profile, struct sample *sample)
{
    if (sample->command.len || sample->depth == 1 || profile->functions->grouping <= BY_FUNCTION)
        return;
    const struct location *root = &profile->locations.items[sample->locations[sample->depth - 1]];
    if (!profile_symbol(profile, root).image.len && !root->spot.mark && !root->is_named &&
        !root->is_opaque) {
        sample->depth--;
        sample->command = root->symbol;
    }
}

static void fold(struct folder *folder, struct sample sample, struct buf *out)
{
    take_command(folder->profile, &sample);
    out->len = 0;
    if (sample.command.len) {
        folder->frame.len = 0;
        spell_plain_frame(&folder->frame, sample.command);
        add_printable(out, buf_span(&folder->frame));
        buf_add_char(out, ';');
    }
    struct span outer = NO_TEXT;
    for (size_t depth = sample.depth; depth-- > 0;) {
        struct span frames = frames_of(folder, sample.locations[depth], true);
        /* A call within a module is no step of a stack of modules.  */
        if (folder->profile->functions->grouping > BY_FUNCTION && outer.len &&
            span_equal(frames, outer))
            continue;
        buf_add(out, frames);
        buf_add_char(out, ';');
        outer = frames;
    }
    out->len--;
}

static int compare_stacks(const void *left, const void *right)
{
    return span_compare(((const struct folded_stack *)left)->frames,
                        ((const struct folded_stack *)right)->frames);
}

void write_folded(const struct profile *profile, uint32_t event, const struct spelling *spelling,
                  struct writer *out)
{
    struct folder folder = {.profile = profile, .spelling = spelling};
    ARRAY_REACH(folder.location_frames, profile->locations.count);
    ARRAY(struct folded_stack) stacks = {0};
    struct intern distinct = {0};
    struct buf text = {0};
    ARRAY_EACH (sample, profile->samples) {
        if (sample->event != event)
            continue;
        fold(&folder, *sample, &text);
        uint32_t id = intern_add(&distinct, 0, buf_span(&text));
        ARRAY_REACH(stacks, id);
        stacks.items[id].frames = intern_text(&distinct, id);
        stacks.items[id].weight += sample->amount.weight;
    }

    ARRAY_SORT(stacks, compare_stacks);
    ARRAY_EACH (stack, stacks) {
        buf_add(&out->buf, stack->frames);
        buf_add_char(&out->buf, ' ');
        buf_add_number(&out->buf, stack->weight, 10);
        buf_add_char(&out->buf, '\n');
        writer_drain(out);
    }
    ARRAY_FREE(stacks);
    intern_free(&distinct);
    buf_free(&text);
    ARRAY_FREE(folder.location_frames);
    arena_free(&folder.texts);
    buf_free(&folder.frame);
    buf_free(&folder.frames);
}
