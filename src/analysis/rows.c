#include "analysis/rows.h"

const char *const row_kind_names[] = {"function", "line", "module", "file", "category", NULL};

enum { OF_FUNCTION, OF_LABEL, OF_CATEGORY };

struct category *find_category(struct row_finder *finder, struct span name)
{
    struct figures *figures = finder->figures;
    uint32_t id = intern_add(&finder->category_keys, 0, name);
    if (id == figures->categories.count) {
        struct category *category = figures_allocate(figures, sizeof *category);
        *category = (struct category){name, category_kind_of(name), id, sums_new(figures)};
        *ARRAY_PUSH(figures->categories) = category;
    }
    return figures->categories.items[id];
}

/* A new row is a copy of MODEL.  */
static uint32_t row_of_key(struct row_finder *finder, uint32_t tag, struct span key,
                           struct figure_row model)
{
    struct figures *figures = finder->figures;
    uint32_t id = intern_add(&finder->row_keys, tag, key);
    if (id == figures->rows.count) {
        model.name = intern_keep(&figures->texts, model.name);
        for (enum figure figure = CHARGED; figure < FIGURE_COUNT; figure++)
            model.sums[figure] = sums_new(figures);
        *ARRAY_PUSH(figures->rows) = model;
    }
    return id;
}

uint32_t find_category_row(struct row_finder *finder, struct category *category)
{
    bool is_stand_in = finder->figures->kind != CATEGORY_ROWS;
    buf_set(&finder->text, is_stand_in ? SPAN("<") : NO_TEXT);
    buf_add(&finder->text, category->name);
    buf_fill(&finder->text, '>', is_stand_in);
    return row_of_key(finder, OF_CATEGORY, category->name,
                      (struct figure_row){buf_span(&finder->text), .category = category,
                                          .is_stand_in = is_stand_in});
}

static struct place definition_of(const struct profile *profile, const struct function *function)
{
    return function->place.file.len || function->source == NO_ID
               ? function->place
               : (struct place){profile->sources.items[function->source].name, function->line};
}

static uint32_t function_row(struct row_finder *finder, const struct visit *visit,
                             const struct location *location, struct category *category)
{
    struct figures *figures = finder->figures;
    const struct function *function = profile_function(visit->profile, location->function);
    struct place place = definition_of(visit->profile, function);
    uint32_t key[] = {finder->matches.of[visit->side].items[location->function], 0, 0};
    if (figures->kind == LINE_ROWS && location->source != NO_ID &&
        !line_has_no_match(figures, visit->side, location)) {
        place =
            (struct place){visit->profile->sources.items[location->source].name, location->line};
        key[1] = intern_add(&figures->texts, 0, place.file) + 1;
        key[2] = line_in_function(visit->profile, location);
    }
    finder->text.len = 0;
    if (figures_compare(figures) && function->origin == NAMED_BY_NOTHING) {
        add_stable_name(&finder->text, function);
    } else {
        buf_add(&finder->text, function->name);
        buf_add(&finder->text, function->suffix);
    }
    return row_of_key(finder, OF_FUNCTION, BYTES_OF(key),
                      (struct figure_row){buf_span(&finder->text), place.file, place.line,
                                          visit->side == CURRENT ? function : NULL,
                                          .category = category});
}

uint32_t find_row(struct row_finder *finder, const struct visit *visit, size_t frame)
{
    const struct location *location = visit_location(visit, frame);
    const struct function *function = profile_function(visit->profile, location->function);
    struct category *category = find_category(finder, function->category);
    enum row_kind kind = finder->figures->kind;
    if (kind <= LINE_ROWS)
        return function_row(finder, visit, location, category);
    struct span label = kind == MODULE_ROWS ? function->module
                        : kind == FILE_ROWS ? definition_of(visit->profile, function).file
                                            : NO_TEXT;
    if (!label.len)
        return find_category_row(finder, category);
    return row_of_key(
        finder, OF_LABEL, label,
        (struct figure_row){label, kind == FILE_ROWS ? label : NO_TEXT, .category = category});
}

void row_finder_free(struct row_finder *finder)
{
    matches_free(&finder->matches);
    intern_free(&finder->row_keys);
    intern_free(&finder->category_keys);
    buf_free(&finder->text);
}
