#include "views/table/heading.h"

#include "views/phrases.h"

enum { MOST_CATEGORIES = 5, MOST_LISTED = 12, LEAST_CATEGORY_PERCENT = 1 };

static void add_share(struct buf *out, const struct figures *figures, struct span name,
                      uint64_t weight)
{
    buf_printf(out, "%.*s %.1f%%", SPAN_ARG(name), figures_percent(figures, CURRENT, weight));
}

static void add_collector_parts(struct buf *out, const struct figures *figures)
{
    static const char *const parts[][2] = {
        {"major GC", "major"}, {"minor GC", "minor"}, {"GC compaction", "compaction"}};
    size_t start = out->len;
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        for (uint32_t id = figures->first_spending; id != NO_ID;
             id = figures->spendings.items[id].next) {
            const struct spending *spending = &figures->spendings.items[id];
            if (!span_is(spending->category, parts[i][0]) || spending->weight == spending->mine)
                continue;
            buf_add_string(out, out->len == start ? " (" : ", ");
            add_share(out, figures, span_of(parts[i][1]), spending->weight - spending->mine);
        }
    }
    buf_fill(out, ')', out->len > start);
}

static void print_split(struct screen *screen, const struct figures *figures)
{
    struct split split = split_of(figures, figures->first_spending);
    add_share(&screen->text, figures, SPAN("mine"), split.mine);
    screen_put_phrase(screen, 0, BOLD);
    uint64_t other = 0;
    ARRAY_EACH (part, split.parts) {
        if (part - split.parts.items >= MOST_CATEGORIES ||
            figures_percent(figures, CURRENT, part->weight) < LEAST_CATEGORY_PERCENT) {
            other += part->weight;
            continue;
        }
        add_share(&screen->text, figures,
                  span_is(part->category, "program") ? SPAN("other program code") : part->category,
                  part->weight);
        if (is_collector(part->category))
            add_collector_parts(&screen->text, figures);
        screen_put_phrase(screen, 3, PLAIN);
    }
    if (other) {
        add_share(&screen->text, figures, SPAN("other"), other);
        screen_put_phrase(screen, 3, PLAIN);
    }
    screen_end_line(screen);
    ARRAY_FREE(split.parts);
}

static void print_whole_change(struct screen *screen, const struct figures *figures)
{
    struct cost current = figures->total[CURRENT], base = figures->total[BASE];
    buf_add_string(&screen->text, "Base: ");
    add_profile_size(&screen->text, figures, BASE);
    buf_add_char(&screen->text, '.');
    screen_put_phrase(screen, 0, PLAIN);
    bool is_noise = figures_is_noise(figures, current, base);
    buf_add_string(&screen->text, "Change: ");
    add_change(&screen->text, figures, current.weight, base.weight);
    if (base.weight)
        buf_printf(&screen->text, " (%+.1f%%)",
                   100 * ((double)current.weight / (double)base.weight - 1));
    buf_add_string(&screen->text, is_noise ? ", which is noise." : ".");
    screen_put_phrase(screen, 2, is_noise ? PLAIN : current.weight > base.weight ? HOT : COOL);
    screen_end_line(screen);
}

static void print_advice(struct screen *screen)
{
    if (!screen->text.len)
        return;
    screen_put_phrase(screen, 0, WARNING);
    screen_end_line(screen);
}

void print_report_heading(struct screen *screen, const struct report_view *view)
{
    const struct figures *figures = view->figures;
    struct span program = program_name(figures);
    if (program.len)
        buf_printf(&screen->text, "%.*s: ", SPAN_ARG(program));
    add_profile_size(&screen->text, figures, CURRENT);
    if (view->focused_percent > 0)
        buf_printf(&screen->text, ", the %.1f%% in focus", view->focused_percent);
    buf_add_char(&screen->text, '.');
    screen_put_phrase(screen, 0, BOLD);
    buf_printf(&screen->text, "Mine: %.*s.", SPAN_ARG(view->mine_rule));
    screen_put_phrase(screen, 2, PLAIN);
    screen_end_line(screen);
    (figures_compare(figures) ? print_whole_change : print_split)(screen, figures);
    figures_advise_on_stacks(figures, &screen->text);
    print_advice(screen);
    figures_advise_on_blocks(figures, &screen->text);
    print_advice(screen);
    screen_end_line(screen);
}

static void print_lone_rows(struct screen *screen, const struct figures *figures, enum side absent,
                            const char *title)
{
    size_t count = 0;
    ARRAY_EACH (id, figures->order) {
        const struct figure_row *row = &figures->rows.items[*id];
        if (!row->is_mine || row->costs[absent][TOTAL].weight || count++ >= MOST_LISTED)
            continue;
        if (count == 1) {
            screen_end_line(screen);
            buf_add_string(&screen->text, title);
            screen_put_phrase(screen, 0, BOLD);
        }
        add_row_label(&screen->text, row);
        screen_put_phrase(screen, 2, PLAIN);
    }
    if (count > MOST_LISTED) {
        buf_printf(&screen->text, "and %zu more", count - MOST_LISTED);
        screen_put_phrase(screen, 2, FAINT);
    }
    if (count)
        screen_end_line(screen);
}

void print_came_and_went(struct screen *screen, const struct report_view *view)
{
    print_lone_rows(screen, view->figures, BASE, "New, with no samples in the base:");
    print_lone_rows(screen, view->figures, CURRENT, "Gone, with no samples now:");
}
