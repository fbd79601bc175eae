#include "export/writers.h"

#include "base/limits.h"

struct stack {
    struct span frames;
    uint64_t weight;
};

struct folder {
    const struct profile *profile;
    struct labeler *labeler;
    ARRAY(struct span) site_frames; /* empty until a site is first used */
    struct arena texts;
    struct buf frames;
};

/* The functions that a label was inlined into become its frames.  */
static void add_callers(struct buf *out, const struct name *name, const struct spelling *spelling)
{
    const struct map_caller *chain[LIMIT_INLINING];
    size_t depth = 0;
    for (uint32_t next = name->map ? name->entry.caller : 0; next; next = chain[depth++]->caller)
        chain[depth] = &name->map->callers.items[next - 1];
    while (depth-- > 0) {
        struct name caller = {NAMED_BY_MAP, chain[depth]->name, .place = chain[depth]->place};
        spell(out, &caller, NO_TEXT, STYLE_FRAME, spelling);
        buf_add_char(out, ';');
    }
}

static struct span frames_of(struct folder *folder, uint32_t site)
{
    struct span *frames = &folder->site_frames.items[site];
    if (frames->len)
        return *frames;
    struct labeler *labeler = folder->labeler;
    const struct spelling *spelling = &labeler->names->spelling;
    struct symbol symbol = profile_symbol(folder->profile, site);
    struct name name;
    label_function(labeler, symbol, NO_TEXT, &name);
    label_widen(labeler, symbol, NO_TEXT, &name);
    bool keep =
        spelling->keep_original && labeler->merge == MERGE_NONE && name.origin != NAMED_BY_NOTHING;

    folder->frames.len = 0;
    add_callers(&folder->frames, &name, spelling);
    spell(&folder->frames, &name, keep ? symbol.text : NO_TEXT, STYLE_FRAME, spelling);
    /* The mark of a folded frame, such as "_[k]".  */
    if (span_starts(symbol.image, "_["))
        buf_add(&folder->frames, symbol.image);
    return *frames = arena_copy(&folder->texts, buf_span(&folder->frames));
}

/* Folded stacks mostly start with the command, which has no module or category.  */
static struct span command_of(struct folder *folder, struct sample *sample)
{
    if (sample->command.len || sample->depth == 1 || folder->labeler->merge <= MERGE_FUNCTION)
        return sample->command;
    struct symbol root = profile_symbol(folder->profile, sample_site(sample, sample->depth - 1));
    struct name name;
    label_function(folder->labeler, root, NO_TEXT, &name);
    if (root.image.len || name.origin != NAMED_BY_NOTHING || name.opaque)
        return NO_TEXT;
    sample->depth--;
    return root.text;
}

static void fold(struct folder *folder, struct sample *sample, struct buf *out)
{
    struct span command = command_of(folder, sample);
    out->len = 0;
    if (command.len) {
        spell_plain_frame(out, command);
        buf_add_char(out, ';');
    }
    struct span outer = NO_TEXT;
    for (size_t depth = sample->depth; depth-- > 0;) {
        struct span frames = frames_of(folder, sample_site(sample, depth));
        /* A call within a module is no step of a stack of modules.  */
        if (folder->labeler->merge > MERGE_FUNCTION && outer.len && span_equal(frames, outer))
            continue;
        buf_add(out, frames);
        buf_add_char(out, ';');
        outer = frames;
    }
    out->len--;
}

static int compare_stacks(const void *left, const void *right)
{
    return span_compare(((const struct stack *)left)->frames,
                        ((const struct stack *)right)->frames);
}

void write_folded(const struct profile *profile, uint32_t event, struct labeler *labeler,
                  struct writer *out)
{
    struct folder folder = {.profile = profile, .labeler = labeler};
    ARRAY_REACH(folder.site_frames, profile_site_count(profile));
    ARRAY(struct stack) stacks = {0};
    struct intern distinct = {0};
    struct buf text = {0};
    for (uint32_t i = 0; i < profile_sample_count(profile); i++) {
        struct sample sample = profile_sample(profile, i);
        if (sample.event != event)
            continue;
        fold(&folder, &sample, &text);
        uint32_t id = intern_add(&distinct, 0, buf_span(&text));
        ARRAY_REACH(stacks, id);
        stacks.items[id].frames = intern_text(&distinct, id);
        stacks.items[id].weight += sample.amount.weight;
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
    ARRAY_FREE(folder.site_frames);
    arena_free(&folder.texts);
    buf_free(&folder.frames);
}
