#include "analysis/figures.h"

#include <assert.h>

#include "analysis/match.h"

enum { OF_FUNCTION, OF_LABEL, OF_STAND_IN };

struct reckoner {
    struct figures *figures;
    struct matches matches;
    struct intern row_keys, spending_keys;
    ARRAY(size_t) last_samples; /* for each row, the last that counted in its total, from 1 */
    size_t sample_number;
    struct buf text;
};

static uint32_t find_row(struct reckoner *reckoner, uint32_t tag, struct span key,
                         const struct figure_row *model)
{
    struct figures *figures = reckoner->figures;
    uint32_t id = intern_add(&reckoner->row_keys, tag, key);
    if (id == figures->rows.count) {
        struct figure_row *row = ARRAY_PUSH(figures->rows);
        *row = *model;
        row->name = intern_keep(&figures->texts, model->name);
        row->first_spending = NO_ID;
        (void)ARRAY_PUSH(reckoner->last_samples);
    }
    return id;
}

static uint32_t category_row(struct reckoner *reckoner, struct span category)
{
    bool is_stand_in = reckoner->figures->kind != CATEGORY_ROWS;
    buf_set(&reckoner->text, is_stand_in ? SPAN("<") : NO_TEXT);
    buf_add(&reckoner->text, category);
    buf_fill(&reckoner->text, '>', is_stand_in);
    return find_row(reckoner, OF_STAND_IN, category,
                    &(struct figure_row){buf_span(&reckoner->text), .category = category,
                                         .is_stand_in = is_stand_in});
}

static struct place definition_of(const struct profile *profile, const struct function *function)
{
    return function->place.file.len || function->source == NO_ID
               ? function->place
               : (struct place){profile->sources.items[function->source].name, function->line};
}

static uint32_t function_row(struct reckoner *reckoner, enum side side,
                             const struct location *location)
{
    const struct figures *figures = reckoner->figures;
    const struct profile *profile = figures->profiles[side];
    const struct function *function = profile_function(profile, location->function);
    struct place place = definition_of(profile, function);
    uint32_t key[] = {reckoner->matches.of[side].items[location->function], 0, 0};
    if (figures->kind == LINE_ROWS && location->source != NO_ID &&
        !figures_lose_line(figures, side, location)) {
        place = (struct place){profile->sources.items[location->source].name, location->line};
        key[1] = intern_add(&reckoner->figures->texts, 0, place.file) + 1;
        key[2] = line_in_function(profile, location);
    }
    reckoner->text.len = 0;
    if (figures_compare(figures) && function->origin == NAMED_BY_NOTHING) {
        add_stable_name(&reckoner->text, function);
    } else {
        buf_add(&reckoner->text, function->name);
        buf_add(&reckoner->text, function->suffix);
    }
    return find_row(reckoner, OF_FUNCTION, BYTES_OF(key),
                    &(struct figure_row){buf_span(&reckoner->text), place.file, place.line,
                                         .category = function->category});
}

static uint32_t location_row(struct reckoner *reckoner, enum side side,
                             const struct location *location)
{
    const struct profile *profile = reckoner->figures->profiles[side];
    const struct function *function = profile_function(profile, location->function);
    enum row_kind kind = reckoner->figures->kind;
    if (kind <= LINE_ROWS)
        return function_row(reckoner, side, location);
    struct span label = kind == MODULE_ROWS ? function->module
                        : kind == FILE_ROWS ? definition_of(profile, function).file
                                            : NO_TEXT;
    if (!label.len)
        return category_row(reckoner, function->category);
    return find_row(reckoner, OF_LABEL, label,
                    &(struct figure_row){label, kind == FILE_ROWS ? label : NO_TEXT,
                                         .category = function->category});
}

/* ROW is NO_ID for the whole profile.  */
static void spend(struct reckoner *reckoner, uint32_t row, struct span category, uint64_t weight,
                  bool is_mine)
{
    struct figures *figures = reckoner->figures;
    uint32_t id = intern_add(&reckoner->spending_keys, row, category);
    if (id == figures->spendings.count) {
        uint32_t *first =
            row == NO_ID ? &figures->first_spending : &figures->rows.items[row].first_spending;
        *ARRAY_PUSH(figures->spendings) = (struct spending){category, .next = *first};
        *first = id;
    }
    figures->spendings.items[id].weight += weight;
    figures->spendings.items[id].mine += is_mine ? weight : 0;
}

static void count_in_total(struct reckoner *reckoner, enum side side, uint32_t row,
                           const struct sample *sample)
{
    assert(row < reckoner->last_samples.count);
    if (reckoner->last_samples.items[row] != reckoner->sample_number)
        cost_add(&reckoner->figures->rows.items[row].costs[side][TOTAL], &sample->amount);
    reckoner->last_samples.items[row] = reckoner->sample_number;
}

