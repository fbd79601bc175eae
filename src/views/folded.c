/* Deep stacks have much text and few distinct frames.  So the stacks are added up as a profile
   whose locations are the numbers of spelled frames, and become text only as they are written.  */
#include "merge/export.h"

#include "base/text.h"
#include "formats/number.h"

#include <libiberty.h>

struct folder {
    const struct profile *profile;
    const struct spelling *spelling;
    struct intern frames; /* each with a ";" after it */
    uint32_t *frame_of;   /* for each location, from 1; 0 until it is spelled */
    struct profile folded;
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

static uint32_t spell_location(struct folder *folder, uint32_t id, bool is_in_stack)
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
    return keep_frame(folder);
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

static void fold(struct folder *folder, struct sample sample)
{
    const struct profile *profile = folder->profile;
    const uint32_t *locations = profile_stack(profile, &sample);
    take_command(profile, &sample, locations);
    /* A call within a module is no step of a stack of modules.  */
    bool is_grouped = profile->functions->grouping > BY_FUNCTION;
    folder->stack.count = 0;
    for (size_t at = 0; at < sample.depth; at++) {
        for (uint32_t id = locations[at]; id != NO_ID;
             id = is_grouped ? NO_ID : profile->locations.items[id].inlined_into) {
            if (!folder->frame_of[id])
                folder->frame_of[id] = spell_location(folder, id, id == locations[at]) + 1;
            uint32_t frame = folder->frame_of[id] - 1;
            if (!is_grouped || !folder->stack.count || ARRAY_LAST(folder->stack) != frame)
                *ARRAY_PUSH(folder->stack) = frame;
        }
    }
    if (sample.command.len) {
        spell_plain_frame(&folder->frame, sample.command);
        *ARRAY_PUSH(folder->stack) = keep_frame(folder);
    }
    profile_add_sample(
        &folder->folded,
        &(struct sample){.depth = (uint32_t)folder->stack.count, .amount = sample.amount},
        folder->stack.items);
}

/* Frame AT from the innermost, which alone has no ";" after it.  */
static struct span text_at(const struct folder *folder, const uint32_t *stack, size_t at)
{
    struct span text = intern_text(&folder->frames, stack[at]);
    text.len -= at == 0;
    return text;
}

/* In the order of their texts.  */
static int compare_stacks(const void *left, const void *right, void *context)
{
    struct folder *folder = context;
    const struct sample *a = left, *b = right;
    const uint32_t *one = profile_stack(&folder->folded, a);
    /* Only one deep stack is given at a time.  */
    if (a->stem && b->stem)
        one = memcpy(folder->stack.items, one, a->depth * sizeof *one);
    const uint32_t *other = profile_stack(&folder->folded, b);
    for (size_t i = a->depth, j = b->depth; i-- > 0 && j-- > 0;)
        if (one[i] != other[j])
            return span_compare(text_at(folder, one, i), text_at(folder, other, j));
    return COMPARE(a->depth, b->depth);
}

void write_folded(const struct profile *profile, uint32_t event, const struct spelling *spelling,
                  struct writer *out)
{
    struct folder folder = {.profile = profile, .spelling = spelling};
    struct profile *folded = &folder.folded;
    folder.frame_of = xcalloc(profile->locations.count, sizeof *folder.frame_of);
    profile_event(folded, NO_TEXT, "samples");
    ARRAY_EACH (sample, profile->samples)
        if (sample->event == event)
            fold(&folder, *sample);
    if (folded->samples.count)
        qsort_r(folded->samples.items, folded->samples.count, sizeof(struct sample), compare_stacks,
                &folder);
    unsigned decimals = event_decimals(&profile->events.items[event]);
    ARRAY_EACH (sample, folded->samples) {
        const uint32_t *stack = profile_stack(folded, sample);
        for (size_t at = sample->depth; at-- > 0;)
            buf_add(&out->buf, text_at(&folder, stack, at));
        buf_add_char(&out->buf, ' ');
        number_write_plain(&out->buf, (int64_t)sample->amount.weight, decimals);
        buf_add_char(&out->buf, '\n');
        writer_drain(out);
    }

    profile_free(folded);
    intern_free(&folder.frames);
    free(folder.frame_of);
    ARRAY_FREE(folder.stack);
    buf_free(&folder.frame);
    buf_free(&folder.printable);
}
