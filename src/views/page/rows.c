/* The rows of the page.  The figures have one event, so the functions of the others are added.  */
#include "views/page/page.h"
#include "views/phrases.h"

#include <libiberty.h>

static const struct profile *current_profile(const struct page *page)
{
    return page->figures->profiles[CURRENT];
}

static uint32_t category_number(struct page *page, struct intern *names, struct span name)
{
    uint32_t id = intern_add(names, 0, name);
    if (id == page->categories.count)
        *ARRAY_PUSH(page->categories) = (struct page_category){
            name, .self = xcalloc(page->annotation->events.count, sizeof(struct amount))};
    return id;
}

/* FUNCTION is NULL if the current profile has none.  */
static void add_row(struct page *page, struct intern *categories, const struct figure_row *model,
                    const struct function *function)
{
    size_t events = page->annotation->events.count;
    add_row_label(&page->text, model);
    struct page_row row = {
        .name = model->name,
        .label = arena_copy(&page->labels, buf_span(&page->text)),
        .file = model->file,
        .image = function ? function->image : NO_TEXT,
        .line = model->line,
        .category = category_number(page, categories, model->category),
        .definition = annotation_line(page->annotation, function ? function->source : NO_ID,
                                      function ? function->line : 0),
        .self = xcalloc(events, sizeof *row.self),
        .unplaced = xcalloc(events, sizeof *row.unplaced),
        .hottest = xcalloc(events, sizeof *row.hottest),
    };
    page->text.len = 0;
    for (size_t event = 0; event < events; event++)
        row.hottest[event] = row.definition;
    *ARRAY_PUSH(page->rows) = row;
}

static void add_row_of_other_event(struct page *page, struct intern *categories,
                                   const struct function *function)
{
    struct figure_row model = {
        .file = function->place.file, .line = function->place.line, .category = function->category};
    if (!model.file.len && function->source != NO_ID) {
        model.file = current_profile(page)->sources.items[function->source].name;
        model.line = function->line;
    }
    buf_set(&page->text, function->name);
    buf_add(&page->text, function->suffix);
    model.name = arena_copy(&page->labels, buf_span(&page->text));
    page->text.len = 0;
    add_row(page, categories, &model, function);
}

static void make_rows(struct page *page)
{
    const struct annotation *annotation = page->annotation;
    const struct profile *profile = current_profile(page);
    struct intern categories = {0};
    ARRAY_EACH (category, annotation->categories)
        category_number(page, &categories, category->name);
    for (uint32_t id = 0; id < page->figures->rows.count; id++)
        add_row(page, &categories, &page->figures->rows.items[id],
                annotation_function_of_row(annotation, id));

    uint32_t *numbers = xcalloc(profile->functions->list.count, sizeof *numbers);
    for (size_t id = 0; id < profile->locations.count; id++)
        if (page->figures->row_at[CURRENT].items[id] != NO_ID)
            numbers[profile->locations.items[id].function] =
                page->figures->row_at[CURRENT].items[id] + 1;
    ARRAY_REACH(page->row_at, profile->locations.count);
    ARRAY_EACH (sample, profile->samples) {
        for (size_t i = 0; i < sample->depth; i++) {
            uint32_t function = profile->locations.items[sample->locations[i]].function;
            if (!numbers[function]) {
                add_row_of_other_event(page, &categories, profile_function(profile, function));
                numbers[function] = (uint32_t)page->rows.count;
            }
            page->row_at.items[sample->locations[i]] = numbers[function];
        }
    }
    ARRAY_EACH (function, annotation->functions)
        page->rows.items[numbers[function->id] - 1].label = function->label;
    free(numbers);
    intern_free(&categories);
}

static struct file_line line_of(const struct page *page, uint32_t id)
{
    const struct location *location = &current_profile(page)->locations.items[id];
    return annotation_line(page->annotation, location->source, location->line);
}

static bool shows_figures(const struct page *page)
{
    return page->figures->has_stacks || figures_compare(page->figures);
}

