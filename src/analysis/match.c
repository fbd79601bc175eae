#include "analysis/match.h"

#include "builds/image_name.h"

/* A function with samples.  */
struct candidate {
    uint32_t key;
    enum side side;
    const struct function *function;
    struct function_match *match;
};

struct matcher_of_builds {
    ARRAY(struct candidate) candidates;
    struct intern keys;
    struct buf key;
    struct intern shared_images;  /* the paths of the builds that both profiles have, by side */
    struct intern files;          /* of ML code outside the standard library, by side */
    ARRAY(struct span) files_now; /* beside FILES: what the current profile calls each */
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
    ARRAY(bool) seen = {0}; /* for each match's number */
    ARRAY_REACH(seen, figures->matches->count);
    EACH_SAMPLE (visit, figures) {
        for (size_t i = 0; i < visit.sample->depth && visit.is_main; i++) {
            struct function_match *match = visit_match(figures, &visit, i);
            if (seen.items[match->number])
                continue;
            seen.items[match->number] = true;
            const struct function *function =
                profile_function(visit.profile, visit_location(&visit, i)->function);
            *ARRAY_PUSH(matcher->candidates) = (struct candidate){0, visit.side, function, match};
            if (function->place.file.len && function_is_ml(function) &&
                !function_is_helper(function))
                intern_add(&matcher->files, visit.side, function->place.file);
        }
    }
    ARRAY_FREE(seen);
}

/* The one file of SIDE that the other side lacks and that has the last name of LIKE, or any name
   if that is empty.  Else nothing.  */
static struct span lone_file(const struct intern *files, enum side side, struct span like)
{
    struct span found = NO_TEXT;
    for (uint32_t id = 0; id < intern_count(files); id++) {
        struct span file = intern_text(files, id);
        if (intern_tag(files, id) != side ||
            (like.len && !span_equal(span_basename(file), span_basename(like))) ||
            intern_find(files, side == BASE ? CURRENT : BASE, file) != NO_ID)
            continue;
        if (found.len)
            return NO_TEXT;
        found = file;
    }
    return found;
}

/* Two versions are often built from old/prog.ml and new/prog.ml, or from old.sml and new.sml.  */
static void match_files(struct matcher_of_builds *matcher)
{
    const struct intern *files = &matcher->files;
    for (uint32_t id = 0; id < intern_count(files); id++) {
        struct span file = intern_text(files, id), like = intern_count(files) == 2 ? NO_TEXT : file;
        bool is_lone = intern_tag(files, id) == BASE &&
                       intern_find(files, CURRENT, file) == NO_ID &&
                       lone_file(files, BASE, like).len;
        struct span now = is_lone ? lone_file(files, CURRENT, like) : NO_TEXT;
        *ARRAY_PUSH(matcher->files_now) = now.len ? now : file;
    }
}

static void find_key(struct matcher_of_builds *matcher, struct candidate *candidate)
{
    const struct function *function = candidate->function;
    uint32_t file = intern_find(&matcher->files, candidate->side, function->place.file);
    /* The program may have been renamed, but a library is known by its name.  */
    buf_set(&matcher->key,
            image_is_shared(function->image) ? image_file_name(function->image) : NO_TEXT);
    buf_add_char(&matcher->key, '\n');
    buf_add(&matcher->key, file < matcher->files_now.count ? matcher->files_now.items[file]
                                                           : function->place.file);
    buf_add_char(&matcher->key, '\n');
    add_stable_name(&matcher->key, function);
    candidate->match->is_same_code =
        function->origin != NAMED_BY_NOTHING &&
        intern_find(&matcher->shared_images, candidate->side, function->image) != NO_ID;
    if (candidate->match->is_same_code)
        buf_printf(&matcher->key, "\n%u %.*s", function->stamp.len ? 0 : function->place.line,
                   SPAN_ARG(function->stamp));
    candidate->key = intern_add(&matcher->keys, 0, buf_span(&matcher->key));
}

static int compare_candidates(const void *left, const void *right)
{
    const struct candidate *a = left, *b = right;
    uint32_t first = a->function->traits.sibling, second = b->function->traits.sibling;
    return a->key != b->key  ? COMPARE(a->key, b->key)
           : first != second ? COMPARE(first, second)
                             : COMPARE(a->match->number, b->match->number);
}

/* Some candidates that lie together.  */
struct family {
    const struct candidate *first, *end;
};

#define EACH_MEMBER(member, family)                                                                \
    for (const struct candidate *member = (family).first; member < (family).end; member++)

static size_t count_on(struct family family, enum side side)
{
    size_t count = 0;
    EACH_MEMBER (member, family)
        count += member->side == side;
    return count;
}

