/* The stacks of the flame graph, packed as script/stacks.js reads them.  They are sorted, and each
   is given as what it adds to the one before, so that a deep stem is there once.  */
#include "base/gzip.h"
#include "base/json.h"
#include "profile/transform.h"
#include "views/page/page.h"

/* A browser is slow with more frames than this, once equal stems are shared.  The longest stacks
   then lose their middles, until the rest fits.  */
enum { MOST_FRAMES = 4000000, LEAST_DEPTH = 16 };

/* A site is a row and the place of its call.  */
enum { GAP_SITE = 0 };

struct packed_stack {
    size_t start, depth; /* in the frames, which are sites from the outermost */
    size_t series;
    uint64_t weight, count;
};

struct stack_packer {
    struct page *page;
    struct intern sites;
    ARRAY(uint32_t) site_at[SIDE_COUNT]; /* two for each location: as a caller, and as the top */
    ARRAY(uint32_t) frames;
    ARRAY(struct packed_stack) stacks;
};

static uint32_t site_of(struct stack_packer *packer, const struct visit *visit, size_t frame)
{
    size_t index = 2 * (size_t)visit->stack[frame] + (frame == 0);
    ARRAY_REACH(packer->site_at[visit->side], index);
    uint32_t *site = &packer->site_at[visit->side].items[index];
    if (*site == GAP_SITE) {
        uint32_t row = visit_row(packer->page->figures, visit, frame);
        uint32_t place = visit->side == BASE || frame == 0
                             ? 0
                             : page_place_of(packer->page, visit_location(visit, frame));
        *site = intern_add(&packer->sites, row, BYTES_OF(place)) + 1;
    }
    return *site;
}

static void gather(struct stack_packer *packer, const struct figures *figures)
{
    packer->frames.count = packer->stacks.count = 0;
    EACH_SAMPLE (visit, figures) {
        const struct sample *sample = visit.sample;
        *ARRAY_PUSH(packer->stacks) =
            (struct packed_stack){packer->frames.count, sample->depth, visit.series,
                                  sample->amount.weight, sample->amount.count};
        for (size_t i = sample->depth; i-- > 0;) {
            uint32_t site = site_of(packer, &visit, i);
            *ARRAY_PUSH(packer->frames) = site;
        }
    }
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

static void shorten(struct stack_packer *packer, size_t depth)
{
    ARRAY_EACH (stack, packer->stacks) {
        if (stack->depth <= depth)
            continue;
        uint32_t *frames = packer->frames.items + stack->start;
        size_t outer = depth / 2, inner = depth - outer - 1;
        frames[outer] = GAP_SITE;
        memmove(frames + outer + 1, frames + stack->depth - inner, inner * sizeof *frames);
        stack->depth = depth;
    }
}

static void add_varint(struct buf *out, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        buf_add_char(out, (int)(value & 0x7f) | 0x80);
    buf_add_char(out, (int)value);
}

static void add_base64(struct buf *out, struct span bytes)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    uint32_t bits = 0;
    int count = 0;
    for (size_t i = 0; i < bytes.len; i++) {
        bits = bits << 8 | (uint32_t)span_at(bytes, i);
        for (count += 8; count >= 6; count -= 6)
            buf_add_char(out, digits[bits >> (count - 6) & 63]);
    }
    if (count)
        buf_add_char(out, digits[bits << (6 - count) & 63]);
}

static void add_packed(struct stack_packer *packer, struct json *json)
{
    struct buf plain = {0}, packed = {0};
    ARRAY_EACH (stack, packer->stacks) {
        size_t stem = stem_of(packer, stack);
        add_varint(&plain, stem);
        add_varint(&plain, stack->depth - stem);
        for (size_t i = stem; i < stack->depth; i++)
            add_varint(&plain, packer->frames.items[stack->start + i]);
        add_varint(&plain, stack->series);
        add_varint(&plain, stack->weight);
        add_varint(&plain, stack->count);
    }
    gzip_pack(buf_span(&plain), &packed);
    buf_add_char(json_value(json, "packed"), '"');
    add_base64(json->out, buf_span(&packed));
    buf_add_char(json->out, '"');
    buf_free(&plain);
    buf_free(&packed);
}

static void add_stacks(struct stack_packer *packer, const struct figures *figures,
                       struct json *json, const char *key)
{
    gather(packer, figures);
    size_t deepest = 0, limit = 0, frames;
    ARRAY_EACH (stack, packer->stacks)
        deepest = stack->depth > deepest ? stack->depth : deepest;
    while ((frames = sort_stacks(packer)) > MOST_FRAMES && deepest / 2 >= LEAST_DEPTH) {
        limit = deepest /= 2;
        shorten(packer, limit);
    }
    json_open(json, key, '{');
    json_count(json, "frames", frames);
    json_count(json, "stacks", packer->stacks.count);
    json_count(json, "limit", limit);
    add_packed(packer, json);
    json_close(json, '}');
}

void page_add_stacks(struct page *page, struct json *json)
{
    struct stack_packer packer = {.page = page};
    add_stacks(&packer, page->figures, json, "whole");
    struct figures folded = *page->figures;
    struct profile copies[SIDE_COUNT] = {0};
    for (enum side side = CURRENT; side < SIDE_COUNT && folded.profiles[side]; side++) {
        copies[side] = profile_folded(folded.profiles[side]);
        folded.profiles[side] = &copies[side];
    }
    add_stacks(&packer, &folded, json, "folded");
    profile_free(&copies[CURRENT]);
    profile_free(&copies[BASE]);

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
    ARRAY_FREE(packer.site_at[CURRENT]);
    ARRAY_FREE(packer.site_at[BASE]);
    ARRAY_FREE(packer.frames);
    ARRAY_FREE(packer.stacks);
}
