#include "retable/groups.h"

#include "base/diag.h"
#include "formats/number.h"

enum { NEARLY_ALL_PERCENT = 99 };

bool groups_check(const struct tally *tally, const char *report_name)
{
    const char *refusal = tally->table.unmergeable;
    for (uint32_t id = 0; id < tally->members.count && !refusal; id++)
        if (tally->members.items[id].rows > 1 && tally_key(tally, id).symbol.form == FORM_CUT)
            refusal = "names are cut short, so their rows cannot be told apart; "
                      "run perf report without -w or -t";
    return !refusal || diag_fail(report_name, tally->line_number, "cannot merge: %s", refusal);
}

void warn_of_threshold(const struct tally *tally, const char *report_name)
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
        diag_note_at(report_name, tally->line_number,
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

static void add_group_key(struct labeler *labeler, const struct member_key *key, uint32_t member,
                          struct buf *out)
{
    struct name name;
    label_function(labeler, key->symbol, key->place, &name);
    label_widen(labeler, key->symbol, key->place, &name);
    label_add_identity(&name, out);
    if (labeler->merge != MERGE_CATEGORY)
        buf_add(out, key->symbol.image);
    buf_add_char(out, '\n');
    buf_add(out, key->command);
    buf_add_char(out, '\n');
    buf_add(out, key->sort_keys);
    if (labeler->merge == MERGE_FUNCTION && (key->unique || key->symbol.form == FORM_CUT))
        buf_add_bytes(out, &member, sizeof member);
}

static void join(struct groups *groups, uint32_t id, uint32_t member, const struct member_key *key,
                 int64_t heat)
{
    const struct tally *tally = groups->tally;
    *ARRAY_PUSH(groups->next_member) = NO_ID;
    if (id == groups->list.count) {
        *ARRAY_PUSH(groups->list) = (struct group){
            .id = id, .hottest = member, .first = member, .heat = heat, .vanished = key->vanished};
        ARRAY_REACH(groups->values, (id + 1) * tally->slot_count);
    }
    struct group *group = &groups->list.items[id];
    if (group->member_count++) {
        groups->next_member.items[group->last] = member;
        struct member_key first = tally_key(tally, group->first);
        group->several_images |= !span_equal(first.symbol.image, key->symbol.image);
        group->several_places |= !span_equal(first.place, key->place);
    }
    if (heat > group->heat) {
        group->heat = heat;
        group->hottest = member;
    }
    group->last = member;
    group->rows += tally->members.items[member].rows;
    for (size_t slot = 0; slot < tally->slot_count; slot++)
        groups->values.items[id * tally->slot_count + slot] += tally_values(tally, member)[slot];
}

static int compare_groups(const void *left, const void *right)
{
    const struct group *a = left, *b = right;
    if (a->vanished != b->vanished)
        return COMPARE(a->vanished, b->vanished);
    if (a->heat != b->heat)
        return COMPARE(b->heat, a->heat);
    return a->tie_break != b->tie_break ? COMPARE(b->tie_break, a->tie_break)
                                        : COMPARE(a->id, b->id);
}

void groups_make(struct groups *groups, const struct tally *tally, struct labeler *labeler)
{
    *groups = (struct groups){.tally = tally};
    size_t heat = heat_column(&tally->table),
           count = table_find_column(&tally->table, ROLE_COUNT, 0);
    struct intern labels = {0};
    struct buf label = {0};
    for (uint32_t member = 0; member < tally->members.count; member++) {
        struct member_key key = tally_key(tally, member);
        uint32_t id = member;
        if (labeler->merge != MERGE_NONE) {
            label.len = 0;
            add_group_key(labeler, &key, member, &label);
            id = intern_add(&labels, key.vanished, buf_span(&label));
        }
        join(groups, id, member, &key, value_in(tally, tally_values(tally, member), heat));
    }
    intern_free(&labels);
    buf_free(&label);

    ARRAY_EACH (group, groups->list) {
        group->heat = value_in(tally, groups_values(groups, group), heat);
        group->tie_break = value_in(tally, groups_values(groups, group), count);
    }
    if (labeler->merge != MERGE_NONE)
        ARRAY_SORT(groups->list, compare_groups);
}

const int64_t *groups_values(const struct groups *groups, const struct group *group)
{
    return groups->values.items + group->id * groups->tally->slot_count;
}

void groups_free(struct groups *groups)
{
    ARRAY_FREE(groups->list);
    ARRAY_FREE(groups->values);
    ARRAY_FREE(groups->next_member);
}
