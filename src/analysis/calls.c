#include "analysis/calls.h"

#include "analysis/match.h"

#include <assert.h>

struct call_finder {
    const struct figures *figures;
    struct calls calls;
    struct intern keys, files;
    ARRAY(uint32_t) file_of[SIDE_COUNT];   /* for each source, its name's number in FILES */
    ARRAY(uint32_t) last_call[SIDE_COUNT]; /* for each location, plus one; or 0 */
};

/* A call within a module is no step of a stack of modules.  */
static bool is_step(const struct figures *figures, uint32_t caller, uint32_t callee)
{
    return figures->kind <= LINE_ROWS || caller != callee;
}

/* The call that FRAME makes, which is added if it is new.  */
static struct call *look_up_call(struct call_finder *finder, const struct visit *visit,
                                 size_t frame)
{
    const struct figures *figures = finder->figures;
    const struct profile *profile = visit->profile;
    const struct location *site = visit_location(visit, frame);
    assert(site->source == NO_ID || site->source < finder->file_of[visit->side].count);
    struct span file = site->source == NO_ID ? NO_TEXT : profile->sources.items[site->source].name;
    bool is_current = visit->side == CURRENT;
    const struct function_match *match = visit_match(figures, visit, frame);
    uint32_t key[] = {visit_row(figures, visit, frame), visit_row(figures, visit, frame - 1),
                      site->source == NO_ID ? NO_ID
                                            : finder->file_of[visit->side].items[site->source],
                      site->line};
    /* Where lines have moved, calls are known by their callees alone.  */
    bool is_lost = match->has_moved;
    if (figures_compare(figures) &&
        (is_lost || site->source == profile_function(profile, site->function)->source)) {
        key[2] = ~match->number;
        key[3] = is_lost ? 0 : line_in_function(profile, site);
    }
    uint32_t id = intern_add(&finder->keys, 0, BYTES_OF(key));
    if (id == finder->calls.list.count)
        *ARRAY_PUSH(finder->calls.list) =
            (struct call){key[0],
                          key[1],
                          file,
                          site->line,
                          .is_definition = site->precision == AT_DEFINITION,
                          .source = is_current ? site->source : NO_ID,
                          .is_current = is_current,
                          .sums = sums_new(figures)};
    struct call *call = &finder->calls.list.items[id];
    /* Calls from several lines have become one.  */
    if (is_lost && is_current && call->line != site->line) {
        call->line = profile_function(profile, site->function)->line;
        call->is_definition = true;
    }
    return call;
}

/* Most sites make the call that they made last, which saves a lookup for each frame.  */
static struct call *find_call(struct call_finder *finder, const struct visit *visit, size_t frame)
{
    assert(visit->stack[frame] < finder->last_call[visit->side].count);
    uint32_t *last = &finder->last_call[visit->side].items[visit->stack[frame]];
    struct call *call = *last ? &finder->calls.list.items[*last - 1] : NULL;
    if (!call || call->caller != visit_row(finder->figures, visit, frame) ||
        call->callee != visit_row(finder->figures, visit, frame - 1)) {
        call = look_up_call(finder, visit, frame);
        *last = (uint32_t)(call - finder->calls.list.items) + 1;
    }
    call->occurrences += visit->sample->amount.count;
    return call;
}

static int compare_weights(const struct figures *figures, const struct amount *a,
                           const struct amount *b)
{
    return a->weight != b->weight
               ? COMPARE(b->weight, a->weight)
               : COMPARE(sums_base(figures, b).weight, sums_base(figures, a).weight);
}

static int compare_calls(const void *left, const void *right, void *context)
{
    const struct figure_row *rows = ((const struct figures *)context)->rows.items;
    const struct call *a = left, *b = right;
    int order = compare_weights(context, a->sums, b->sums);
    order = order ? order : span_compare(rows[a->caller].name, rows[b->caller].name);
    order = order ? order : COMPARE(a->line, b->line);
    return order ? order : span_compare(rows[a->callee].name, rows[b->callee].name);
}

static void link_calls(struct calls *calls, size_t row_count)
{
    ARRAY_REACH(calls->firsts, 2 * row_count);
    for (size_t i = calls->list.count; i-- > 0;) {
        struct call *call = &calls->list.items[i];
        for (size_t as_callee = 0; as_callee < 2; as_callee++) {
            size_t at = 2 * (size_t)(as_callee ? call->callee : call->caller) + as_callee;
            call->next[as_callee] = calls->firsts.items[at];
            calls->firsts.items[at] = call;
        }
    }
}

const struct call *calls_first(const struct calls *calls, uint32_t row, bool as_callee)
{
    return calls->firsts.count ? calls->firsts.items[2 * (size_t)row + as_callee] : NULL;
}

void calls_free(struct calls *calls)
{
    ARRAY_FREE(calls->list);
    ARRAY_FREE(calls->firsts);
}

