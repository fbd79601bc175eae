/* Deep stacks have much text and few distinct frames.  So a stack is a list of numbers while it is
   added up and sorted, and becomes text only as it is written.  */
#include "merge/export.h"

#include "base/text.h"
#include "formats/number.h"

#include <libiberty.h>

struct folded_stack {
    const uint32_t *frames; /* from the outermost */
    size_t depth;
    uint64_t weight;
};

/* What a stack needs of a location, packed to stay in the processor's cache.  */
struct spelled_location {
    uint32_t frame; /* numbered from 1 */
    uint32_t inlined_into;
};

struct folder {
    const struct profile *profile;
    const struct spelling *spelling;
    struct intern frames; /* each with a ";" after it */
    struct spelled_location *locations;
    struct span command;
    uint32_t command_frame;
    ARRAY(uint32_t) stack;
    struct buf frame, printable;
};

static uint32_t keep_frame(struct folder *folder)
{
    folder->printable.len = 0;
    add_printable(&folder->printable, buf_span(&folder->frame));
    buf_add_char(&folder->printable, ';');
    folder->frame.len = 0;
    return intern_add(&folder->frames, 0, buf_span(&folder->printable));
}

static struct spelled_location spell_location(struct folder *folder, uint32_t id, bool is_in_stack)
{
    const struct profile *profile = folder->profile;
    const struct location *location = &profile->locations.items[id];
    enum grouping grouping = profile->functions->grouping;
    struct name name = function_name(
        profile_function(profile, profile_function(profile, location->function)->group));
    bool keep = folder->spelling->keep_original && grouping == BY_SYMBOL && is_in_stack &&
                location->is_named;
    if (location->spot.mark == '`' && grouping != BY_CATEGORY)
        buf_printf(&folder->frame, "%.*s`", SPAN_ARG(profile_symbol(profile, location).image));
    spell(&folder->frame, &name, keep ? location->symbol : NO_TEXT, STYLE_FRAME, folder->spelling);
    if (is_letter(location->spot.mark))
        buf_printf(&folder->frame, "_[%c]", location->spot.mark);
    return (struct spelled_location){keep_frame(folder) + 1,
                                     grouping <= BY_FUNCTION ? location->inlined_into : NO_ID};
}

/* Folded stacks mostly start with the command, which has no module or category.  */
static void take_command(const struct profile *profile, struct sample *sample,
                         const uint32_t *locations)
{
    if (sample->command.len || sample->depth == 1 || profile->functions->grouping <= BY_FUNCTION)
        return;
    const struct location *root = &profile->locations.items[locations[sample->depth - 1]];
    if (!profile_symbol(profile, root).image.len && !root->spot.mark && !root->is_named &&
        !root->is_opaque) {
        sample->depth--;
        sample->command = root->symbol;
    }
}

static uint32_t command_frame(struct folder *folder, struct span command)
{
    if (!span_equal(command, folder->command)) {
        spell_plain_frame(&folder->frame, command);
        folder->command_frame = keep_frame(folder);
        folder->command = command;
    }
    return folder->command_frame;
}

/* Gives the bytes of the stack's frames.  */
static struct span fold(struct folder *folder, struct sample sample)
{
    const uint32_t *locations = profile_stack(folder->profile, &sample);
    take_command(folder->profile, &sample, locations);
    /* A call within a module is no step of a stack of modules.  */
    bool drops_repeats = folder->profile->functions->grouping > BY_FUNCTION;
    __typeof__(folder->stack) stack = folder->stack;
    stack.count = 0;
    for (size_t at = 0; at < sample.depth; at++) {
        for (uint32_t id = locations[at]; id != NO_ID;) {
            struct spelled_location *location = &folder->locations[id];
            if (!location->frame)
                *location = spell_location(folder, id, id == locations[at]);
            if (!drops_repeats || !stack.count || ARRAY_LAST(stack) != location->frame - 1)
                *ARRAY_PUSH(stack) = location->frame - 1;
            id = location->inlined_into;
        }
    }
    if (sample.command.len)
        *ARRAY_PUSH(stack) = command_frame(folder, sample.command);
    stack_reverse(stack.items, stack.count);
    folder->stack = stack;
    return (struct span){(const char *)stack.items, stack.count * sizeof *stack.items};
}

static inline size_t shared_depth(const struct folded_stack *a, const struct folded_stack *b)
{
    enum { STEP = 4 };
    size_t most = a->depth < b->depth ? a->depth : b->depth, at = 0;
    while (at + STEP <= most && !memcmp(a->frames + at, b->frames + at, STEP * sizeof *a->frames))
        at += STEP;
    while (at < most && a->frames[at] == b->frames[at])
        at++;
    return at;
}

static inline struct span text_at(const struct intern *frames, const struct folded_stack *stack,
                                  size_t at)
{
    struct span text = intern_text(frames, stack->frames[at]);
    text.len -= at + 1 == stack->depth;
    return text;
}

/* In the order of their texts.  */
static int compare_stacks(const void *left, const void *right, void *frames)
{
    const struct folded_stack *a = left, *b = right;
    size_t at = shared_depth(a, b);
    if (at == a->depth || at == b->depth)
        return COMPARE(a->depth, b->depth);
    return span_compare(text_at(frames, a, at), text_at(frames, b, at));
}

/* Each line starts as a copy of the one before.  */
static void write_stacks(const struct intern *frames, const struct folded_stack *stacks,
                         size_t count, unsigned decimals, struct writer *out)
{
    struct buf line = {0};
    ARRAY(size_t) ends = {0};
    for (const struct folded_stack *stack = stacks; stack < stacks + count; stack++) {
        ends.count = stack == stacks ? 0 : shared_depth(stack - 1, stack);
        line.len = ends.count ? ARRAY_LAST(ends) : 0;
        while (ends.count < stack->depth) {
            buf_add(&line, intern_text(frames, stack->frames[ends.count]));
            *ARRAY_PUSH(ends) = line.len;
        }
        buf_add(&out->buf, span_head(buf_span(&line), line.len - 1));
        buf_add_char(&out->buf, ' ');
        number_write_plain(&out->buf, (int64_t)stack->weight, decimals);
        buf_add_char(&out->buf, '\n');
        writer_drain(out);
    }
    ARRAY_FREE(ends);
    buf_free(&line);
}

void write_folded(const struct profile *profile, uint32_t event, const struct spelling *spelling,
                  struct writer *out)
{
    struct folder folder = {.profile = profile, .spelling = spelling};
    folder.locations = xcalloc(profile->locations.count, sizeof *folder.locations);
    ARRAY(struct folded_stack) stacks = {0};
    struct intern distinct = {0};
    ARRAY_EACH (sample, profile->samples) {
        if (sample->event != event)
            continue;
        uint32_t id = intern_add(&distinct, 0, fold(&folder, *sample));
        /* A table keeps its keys aligned for any type.  */
        if (id >= stacks.count)
            *ARRAY_PUSH(stacks) = (struct folded_stack){
                (const void *)intern_text(&distinct, id).ptr, folder.stack.count, 0};
        stacks.items[id].weight += sample->amount.weight;
    }
    if (stacks.count) {
        qsort_r(stacks.items, stacks.count, sizeof *stacks.items, compare_stacks, &folder.frames);
        write_stacks(&folder.frames, stacks.items, stacks.count,
                     event_decimals(&profile->events.items[event]), out);
    }

    ARRAY_FREE(stacks);
    intern_free(&distinct);
    intern_free(&folder.frames);
    free(folder.locations);
    ARRAY_FREE(folder.stack);
    buf_free(&folder.frame);
    buf_free(&folder.printable);
}
