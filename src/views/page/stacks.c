/* The samples' stacks, packed as script/stacks.js reads them.  They are sorted, and each is given
   as what it adds to the one before, so that a deep stem is there once.  */
#include "base/json.h"
#include "profile/transform.h"
#include "views/page/page.h"

/* A browser is slow with more frames than this, once equal stems are shared.  The longest stacks
   then lose the calls that they repeat in their middles, until the rest fits.  */
enum { MOST_FRAMES = 4000000, LEAST_DEPTH = 16 };

/* A site is a row and the place that it is at.  */
enum { GAP_SITE = 0 };

struct packed_stack {
    size_t start, depth; /* in the frames, which are sites from the outermost */
    size_t sample;
};

struct stack_packer {
    struct page *page;
    struct intern sites;
    ARRAY(uint32_t) site_at[SIDE_COUNT]; /* for each location */
    ARRAY(uint32_t) frames;
    ARRAY(struct packed_stack) stacks;
    struct intern calls;      /* a site, tagged with its caller's */
    ARRAY(size_t) last_stack; /* for each call, the last that had it, from 1 */
};

static uint32_t site_of(struct stack_packer *packer, const struct visit *visit, uint32_t location)
{
    ARRAY_REACH(packer->site_at[visit->side], location);
    uint32_t *site = &packer->site_at[visit->side].items[location];
    if (*site == GAP_SITE) {
        uint32_t row = packer->page->figures->row_at[visit->side].items[location];
        uint32_t place =
            visit->side == BASE
                ? 0
                : page_place_of(packer->page, &visit->profile->locations.items[location]);
        *site = intern_add(&packer->sites, row, BYTES_OF(place)) + 1;
    }
    return *site;
}

static void gather(struct stack_packer *packer, bool is_folded)
{
    struct stack_folder *folders[SIDE_COUNT] = {0};
    packer->frames.count = packer->stacks.count = 0;
    EACH_SAMPLE (visit, packer->page->figures) {
        size_t depth = visit.sample->depth, sample = packer->stacks.count;
        const uint32_t *stack = visit.stack;
        if (is_folded && !folders[visit.side])
            folders[visit.side] = folder_new(visit.profile);
        if (is_folded)
            stack = folder_fold(folders[visit.side], stack, &depth);
        *ARRAY_PUSH(packer->stacks) = (struct packed_stack){packer->frames.count, depth, sample};
        for (size_t i = depth; i-- > 0;) {
            uint32_t site = site_of(packer, &visit, stack[i]);
            *ARRAY_PUSH(packer->frames) = site;
        }
    }
    folder_free(folders[CURRENT]);
    folder_free(folders[BASE]);
}

static size_t shared_depth(const uint32_t *frames, const struct packed_stack *a,
                           const struct packed_stack *b)
{
    size_t depth = 0;
    while (depth < a->depth && depth < b->depth &&
           frames[a->start + depth] == frames[b->start + depth])
        depth++;
    return depth;
}

static int compare_stacks(const void *left, const void *right, void *context)
{
    const struct packed_stack *a = left, *b = right;
    const uint32_t *frames = context;
    size_t depth = shared_depth(frames, a, b);
    return depth < a->depth && depth < b->depth
               ? COMPARE(frames[a->start + depth], frames[b->start + depth])
           : a->depth != b->depth ? COMPARE(a->depth, b->depth)
                                  : COMPARE(a->start, b->start);
}

static size_t stem_of(const struct stack_packer *packer, const struct packed_stack *stack)
{
    return stack == packer->stacks.items ? 0 : shared_depth(packer->frames.items, stack - 1, stack);
}

/* Gives the number of frames that are left once stems are shared.  */
static size_t sort_stacks(struct stack_packer *packer)
{
    size_t count = 0;
    ARRAY_SORT_WITH(packer->stacks, compare_stacks, packer->frames.items);
    ARRAY_EACH (stack, packer->stacks)
        count += stack->depth - stem_of(packer, stack);
    return count;
}

