#include "analysis/match.h"

#include "builds/image_name.h"

#include <assert.h>

struct candidate {
    uint32_t key, id;
    enum side side;
    const struct function *function;
};

struct matcher_of_builds {
    ARRAY(struct candidate) candidates;
    struct intern keys;
    struct buf key;
    struct intern shared_images; /* the paths of the builds that both profiles have, by side */
};

void add_stable_name(struct buf *out, const struct function *function)
{
    struct span name = function->name, unplaced = name;
    /* Folded stacks that were named before have "NAME [FILE:LINE]" for a symbol.  */
    if (function->origin == NAMED_BY_NOTHING && span_drop(&unplaced, "]") &&
        span_drop_while(&unplaced, is_digit).len && span_drop(&unplaced, ":") &&
        span_search(unplaced, " [")) {
        buf_printf(out, "%.*s]", SPAN_ARG(unplaced));
        return;
    }
    bool is_address = function->is_opaque && span_starts(name, "0x");
    bool is_numbered = function->is_opaque && span_drop_while(&name, is_digit).len;
    buf_add(out, is_address ? SPAN("0x") : name);
    buf_fill(out, '*', is_address || is_numbered);
    buf_add(out, function->suffix);
}

static void add_candidate(struct matcher_of_builds *matcher, enum side side, uint32_t id,
                          const struct function *function)
{
    /* The program may have been renamed, but a library is known by its name.  */
    buf_set(&matcher->key,
            image_is_shared(function->image) ? image_file_name(function->image) : NO_TEXT);
    buf_add_char(&matcher->key, '\n');
    buf_add(&matcher->key, function->place.file);
    buf_add_char(&matcher->key, '\n');
    add_stable_name(&matcher->key, function);
    /* Within one build nothing has moved, and the order of those with samples would mislead.  */
    if (function->origin != NAMED_BY_NOTHING &&
        intern_find(&matcher->shared_images, side, function->image) != NO_ID)
        buf_printf(&matcher->key, "\n%u %.*s", function->stamp.len ? 0 : function->place.line,
                   SPAN_ARG(function->stamp));
    *ARRAY_PUSH(matcher->candidates) = (struct candidate){
        intern_add(&matcher->keys, 0, buf_span(&matcher->key)), id, side, function};
}

/* Of texts that differ only in a final number.  */
static int compare_numbered(struct span a, struct span b)
{
    return a.len != b.len ? COMPARE(a.len, b.len) : span_compare(a, b);
}

static int compare_candidates(const void *left, const void *right)
{
    const struct candidate *a = left, *b = right;
    if (a->key != b->key || a->side != b->side)
        return a->key != b->key ? COMPARE(a->key, b->key) : COMPARE(a->side, b->side);
    if (a->function->place.line != b->function->place.line)
        return COMPARE(a->function->place.line, b->function->place.line);
    int order = compare_numbered(a->function->stamp, b->function->stamp);
    order = order ? order : compare_numbered(a->function->name, b->function->name);
    return order ? order : span_compare(a->function->image, b->function->image);
}

static void find_shared_images(struct matcher_of_builds *matcher, const struct figures *figures)
{
    struct intern builds = {0};
    for (enum side side = CURRENT; side < SIDE_COUNT; side++)
        ARRAY_EACH (image, figures->profiles[side]->images)
            intern_add(&builds, side, image->build_id);
    for (enum side side = CURRENT; side < SIDE_COUNT; side++)
        ARRAY_EACH (image, figures->profiles[side]->images)
            if (image->build_id.len &&
                intern_find(&builds, side == CURRENT ? BASE : CURRENT, image->build_id) != NO_ID)
                intern_add(&matcher->shared_images, side, image->path);
    intern_free(&builds);
}

static void add_sampled(struct matcher_of_builds *matcher, const struct figures *figures)
{
    ARRAY(bool) seen = {0}; /* for each function, on each side */
    EACH_SAMPLE (visit, figures) {
        for (size_t i = 0; i < visit.sample->depth && visit.is_main; i++) {
            uint32_t id = visit_location(&visit, i)->function;
            size_t index = (size_t)id * SIDE_COUNT + visit.side;
            ARRAY_REACH(seen, index);
            if (!seen.items[index])
                add_candidate(matcher, visit.side, id, profile_function(visit.profile, id));
            seen.items[index] = true;
        }
    }
    ARRAY_FREE(seen);
}

/* GROUP has COUNT candidates of one key, those of the current profile first.  */
static void pair_off(struct matches *matches, const struct candidate *group, size_t count)
{
    size_t current = 0;
    while (current < count && group[current].side == CURRENT)
        current++;
    /* The numbers of labels and addresses follow no order of the source.  */
    bool has_order = group->function->origin != NAMED_BY_NOTHING || !group->function->is_opaque;
    for (size_t i = 0; i < count; i++) {
        const struct candidate *lead = !has_order                         ? group
                                       : 2 * current == count             ? &group[i % current]
                                       : current == 0 || current == count ? &group[i]
                                                                          : group;
        assert(matches->of[lead->side].items && matches->of[group[i].side].items);
        matches->of[group[i].side].items[group[i].id] = matches->of[lead->side].items[lead->id];
    }
}

struct matches matches_find(const struct figures *figures)
{
    struct matches matches = {0};
    struct matcher_of_builds matcher = {0};
    uint32_t number = 0;
    for (enum side side = CURRENT; side < SIDE_COUNT && figures->profiles[side]; side++)
        while (matches.of[side].count < figures->profiles[side]->functions->list.count)
            *ARRAY_PUSH(matches.of[side]) = number++;
    if (!figures_compare(figures))
        return matches;
    find_shared_images(&matcher, figures);
    add_sampled(&matcher, figures);
    ARRAY_SORT(matcher.candidates, compare_candidates);
    const struct candidate *candidates = matcher.candidates.items;
    for (size_t start = 0, end = 0; start < matcher.candidates.count; start = end) {
        while (end < matcher.candidates.count && candidates[end].key == candidates[start].key)
            end++;
        pair_off(&matches, candidates + start, end - start);
    }
    ARRAY_FREE(matcher.candidates);
    intern_free(&matcher.keys);
    intern_free(&matcher.shared_images);
    buf_free(&matcher.key);
    return matches;
}

void matches_free(struct matches *matches)
{
    for (enum side side = CURRENT; side < SIDE_COUNT; side++)
        ARRAY_FREE(matches->of[side]);
}

/* A line of the base is taken to be as far into its function as it was.  */
struct source_line line_matched(const struct figures *figures, uint32_t location)
{
    const struct profile *base = figures->profiles[BASE];
    const struct location *old = &base->locations.items[location];
    const struct function *now =
        figures->rows.items[figures->row_at[BASE].items[location]].function;
    if (!now || old->source == NO_ID ||
        old->source != profile_function(base, old->function)->source ||
        line_has_no_match(figures, BASE, old))
        return (struct source_line){NO_ID, 0};
    return (struct source_line){now->source, now->line + line_in_function(base, old)};
}
