/* From a tally to its groups, and whether their sums can be trusted.  */
#include "merge/tally.h"

#include "base/diag.h"
#include "formats/number.h"

enum { NEARLY_ALL_PERCENT = 99 };

bool tally_check(const struct tally *tally, const char *input_name)
{
    const char *refusal = tally->table.unmergeable;
    for (uint32_t id = 0; id < tally->members.count && !refusal; id++)
        if (tally->members.items[id].rows > 1 && tally_key(tally, id).symbol.form == FORM_CUT)
            refusal = "names are cut short, so their rows cannot be told apart; "
                      "run perf report without -w or -t";
    return !refusal || diag_fail(input_name, tally->line_number, "cannot merge: %s", refusal);
}

void tally_warn_of_threshold(const struct tally *tally, const char *input_name)
{
    size_t column = table_find_column(&tally->table, ROLE_SHARE, 0);
    if (column == NO_COLUMN || !tally->row_count || !tally->columns.items[column].sum)
        return;
    const struct tallied_column *shares = &tally->columns.items[column];
    struct span model = shares->model;
    span_drop(&model, "%");
    size_t digits = span_drop_while(&model, is_digit).len;
    double rounding = digits > 2 ? 0 : 0.5 / (double)power_of_ten((unsigned)digits);
    double percent = (double)shares->sum / ONE_PERCENT;
    if (percent + rounding * (double)tally->row_count < NEARLY_ALL_PERCENT)
        diag_note_at(input_name, tally->line_number,
                     "these rows add up to %.1f%%: a threshold or filter has hidden the rest, so "
                     "the sums are lower bounds; leave out opreport's -t or perf's --percent-limit",
                     percent);
}

/* The column that says most exactly how hot a row is.  */
static size_t heat_column(const struct table *table)
{
    static const enum role roles[] = {ROLE_PERIOD, ROLE_SHARE, ROLE_COUNT, ROLE_ADDEND};
    for (size_t i = 0; i < COUNT_OF(roles); i++) {
        size_t column = table_find_column(table, roles[i], 0);
        if (column != NO_COLUMN)
            return column;
    }
    return NO_COLUMN;
}

static int64_t value_in(const struct tally *tally, const int64_t *values, size_t column)
{
    return column == NO_COLUMN ? 0 : tally_value(tally, values, column);
}

void tally_observe(const struct tally *tally, struct functions *functions)
{
    functions_declare(functions, tally->table.dialect->language);
    for (uint32_t id = 0; id < tally->members.count && functions_need_rules(functions); id++)
        functions_observe(functions, tally_key(tally, id).symbol);
}

struct groups tally_group(const struct tally *tally, struct functions *functions)
{
    struct groups groups = {functions, .value_count = tally->slot_count};
    size_t heat = heat_column(&tally->table),
           count = table_find_column(&tally->table, ROLE_COUNT, 0);
    for (uint32_t id = 0; id < tally->members.count; id++) {
        struct member_key key = tally_key(tally, id);
        struct name name;
        uint32_t function = functions_find(functions, key.symbol, key.place, &name);
        struct group_member member = {.symbol = key.symbol,
                                      .command = key.command,
                                      .sort_keys = key.sort_keys,
                                      .place = key.place,
                                      .function = function,
                                      .branch_line = name.branch_line,
                                      .rows = tally->members.items[id].rows,
                                      .heat = value_in(tally, tally_values(tally, id), heat),
                                      .is_named = name.origin != NAMED_BY_NOTHING,
                                      .stays_apart = key.unique || key.symbol.form == FORM_CUT,
                                      .vanished = key.vanished};
        groups_add(&groups, &member, tally_values(tally, id));
    }
    ARRAY_EACH (group, groups.list) {
        group->heat = value_in(tally, groups_values(&groups, group), heat);
        group->tie_break = value_in(tally, groups_values(&groups, group), count);
    }
    groups_sort(&groups);
    return groups;
}