/* Whether the call from FRAMES[0] to FRAMES[1] is the first of its kind in STACK.  */
static bool is_new_call(struct stack_packer *packer, const struct packed_stack *stack,
                        const uint32_t *frames)
{
    if (frames[0] == GAP_SITE || frames[1] == GAP_SITE)
        return false;
    uint32_t id = intern_add(&packer->calls, frames[0], BYTES_OF(frames[1]));
    ARRAY_REACH(packer->last_stack, id);
    bool is_new = packer->last_stack.items[id] != stack->sample + 1;
    packer->last_stack.items[id] = stack->sample + 1;
    return is_new;
}

/* Every function, line and call stays on the stack, so a narrowing's totals are still exact.  */
static void shorten(struct stack_packer *packer, struct packed_stack *stack, size_t depth)
{
    uint32_t *frames = packer->frames.items + stack->start;
    size_t kept = 0;
    bool is_new_callee = false;
    for (size_t i = 0; i < stack->depth; i++) {
        bool is_near_end = i < depth / 2 || i + depth / 2 >= stack->depth;
        bool is_new_caller = i + depth / 2 < stack->depth && is_new_call(packer, stack, frames + i);
        uint32_t site = is_near_end || is_new_caller || is_new_callee ? frames[i] : GAP_SITE;
        if (site != GAP_SITE || frames[kept - 1] != GAP_SITE)
            frames[kept++] = site;
        is_new_callee = is_new_caller;
    }
    stack->depth = kept;
}

static void add_packed(struct stack_packer *packer, struct json *json)
{
    struct buf numbers = {0};
    size_t count = packer->stacks.count, sample = 0;
    ARRAY_EACH (stack, packer->stacks) {
        size_t stem = stem_of(packer, stack);
        page_pack_number(&numbers, stem);
        page_pack_number(&numbers, stack->depth - stem);
        for (size_t i = stem; i < stack->depth; i++)
            page_pack_number(&numbers, packer->frames.items[stack->start + i]);
        page_pack_number(&numbers, (stack->sample + count - sample) % count);
        sample = stack->sample;
    }
    page_add_packed(json, &numbers);
}

static void add_stacks(struct stack_packer *packer, struct json *json, bool is_folded)
{
    gather(packer, is_folded);
    size_t deepest = 0, limit = 0, frames;
    ARRAY_EACH (stack, packer->stacks)
        deepest = stack->depth > deepest ? stack->depth : deepest;
    while ((frames = sort_stacks(packer)) > MOST_FRAMES && deepest / 2 >= LEAST_DEPTH) {
        limit = deepest /= 2;
        ARRAY_EACH (last, packer->last_stack)
            *last = 0;
        ARRAY_EACH (stack, packer->stacks)
            if (stack->depth > limit)
                shorten(packer, stack, limit);
    }
    json_open(json, is_folded ? "folded" : "whole", '{');
    json_count(json, "frames", frames);
    json_count(json, "limit", limit);
    add_packed(packer, json);
    json_close(json, '}');
}

void page_add_stacks(struct page *page, struct json *json)
{
    struct stack_packer packer = {.page = page};
    add_stacks(&packer, json, false);
    add_stacks(&packer, json, true);
    json_open(json, "sites", '[');
    json_count(json, NULL, page->figures->rows.count);
    json_count(json, NULL, 0);
    for (uint32_t id = 0; id < intern_count(&packer.sites); id++) {
        uint32_t place;
        memcpy(&place, intern_text(&packer.sites, id).ptr, sizeof place);
        json_count(json, NULL, intern_tag(&packer.sites, id));
        json_count(json, NULL, place);
    }
    json_close(json, ']');
    intern_free(&packer.sites);
    intern_free(&packer.calls);
    ARRAY_FREE(packer.site_at[CURRENT]);
    ARRAY_FREE(packer.site_at[BASE]);
    ARRAY_FREE(packer.frames);
    ARRAY_FREE(packer.stacks);
    ARRAY_FREE(packer.last_stack);
}