/* The two profiles number their sources differently, so calls are matched by a file's name.  */
static struct call_finder start_calls(const struct figures *figures)
{
    struct call_finder finder = {.figures = figures};
    for (enum side side = CURRENT; side < SIDE_COUNT && figures->profiles[side]; side++) {
        ARRAY_EACH (source, figures->profiles[side]->sources)
            *ARRAY_PUSH(finder.file_of[side]) = intern_add(&finder.files, 0, source->name);
        ARRAY_REACH(finder.last_call[side], figures->profiles[side]->locations.count);
    }
    return finder;
}

static struct calls finish_calls(struct call_finder *finder)
{
    link_calls(&finder->calls, finder->figures->rows.count);
    intern_free(&finder->keys);
    intern_free(&finder->files);
    for (enum side side = CURRENT; side < SIDE_COUNT; side++) {
        ARRAY_FREE(finder->file_of[side]);
        ARRAY_FREE(finder->last_call[side]);
    }
    return finder->calls;
}

struct calls calls_find(const struct figures *figures, const bool *wanted)
{
    struct call_finder finder = start_calls(figures);
    EACH_SAMPLE (visit, figures) {
        for (size_t i = 1; i < visit.sample->depth && visit.is_main; i++) {
            uint32_t caller = visit_row(figures, &visit, i);
            uint32_t callee = visit_row(figures, &visit, i - 1);
            if (!is_step(figures, caller, callee) || (wanted && !wanted[caller] && !wanted[callee]))
                continue;
            struct call *call = find_call(&finder, &visit, i);
            visit_count_once(&visit, call->sums, &call->last);
        }
    }
    ARRAY_SORT_WITH(finder.calls.list, compare_calls, figures);
    return finish_calls(&finder);
}

struct calls calls_find_outermost(const struct figures *figures)
{
    struct call_finder finder = start_calls(figures);
    ARRAY(const struct sample *) entered = {0}; /* for each row, the last sample that had it */
    ARRAY_REACH(entered, figures->rows.count);
    EACH_SAMPLE (visit, figures) {
        for (size_t i = visit.sample->depth - 1; i > 0; i--) {
            const struct call *call = find_call(&finder, &visit, i);
            entered.items[call->caller] = visit.sample;
            visit_count_once(&visit, call->sums, &entered.items[call->callee]);
        }
    }
    ARRAY_FREE(entered);
    return finish_calls(&finder);
}

struct tree_maker {
    struct call_node *root;
    struct intern keys;
    ARRAY(struct call_node *) nodes; /* the others, by key */
};

static void add_branch(struct tree_maker *maker, const struct figures *figures,
                       const struct visit *visit)
{
    struct call_node *at = maker->root;
    uint32_t id = NO_ID;
    for (size_t i = visit->sample->depth; i-- > 0;) {
        uint32_t row = visit_row(figures, visit, i);
        if (!is_step(figures, at->row, row))
            continue;
        id = intern_add(&maker->keys, id, BYTES_OF(row));
        if (id == maker->nodes.count) {
            struct call_node *node = *ARRAY_PUSH(maker->nodes) =
                figures_allocate(figures, sizeof *node);
            *node = (struct call_node){row, at->depth + 1, at, .total = sums_new(figures),
                                       .self = sums_new(figures)};
        }
        at = maker->nodes.items[id];
        visit_count(visit, at->total);
    }
    visit_count(visit, at->self);
}

static int compare_nodes(const void *left, const void *right, void *context)
{
    const struct figure_row *rows = ((const struct figures *)context)->rows.items;
    const struct call_node *a = *(struct call_node *const *)left,
                           *b = *(struct call_node *const *)right;
    if (a->parent != b->parent)
        return COMPARE((uintptr_t)a->parent, (uintptr_t)b->parent);
    int order = compare_weights(context, a->total, b->total);
    order = order ? order : span_compare(rows[a->row].name, rows[b->row].name);
    return order ? order : COMPARE(a->row, b->row);
}

const struct call_node *call_tree_make(const struct figures *figures)
{
    struct tree_maker maker = {.root = figures_allocate(figures, sizeof *maker.root)};
    maker.root->row = NO_ID;
    EACH_SAMPLE (visit, figures)
        add_branch(&maker, figures, &visit);
    intern_free(&maker.keys);
    ARRAY_SORT_WITH(maker.nodes, compare_nodes, figures);
    for (size_t i = maker.nodes.count; i-- > 0;) {
        struct call_node *node = maker.nodes.items[i];
        node->next_sibling = node->parent->first_child;
        node->parent->first_child = node;
    }
    ARRAY_FREE(maker.nodes);
    return maker.root;
}

const struct call_node *call_tree_next(const struct call_node *node, bool skip_children)
{
    if (!skip_children && node->first_child)
        return node->first_child;
    while (node->parent && !node->next_sibling)
        node = node->parent;
    return node->next_sibling;
}
