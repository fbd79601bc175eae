#include "analysis/split.h"

static int compare_parts(const void *left, const void *right)
{
    const struct split_part *a = left, *b = right;
    return a->weight != b->weight ? COMPARE(b->weight, a->weight) : span_compare(a->name, b->name);
}

struct split split_of(const struct spending *spendings)
{
    struct split split = {0};
    struct split_part collector = {category_name(CATEGORY_GC), CATEGORY_GC, 0};
    for (const struct spending *spending = spendings; spending; spending = spending->next) {
        struct split_part part = {spending->category->name, spending->category->kind,
                                  spending->weight - spending->mine};
        split.mine += spending->mine;
        split.of_kind[part.kind] += part.weight;
        if (category_is_collector(part.kind))
            collector.weight += part.weight;
        else if (part.weight)
            *ARRAY_PUSH(split.parts) = part;
    }
    if (collector.weight)
        *ARRAY_PUSH(split.parts) = collector;
    ARRAY_SORT(split.parts, compare_parts);
    return split;
}

struct amount *collector_sums(const struct figures *figures)
{
    struct amount *sums = sums_new(figures);
    ARRAY_EACH (category, figures->categories)
        if (category_is_collector((*category)->kind))
            sums_add(figures, sums, (*category)->sums);
    return sums;
}