static void add_up_self(struct page *page)
{
    const struct profile *profile = current_profile(page);
    ARRAY_EACH (sample, profile->samples) {
        uint32_t event = annotation_event_of(page->annotation, sample);
        uint32_t sampled = profile_sampled(profile, sample);
        struct page_row *row =
            &page->rows
                 .items[page->row_at.items[shows_figures(page) ? *sample->locations : sampled] - 1];
        amount_add(&row->self[event], &sample->amount);
        amount_add(&page->categories.items[row->category].self[event], &sample->amount);
        if (line_of(page, sampled).file == NO_ID)
            amount_add(&row->unplaced[event], &sample->amount);
    }
}

/* A sample counts for the line of each function's innermost frame, so that a recursive call does
   not hide the line that does the work.  */
static void weigh_locations(const struct page *page, uint32_t event, uint64_t *weights)
{
    const struct sample **last = xcalloc(page->rows.count + 1, sizeof(const struct sample *));
    ARRAY_EACH (sample, current_profile(page)->samples) {
        if (annotation_event_of(page->annotation, sample) != event)
            continue;
        for (size_t i = 0; i < sample->depth; i++) {
            uint32_t number = page->row_at.items[sample->locations[i]];
            weights[sample->locations[i]] += last[number] == sample ? 0 : sample->amount.weight;
            last[number] = sample;
        }
    }
    free((void *)last);
}

static void find_hottest_lines(struct page *page, uint32_t event)
{
    size_t count = current_profile(page)->locations.count;
    uint64_t *weights = xcalloc(count, sizeof *weights), *sums = xcalloc(count, sizeof *sums);
    uint64_t *best = xcalloc(page->rows.count, sizeof *best);
    struct intern lines = {0};
    weigh_locations(page, event, weights);
    for (uint32_t id = 0; id < count; id++) {
        if (!weights[id] || line_of(page, id).file == NO_ID)
            continue;
        struct file_line at = line_of(page, id);
        uint32_t row = page->row_at.items[id] - 1;
        uint64_t sum = sums[intern_add(&lines, row, BYTES_OF(at))] += weights[id];
        if (sum > best[row]) {
            best[row] = sum;
            page->rows.items[row].hottest[event] = at;
        }
    }
    intern_free(&lines);
    free(best);
    free(sums);
    free(weights);
}

static int compare_by_self(const void *left, const void *right, void *context)
{
    const struct page_row *rows = context;
    const struct page_row *a = &rows[*(const uint32_t *)left], *b = &rows[*(const uint32_t *)right];
    int order = sums_compare(a->self, b->self);
    order = order ? order : span_compare(a->label, b->label);
    return order ? order : COMPARE(a, b);
}

static void order_rows(struct page *page)
{
    const struct figures *figures = page->figures;
    if (shows_figures(page))
        ARRAY_EACH (id, figures->order)
            if (figures->has_stacks || !figures->rows.items[*id].is_stand_in)
                *ARRAY_PUSH(page->order) = *id;
    size_t ordered = page->order.count;
    for (size_t id = shows_figures(page) ? figures->rows.count : 0; id < page->rows.count; id++)
        if (sums_reach(page->annotation, page->rows.items[id].self, 0))
            *ARRAY_PUSH(page->order) = (uint32_t)id;
    if (page->order.count > ordered)
        qsort_r(page->order.items + ordered, page->order.count - ordered, sizeof(uint32_t),
                compare_by_self, page->rows.items);
}

void page_find_rows(struct page *page)
{
    make_rows(page);
    add_up_self(page);
    for (uint32_t event = 0; event < page->annotation->events.count; event++)
        find_hottest_lines(page, event);
    order_rows(page);
}

void page_free(struct page *page)
{
    ARRAY_EACH (row, page->rows) {
        free(row->self);
        free(row->unplaced);
        free(row->hottest);
    }
    ARRAY_EACH (category, page->categories)
        free(category->self);
    ARRAY_FREE(page->rows);
    ARRAY_FREE(page->order);
    ARRAY_FREE(page->row_at);
    ARRAY_FREE(page->categories);
    intern_free(&page->places);
    arena_free(&page->labels);
    buf_free(&page->text);
}
