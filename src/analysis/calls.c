#include "analysis/calls.h"

struct call_finder {
    const struct figures *figures;
    struct calls calls;
    struct intern keys, files;
    ARRAY(size_t) last_samples; /* for each call, the last that counted in it, from 1 */
    size_t sample_number;
};

/* A call within a module is no step of a stack of modules.  */
static bool is_step(const struct figures *figures, uint32_t caller, uint32_t callee)
{
    return figures->kind <= LINE_ROWS || caller != callee;
}

static void count_call(struct call_finder *finder, enum side side, const struct sample *sample,
                       size_t callee)
{
    const struct profile *profile = finder->figures->profiles[side];
    const uint32_t *row_at = finder->figures->row_at[side].items,
                   from = sample->locations[callee + 1];
    const struct location *site = &profile->locations.items[from];
    struct span file = site->source == NO_ID ? NO_TEXT : profile->sources.items[site->source].name;
    bool is_lost = figures_lose_line(finder->figures, side, site);
    const uint32_t key[] = {row_at[from], row_at[sample->locations[callee]],
                            intern_add(&finder->files, 0, file),
                            finder->figures->kind > LINE_ROWS ? site->line
                            : is_lost                         ? 0
                                                              : line_in_function(profile, site)};
    uint32_t id = intern_add(&finder->keys, 0, BYTES_OF(key));
    if (id == finder->calls.list.count) {
        *ARRAY_PUSH(finder->calls.list) =
            (struct call){key[0],
                          key[1],
                          file,
                          site->line,
                          .is_definition = site->precision == AT_DEFINITION,
                          .location = side == CURRENT ? from : NO_ID};
        (void)ARRAY_PUSH(finder->last_samples);
    }
    struct call *call = &finder->calls.list.items[id];
    /* Calls from several lines have become one.  */
    if (is_lost && side == CURRENT && call->line != site->line) {
        call->line = profile_function(profile, site->function)->line;
        call->is_definition = true;
    }
    if (finder->last_samples.items[id] != finder->sample_number)
        cost_add(&call->costs[side], &sample->amount);
    finder->last_samples.items[id] = finder->sample_number;
}

static int compare_costs(const struct cost *a, const struct cost *b)
{
    enum side side = a[CURRENT].weight != b[CURRENT].weight ? CURRENT : BASE;
    return COMPARE(b[side].weight, a[side].weight);
}

static int compare_calls(const void *left, const void *right, void *context)
{
    const struct figure_row *rows = ((const struct figures *)context)->rows.items;
    const struct call *a = left, *b = right;
    int order = compare_costs(a->costs, b->costs);
    order = order ? order : span_compare(rows[a->caller].name, rows[b->caller].name);
    order = order ? order : COMPARE(a->line, b->line);
    return order ? order : span_compare(rows[a->callee].name, rows[b->callee].name);
}

/* The links are numbered from 1.  */
static void link_calls(struct calls *calls, size_t row_count)
{
    ARRAY_REACH(calls->firsts, 2 * row_count);
    for (uint32_t number = (uint32_t)calls->list.count; number > 0; number--) {
        struct call *call = &calls->list.items[number - 1];
        for (size_t as_callee = 0; as_callee < 2; as_callee++) {
            uint32_t *first =
                &calls->firsts
                     .items[2 * (size_t)(as_callee ? call->callee : call->caller) + as_callee];
            call->next[as_callee] = *first;
            *first = number;
        }
    }
}

static const struct call *call_numbered(const struct calls *calls, uint32_t number)
{
    return number ? &calls->list.items[number - 1] : NULL;
}

const struct call *calls_first(const struct calls *calls, uint32_t row, bool as_callee)
{
    return call_numbered(calls, calls->firsts.items[2 * (size_t)row + as_callee]);
}

const struct call *calls_next(const struct calls *calls, const struct call *call, bool as_callee)
{
    return call_numbered(calls, call->next[as_callee]);
}

void calls_free(struct calls *calls)
{
    ARRAY_FREE(calls->list);
    ARRAY_FREE(calls->firsts);
}