/* Whether the other side has ONE's code in another sibling's place, and not in its own.  */
static bool has_changed_places(struct family family, const struct candidate *one)
{
    const struct function_traits *own = &one->function->traits;
    bool is_elsewhere = false;
    EACH_MEMBER (other, family) {
        const struct function_traits *traits = &other->function->traits;
        if (other->side == one->side || traits->size != own->size || traits->shape != own->shape)
            continue;
        if (traits->sibling == own->sibling)
            return false;
        is_elsewhere = true;
    }
    return is_elsewhere;
}

/* Whether a place among the siblings means the same in both builds.  */
static bool keeps_order(struct family family)
{
    uint32_t count = family.first->function->traits.sibling_count;
    bool is_untouched = true;
    size_t displaced[SIDE_COUNT] = {0};
    EACH_MEMBER (member, family) {
        if (!count || member->function->traits.sibling_count != count)
            return false;
        is_untouched &= member->function->traits.family == family.first->function->traits.family;
        displaced[member->side] += has_changed_places(family, member);
    }
    /* An edit may make one function like its neighbour by chance.  */
    return is_untouched || !displaced[CURRENT] || !displaced[BASE];
}

static void join(struct family family, bool is_merged)
{
    uint32_t shape = family.first->function->traits.shape;
    bool is_paired = count_on(family, CURRENT) && count_on(family, BASE), has_moved = !shape;
    EACH_MEMBER (member, family)
        has_moved |= member->function->traits.shape != shape;
    EACH_MEMBER (member, family) {
        struct function_match *match = member->match;
        match->number = family.first->match->number;
        match->is_merged = is_merged;
        match->is_paired = is_paired;
        match->has_moved = is_merged || (is_paired && has_moved && !match->is_same_code);
    }
}

/* FAMILY has the candidates of one key.  */
static void pair_off(struct family family)
{
    const struct function *function = family.first->function;
    /* The numbers of labels and addresses follow no order, and their row has a "*".  */
    if ((function->origin == NAMED_BY_NOTHING && function->is_opaque) ||
        family.first->match->is_same_code) {
        join(family, false);
        return;
    }
    if (!count_on(family, CURRENT) || !count_on(family, BASE))
        return;
    if (!keeps_order(family)) {
        bool has_siblings = family.end - family.first > 2;
        EACH_MEMBER (member, family)
            has_siblings |= member->function->traits.sibling_count > 1;
        join(family, has_siblings);
        return;
    }
    for (struct family same = {family.first, family.first}; same.end < family.end;) {
        same.first = same.end;
        while (same.end < family.end &&
               same.end->function->traits.sibling == same.first->function->traits.sibling)
            same.end++;
        join(same, false);
    }
}

/* The sources of only one build may lie in the project.  */
static void share_mine(struct figures *figures)
{
    bool *is_mine = figures_allocate(figures, figures->matches->count * sizeof *is_mine);
    for (enum side side = CURRENT; side < SIDE_COUNT; side++)
        for (uint32_t id = 0; id < figures->profiles[side]->functions->list.count; id++)
            is_mine[figures->matches->of[side][id].number] |= is_selected(figures->mine, side, id);
    for (enum side side = CURRENT; side < SIDE_COUNT; side++) {
        for (uint32_t id = 0; id < figures->profiles[side]->functions->list.count; id++) {
            const struct function_match *match = &figures->matches->of[side][id];
            if (is_mine[match->number] && !is_selected(figures->mine, side, id))
                selection_add(figures->mine, side, id);
        }
    }
}

static void pair_functions(const struct figures *figures)
{
    struct matcher_of_builds matcher = {0};
    find_shared_images(&matcher, figures);
    add_sampled(&matcher, figures);
    match_files(&matcher);
    ARRAY_EACH (candidate, matcher.candidates)
        find_key(&matcher, candidate);
    ARRAY_SORT(matcher.candidates, compare_candidates);
    const struct candidate *candidates = matcher.candidates.items;
    for (size_t start = 0, end = 0; start < matcher.candidates.count; start = end) {
        while (end < matcher.candidates.count && candidates[end].key == candidates[start].key)
            end++;
        pair_off((struct family){candidates + start, candidates + end});
    }
    ARRAY_FREE(matcher.candidates);
    intern_free(&matcher.keys);
    intern_free(&matcher.shared_images);
    intern_free(&matcher.files);
    ARRAY_FREE(matcher.files_now);
    buf_free(&matcher.key);
}

void match_functions(struct figures *figures)
{
    struct matches *matches = figures_allocate(figures, sizeof *matches);
    figures->matches = matches;
    for (enum side side = CURRENT; side <= (figures_compare(figures) ? BASE : CURRENT); side++) {
        size_t count = figures->profiles[side]->functions->list.count;
        matches->of[side] = figures_allocate(figures, count * sizeof *matches->of[side]);
        for (size_t id = 0; id < count; id++)
            matches->of[side][id].number = matches->count++;
    }
    if (figures_compare(figures)) {
        pair_functions(figures);
        share_mine(figures);
    }
    match_lines(figures, matches);
}