static void count_sample(struct reckoner *reckoner, enum side side, const struct sample *sample)
{
    struct figures *figures = reckoner->figures;
    const struct profile *profile = figures->profiles[side];
    uint32_t *row_at = figures->row_at[side].items, charged = NO_ID;
    reckoner->sample_number++;
    for (size_t i = sample->depth; i-- > 0;) {
        uint32_t id = sample->locations[i];
        const struct location *location = &profile->locations.items[id];
        if (row_at[id] == NO_ID)
            row_at[id] = location_row(reckoner, side, location);
        count_in_total(reckoner, side, row_at[id], sample);
        if (is_selected(figures->mine, side, location->function))
            figures->rows.items[charged = row_at[id]].is_mine = true;
    }
    uint32_t top = profile->locations.items[*sample->locations].function;
    struct span category = profile_function(profile, top)->category;
    if (charged == NO_ID) {
        charged = category_row(reckoner, category);
        count_in_total(reckoner, side, charged, sample);
    }
    cost_add(&figures->rows.items[row_at[*sample->locations]].costs[side][SELF], &sample->amount);
    cost_add(&figures->rows.items[charged].costs[side][CHARGED], &sample->amount);
    cost_add(&figures->total[side], &sample->amount);
    if (side == CURRENT) {
        spend(reckoner, charged, category, sample->amount.weight,
              is_selected(figures->mine, side, top));
        spend(reckoner, NO_ID, category, sample->amount.weight,
              is_selected(figures->mine, side, top));
    }
}

static uint64_t distance(uint64_t a, uint64_t b)
{
    return a > b ? a - b : b - a;
}

static int compare_rows(const void *left, const void *right, void *context)
{
    const struct figures *figures = context;
    const struct figure_row *a = &figures->rows.items[*(const uint32_t *)left];
    const struct figure_row *b = &figures->rows.items[*(const uint32_t *)right];
    const enum figure keys[] = {figures->sort, SELF, TOTAL};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        int order =
            COMPARE(distance(b->costs[CURRENT][keys[i]].weight, b->costs[BASE][keys[i]].weight),
                    distance(a->costs[CURRENT][keys[i]].weight, a->costs[BASE][keys[i]].weight));
        if (order)
            return order;
    }
    int order = span_compare(a->name, b->name);
    order = order ? order : span_compare(a->file, b->file);
    return order ? order : a->line != b->line ? COMPARE(a->line, b->line) : COMPARE(a, b);
}

void figures_make(struct figures *figures)
{
    struct reckoner reckoner = {figures, .matches = matches_find(figures)};
    figures->first_spending = NO_ID;
    for (enum side side = CURRENT; side < SIDE_COUNT && figures->profiles[side]; side++) {
        while (figures->row_at[side].count < figures->profiles[side]->locations.count)
            *ARRAY_PUSH(figures->row_at[side]) = NO_ID;
        ARRAY_EACH (sample, figures->profiles[side]->samples)
            if (sample->event == figures->events[side])
                count_sample(&reckoner, side, sample);
    }
    figures_judge_stacks(figures);
    if (figures->sort == BEST_FIGURE)
        figures->sort = figures->has_stacks ? CHARGED : SELF;
    for (uint32_t id = 0; id < figures->rows.count; id++)
        *ARRAY_PUSH(figures->order) = id;
    if (figures->order.count)
        qsort_r(figures->order.items, figures->order.count, sizeof(uint32_t), compare_rows,
                figures);
    matches_free(&reckoner.matches);
    intern_free(&reckoner.row_keys);
    intern_free(&reckoner.spending_keys);
    ARRAY_FREE(reckoner.last_samples);
    buf_free(&reckoner.text);
}

void figures_free(struct figures *figures)
{
    ARRAY_FREE(figures->rows);
    ARRAY_FREE(figures->order);
    ARRAY_FREE(figures->row_at[CURRENT]);
    ARRAY_FREE(figures->row_at[BASE]);
    ARRAY_FREE(figures->spendings);
    intern_free(&figures->texts);
}

double figures_percent(const struct figures *figures, enum side side, uint64_t weight)
{
    return weight ? 100 * (double)weight / (double)figures->total[side].weight : 0;
}

bool figures_reach(const struct figures *figures, struct cost current, struct cost base,
                   double percent)
{
    return (current.weight && figures_percent(figures, CURRENT, current.weight) >= percent) ||
           (base.weight && figures_percent(figures, BASE, base.weight) >= percent);
}

/* A count of N samples varies by its square root.  */
static double variance(struct cost cost)
{
    return cost.count ? (double)cost.weight * (double)cost.weight / (double)cost.count : 0;
}

bool figures_is_noise(const struct figures *figures, struct cost current, struct cost base)
{
    double change = (double)distance(current.weight, base.weight);
    return current.weight == base.weight ||
           (event_counts_samples(figures_event(figures)) &&
            change * change <= 4 * (variance(current) + variance(base)));
}