struct calls calls_find(const struct figures *figures, const bool *wanted)
{
    struct call_finder finder = {.figures = figures};
    for (enum side side = CURRENT; side < SIDE_COUNT && figures->profiles[side]; side++) {
        const uint32_t *row_at = figures->row_at[side].items;
        ARRAY_EACH (sample, figures->profiles[side]->samples) {
            finder.sample_number++;
            for (size_t i = 0; i + 1 < sample->depth && sample->event == figures->events[side];
                 i++) {
                uint32_t callee = row_at[sample->locations[i]],
                         caller = row_at[sample->locations[i + 1]];
                if (is_step(figures, caller, callee) &&
                    (!wanted || wanted[caller] || wanted[callee]))
                    count_call(&finder, side, sample, i);
            }
        }
    }
    if (finder.calls.list.count)
        qsort_r(finder.calls.list.items, finder.calls.list.count, sizeof(struct call),
                compare_calls, (void *)figures);
    link_calls(&finder.calls, figures->rows.count);
    intern_free(&finder.keys);
    intern_free(&finder.files);
    ARRAY_FREE(finder.last_samples);
    return finder.calls;
}

/* KEYS numbers the nodes but for the root.  */
static void add_branch(struct call_tree *tree, struct intern *keys, const struct figures *figures,
                       enum side side, const struct sample *sample)
{
    uint32_t at = 0;
    cost_add(&tree->nodes.items->total[side], &sample->amount);
    for (size_t i = sample->depth; i-- > 0;) {
        uint32_t row = figures->row_at[side].items[sample->locations[i]], parent = at;
        if (!is_step(figures, tree->nodes.items[parent].row, row))
            continue;
        at = intern_add(keys, parent, BYTES_OF(row)) + 1;
        if (at == tree->nodes.count) {
            struct call_node node = {row, parent, .depth = tree->nodes.items[parent].depth + 1};
            *ARRAY_PUSH(tree->nodes) = node;
        }
        cost_add(&tree->nodes.items[at].total[side], &sample->amount);
    }
    cost_add(&tree->nodes.items[at].self[side], &sample->amount);
}

struct node_order {
    const struct call_node *nodes;
    const struct figure_row *rows;
};

static int compare_nodes(const void *left, const void *right, void *context)
{
    const struct node_order *order = context;
    const struct call_node *a = &order->nodes[*(const uint32_t *)left],
                           *b = &order->nodes[*(const uint32_t *)right];
    int result =
        a->parent != b->parent ? COMPARE(a->parent, b->parent) : compare_costs(a->total, b->total);
    result = result ? result : span_compare(order->rows[a->row].name, order->rows[b->row].name);
    return result ? result : COMPARE(a, b);
}

struct call_tree call_tree_make(const struct figures *figures)
{
    struct call_tree tree = {0};
    struct intern keys = {0};
    ARRAY_PUSH(tree.nodes)->row = NO_ID;
    for (enum side side = CURRENT; side < SIDE_COUNT && figures->profiles[side]; side++)
        ARRAY_EACH (sample, figures->profiles[side]->samples)
            if (sample->event == figures->events[side])
                add_branch(&tree, &keys, figures, side, sample);
    intern_free(&keys);

    ARRAY(uint32_t) sorted = {0};
    for (uint32_t id = 1; id < tree.nodes.count; id++)
        *ARRAY_PUSH(sorted) = id;
    if (sorted.count)
        qsort_r(sorted.items, sorted.count, sizeof *sorted.items, compare_nodes,
                &(struct node_order){tree.nodes.items, figures->rows.items});
    for (size_t i = sorted.count; i-- > 0;) {
        struct call_node *node = &tree.nodes.items[sorted.items[i]];
        node->next_sibling = tree.nodes.items[node->parent].first_child;
        tree.nodes.items[node->parent].first_child = sorted.items[i];
    }
    ARRAY_FREE(sorted);
    return tree;
}

uint32_t call_tree_next(const struct call_tree *tree, uint32_t id, bool skip_children)
{
    const struct call_node *nodes = tree->nodes.items;
    if (!skip_children && nodes[id].first_child)
        return nodes[id].first_child;
    while (id && !nodes[id].next_sibling)
        id = nodes[id].parent;
    return nodes[id].next_sibling;
}
