#include "merge/groups.h"

#include "names/clashes.h"

static uint32_t find_group(struct groups *groups, const struct group_member *member)
{
    enum grouping grouping = groups->functions->grouping;
    if (grouping == BY_SYMBOL)
        return (uint32_t)groups->list.count;
    uint32_t subject = groups->functions->list.items[member->function].group;
    buf_set(&groups->text, member->command);
    buf_add_char(&groups->text, '\n');
    buf_add(&groups->text, member->sort_keys);
    if (grouping == BY_FUNCTION && member->stays_apart)
        buf_add(&groups->text, BYTES_OF(groups->members.count));
    return intern_add(&groups->keys, 2 * subject + member->vanished, buf_span(&groups->text));
}

void groups_add(struct groups *groups, const struct group_member *member, const int64_t *values)
{
    uint32_t id = find_group(groups, member), number = (uint32_t)groups->members.count;
    *ARRAY_PUSH(groups->members) = (struct group_link){member->symbol.text, NO_ID};
    if (id == groups->list.count) {
        *ARRAY_PUSH(groups->list) =
            (struct group){.id = id, .hottest = number, .first = number, .lead = *member};
        ARRAY_REACH(groups->values, (id + 1) * groups->value_count);
    }
    struct group *group = &groups->list.items[id];
    if (group->member_count++) {
        groups->members.items[group->last].next = number;
        group->several_images |= !span_equal(group->lead.symbol.image, member->symbol.image);
        group->several_places |= !span_equal(group->lead.place, member->place);
    }
    if (member->heat > group->lead.heat) {
        group->lead = *member;
        group->hottest = number;
    }
    group->last = number;
    group->rows += member->rows;
    for (size_t slot = 0; slot < groups->value_count; slot++)
        groups->values.items[id * groups->value_count + slot] += values[slot];
}

const int64_t *groups_values(const struct groups *groups, const struct group *group)
{
    return groups->values.items + group->id * groups->value_count;
}

const struct function *groups_subject(const struct groups *groups, const struct group *group)
{
    const struct function *functions = groups->functions->list.items;
    return &functions[functions[group->lead.function].group];
}

static int compare_groups(const void *left, const void *right)
{
    const struct group *a = left, *b = right;
    if (a->lead.vanished != b->lead.vanished)
        return COMPARE(a->lead.vanished, b->lead.vanished);
    if (a->heat != b->heat)
        return COMPARE(b->heat, a->heat);
    return a->tie_break != b->tie_break ? COMPARE(b->tie_break, a->tie_break)
                                        : COMPARE(a->id, b->id);
}

void groups_sort(struct groups *groups)
{
    if (groups->functions->grouping != BY_SYMBOL)
        ARRAY_SORT(groups->list, compare_groups);
}

void groups_label(struct groups *groups, const struct spelling *spelling)
{
    struct clashes clashes = {0};
    bool keeps = spelling->keep_original && groups->functions->grouping == BY_FUNCTION;
    ARRAY_EACH (group, groups->list) {
        const struct function *subject = groups_subject(groups, group);
        struct name name = function_name(subject);
        /* mlprof's own way of giving a place is in the cell's tail.  */
        if (group->lead.symbol.form == FORM_SOURCE)
            name.place.file = NO_TEXT;
        groups->text.len = 0;
        spell(&groups->text, &name,
              keeps && group->lead.is_named ? group->lead.symbol.text : NO_TEXT, STYLE_TEXT,
              spelling);
        group->label = arena_copy(&groups->labels, buf_span(&groups->text));
        clashes_note(&clashes, group->label, function_definition(subject));
    }
    ARRAY_EACH (group, groups->list) {
        if (!clashes_has(&clashes, group->label) ||
            span_equal(group->lead.symbol.text, group->label))
            continue;
        buf_set(&groups->text, group->label);
        spell_original(&groups->text, group->lead.symbol.text);
        group->label = arena_copy(&groups->labels, buf_span(&groups->text));
    }
    clashes_free(&clashes);
}

void groups_free(struct groups *groups)
{
    ARRAY_FREE(groups->list);
    ARRAY_FREE(groups->members);
    ARRAY_FREE(groups->values);
    intern_free(&groups->keys);
    arena_free(&groups->labels);
    buf_free(&groups->text);
}
