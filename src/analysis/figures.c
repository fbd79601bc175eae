#include "analysis/figures.h"

#include "analysis/noise.h"
#include "analysis/rows.h"

#include <objalloc.h>

const char *const figure_names[] = {"charged", "self", "total", NULL};

struct reckoner {
    struct figures *figures;
    struct row_finder finder;
    struct intern spending_keys;
    ARRAY(struct spending *) spendings;
};

void figures_add_event(struct figures *figures, uint32_t event)
{
    const struct profile *profile = figures->profiles[CURRENT];
    *ARRAY_PUSH(figures->events) = profile->events.items[event];
    ARRAY_REACH(figures->series_of, profile->events.count);
    figures->series_of.items[event] = (uint32_t)figures->events.count;
}

bool figures_visit(const struct figures *figures, struct visit *visit)
{
    for (; visit->side < SIDE_COUNT && figures->profiles[visit->side]; visit->side++) {
        visit->profile = figures->profiles[visit->side];
        while (visit->next < visit->profile->samples.count) {
            const struct sample *sample = &visit->profile->samples.items[visit->next++];
            visit->is_main = sample->event == figures->main_events[visit->side];
            if (visit->side == BASE ? !visit->is_main : !figures->series_of.items[sample->event])
                continue;
            visit->sample = sample;
            visit->stack = profile_stack(visit->profile, sample);
            visit->series = visit->side == BASE ? figures->events.count
                                                : figures->series_of.items[sample->event] - 1;
            return true;
        }
        visit->next = 0;
    }
    return false;
}

/* ROW is NO_ID for the whole profile.  */
static void spend(struct reckoner *reckoner, uint32_t row, const struct category *category,
                  uint64_t weight, bool is_mine)
{
    struct figures *figures = reckoner->figures;
    uint32_t id = intern_add(&reckoner->spending_keys, row, BYTES_OF(category->rank));
    if (id == reckoner->spendings.count) {
        const struct spending **list =
            row == NO_ID ? &figures->spendings : &figures->rows.items[row].spendings;
        struct spending *spending = figures_allocate(figures, sizeof *spending);
        *spending = (struct spending){category, .next = *list};
        *list = *ARRAY_PUSH(reckoner->spendings) = spending;
    }
    reckoner->spendings.items[id]->weight += weight;
    reckoner->spendings.items[id]->mine += is_mine ? weight : 0;
}

static void count_in_total(struct figures *figures, const struct visit *visit, uint32_t id)
{
    struct figure_row *row = &figures->rows.items[id];
    visit_count_once(visit, row->sums[TOTAL], &row->last);
    row->is_in_main_event |= visit->is_main;
}

static void count_sample(struct reckoner *reckoner, const struct visit *visit)
{
    struct figures *figures = reckoner->figures;
    uint32_t *row_at = figures->row_at[visit->side].items, charged = NO_ID, row = NO_ID;
    bool is_mine = false;
    for (size_t i = visit->sample->depth; i-- > 0;) {
        if (row_at[visit->stack[i]] == NO_ID)
            row_at[visit->stack[i]] = find_row(&reckoner->finder, visit, i);
        row = row_at[visit->stack[i]];
        count_in_total(figures, visit, row);
        is_mine = is_selected(figures->mine, visit->side, visit_location(visit, i)->function);
        if (is_mine)
            figures->rows.items[charged = row].is_mine = true;
    }
    struct category *category = find_category(
        &reckoner->finder,
        profile_function(visit->profile, visit_location(visit, 0)->function)->category);
    if (charged == NO_ID) {
        charged = find_category_row(&reckoner->finder, category);
        count_in_total(figures, visit, charged);
    }
    visit_count(visit, figures->rows.items[row].sums[SELF]);
    visit_count(visit, figures->rows.items[charged].sums[CHARGED]);
    visit_count(visit, category->sums);
    visit_count(visit, figures->total);
    if (visit->series == 0) {
        spend(reckoner, charged, category, visit->sample->amount.weight, is_mine);
        spend(reckoner, NO_ID, category, visit->sample->amount.weight, is_mine);
    }
}

static int compare_rows(const void *left, const void *right, void *context)
{
    const struct figures *figures = context;
    const struct figure_row *a = &figures->rows.items[*(const uint32_t *)left];
    const struct figure_row *b = &figures->rows.items[*(const uint32_t *)right];
    const enum figure keys[] = {figures->sort, SELF, TOTAL};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        int order =
            COMPARE(change_size(figures, b->sums[keys[i]]), change_size(figures, a->sums[keys[i]]));
        if (order)
            return order;
    }
    int order = span_compare(a->name, b->name);
    order = order ? order : span_compare(a->file, b->file);
    return order ? order : a->line != b->line ? COMPARE(a->line, b->line) : COMPARE(a, b);
}

static int compare_categories(const void *left, const void *right)
{
    const struct category *a = *(struct category *const *)left;
    const struct category *b = *(struct category *const *)right;
    int order = sums_compare(a->sums, b->sums);
    return order ? order : span_compare(a->name, b->name);
}

static void sort_figures(struct figures *figures)
{
    if (figures->sort == BEST_FIGURE)
        figures->sort = figures->has_stacks ? CHARGED : SELF;
    for (uint32_t id = 0; id < figures->rows.count; id++)
        if (figures->rows.items[id].is_in_main_event)
            *ARRAY_PUSH(figures->order) = id;
    if (figures->order.count)
        qsort_r(figures->order.items, figures->order.count, sizeof(uint32_t), compare_rows,
                figures);
    ARRAY_SORT(figures->categories, compare_categories);
    for (uint32_t rank = 0; rank < figures->categories.count; rank++)
        figures->categories.items[rank]->rank = rank;
}

void figures_make(struct figures *figures)
{
    struct reckoner reckoner = {figures, .finder = {figures, .matches = matches_find(figures)}};
    figures->pool = objalloc_create();
    figures->total = sums_new(figures);
    for (enum side side = CURRENT; side < SIDE_COUNT && figures->profiles[side]; side++)
        while (figures->row_at[side].count < figures->profiles[side]->locations.count)
            *ARRAY_PUSH(figures->row_at[side]) = NO_ID;
    EACH_SAMPLE (visit, figures)
        count_sample(&reckoner, &visit);
    figures_judge_stacks(figures);
    sort_figures(figures);
    row_finder_free(&reckoner.finder);
    intern_free(&reckoner.spending_keys);
    ARRAY_FREE(reckoner.spendings);
}

void figures_free(struct figures *figures)
{
    ARRAY_FREE(figures->events);
    ARRAY_FREE(figures->rows);
    ARRAY_FREE(figures->order);
    ARRAY_FREE(figures->row_at[CURRENT]);
    ARRAY_FREE(figures->row_at[BASE]);
    ARRAY_FREE(figures->categories);
    ARRAY_FREE(figures->series_of);
    intern_free(&figures->texts);
    if (figures->pool)
        objalloc_free(figures->pool);
}
