/* From the map's entries, rows and callers to a tree of inlined functions and a list of lines.  */
#include "copy/plan.h"

#include <libiberty.h>

/* The word before a return point is the frame's number, and is never run.  */
enum { FRAME_NUMBER_SIZE = 4 };

/* The node of one of the map's callers within a compiled function.  */
struct caller_node {
    uint32_t compiled, node;
};

struct tree_builder {
    struct copy_plan *plan;
    uint32_t compiled; /* the compiled function, counted from 1 */
    struct caller_node *callers;
    struct intern node_keys, file_names;
    ARRAY(uint32_t) file_numbers;
    /* Of the last block.  The next mostly says the same.  */
    const struct copy_block *last;
    struct map_entry entry;
    struct plan_place own_place;
    uint32_t own_node;
};

void plan_begin(struct copy_plan *plan, const struct map *map)
{
    *plan = (struct copy_plan){.map = map};
    copy_symbols_make(&plan->copy, map);
    plan->facts = xcalloc(plan->copy.blocks.count, sizeof *plan->facts);
}

void plan_free(struct copy_plan *plan)
{
    copy_symbols_free(&plan->copy);
    free(plan->facts);
    ARRAY_FREE(plan->files);
    ARRAY_FREE(plan->functions);
    ARRAY_FREE(plan->nodes);
    ARRAY_FREE(plan->ranges);
    ARRAY_FREE(plan->lines);
}

uint64_t plan_block_start(const struct copy_plan *plan, size_t index)
{
    const struct copy_block *block = &plan->copy.blocks.items[index];
    bool has_number = plan->facts[index].frame_size && index && block[-1].end == block->start &&
                      block[-1].start + FRAME_NUMBER_SIZE < block->start;
    return block->start - (has_number ? FRAME_NUMBER_SIZE : 0);
}

uint64_t plan_block_end(const struct copy_plan *plan, size_t index)
{
    const struct copy_block *block = &plan->copy.blocks.items[index];
    return index + 1 < plan->copy.blocks.count && block[1].start == block->end
               ? plan_block_start(plan, index + 1)
               : block->end;
}

/* That of the first file called NAME.  A new name is given NUMBER.  */
static uint32_t file_number(struct tree_builder *builder, struct span name, size_t number)
{
    uint32_t id = intern_add(&builder->file_names, 0, name);
    if (id == builder->file_numbers.count)
        *ARRAY_PUSH(builder->file_numbers) = (uint32_t)number;
    return builder->file_numbers.items[id];
}

static uint32_t file_of(struct tree_builder *builder, uint32_t source, struct span name)
{
    struct copy_plan *plan = builder->plan;
    if (source || !name.len)
        return source;
    uint32_t number = file_number(builder, name, plan->files.count + 1);
    if (number > plan->files.count)
        *ARRAY_PUSH(plan->files) = (struct map_source){name, NO_TEXT};
    return number;
}

static void define(struct tree_builder *builder, uint32_t id, struct span name, struct place place,
                   uint32_t source)
{
    ARRAY_REACH(builder->plan->functions, id);
    struct plan_function *function = &builder->plan->functions.items[id];
    if (!function->name.len)
        *function =
            (struct plan_function){name, {file_of(builder, source, place.file), place.line}, false};
}

/* Where the line of the call is not known, that of the caller's definition stands for it.  */
static uint32_t node_in(struct tree_builder *builder, uint32_t parent, uint32_t function,
                        struct call_site site)
{
    struct copy_plan *plan = builder->plan;
    struct plan_place call = {0};
    if (parent != UNIT_NODE) {
        call = plan->functions.items[plan->nodes.items[parent].function].place;
        call = site.line ? (struct plan_place){site.source ? site.source : call.file, site.line}
                         : call;
        /* gdb shows no frame without a call's file and line, but takes a line of 0 as unknown.  */
        if (!call.file)
            call = (struct plan_place){file_of(builder, 0, SPAN("??")), 0};
        plan->functions.items[function].is_inlined = true;
    }
    const uint32_t key[] = {parent, function, call.file, call.line};
    uint32_t id = intern_add(&builder->node_keys, builder->compiled, BYTES_OF(key)) + 1;
    if (id == plan->nodes.count) {
        uint32_t sibling = plan->nodes.items[parent].first_child;
        *ARRAY_PUSH(plan->nodes) =
            (struct plan_node){function, parent, NO_ID, sibling, NO_ID, NO_ID, call};
        plan->nodes.items[parent].first_child = id;
    }
    return id;
}

/* The recursion is bounded by LIMIT_INLINING.  */
/* NOLINTNEXTLINE(misc-no-recursion) */
static uint32_t node_of_caller(struct tree_builder *builder, uint32_t number)
{
    if (!number)
        return UNIT_NODE;
    struct caller_node *known = &builder->callers[number - 1];
    if (known->compiled == builder->compiled)
        return known->node;
    const struct map_caller *caller = &builder->plan->map->callers.items[number - 1];
    uint32_t parent = node_of_caller(builder, caller->caller);
    uint32_t function =
        copy_symbols_function(&builder->plan->copy, caller->name, caller->place, caller->stamp);
    define(builder, function, caller->name, caller->place, caller->source);
    *known =
        (struct caller_node){builder->compiled, node_in(builder, parent, function, caller->call)};
    return known->node;
}

static void add_range(struct copy_plan *plan, struct plan_node *node, uint64_t start, uint64_t end)
{
    uint32_t last = node->last_range;
    if (last != NO_ID && plan->ranges.items[last].end >= start) {
        plan->ranges.items[last].end = end;
        return;
    }
    node->last_range = (uint32_t)plan->ranges.count;
    if (last == NO_ID)
        node->first_range = node->last_range;
    else
        plan->ranges.items[last].next = node->last_range;
    *ARRAY_PUSH(plan->ranges) = (struct plan_range){start, end, NO_ID};
}

static bool continues(const struct plan_line *last, const struct plan_line *next)
{
    return last->end == next->start && last->place.file == next->place.file &&
           last->place.line == next->place.line;
}

static void add_code(struct copy_plan *plan, uint32_t node, struct plan_line line)
{
    for (; node != UNIT_NODE; node = plan->nodes.items[node].parent)
        add_range(plan, &plan->nodes.items[node], line.start, line.end);
    if (plan->lines.count && continues(&ARRAY_LAST(plan->lines), &line))
        ARRAY_LAST(plan->lines).end = line.end;
    else if (line.place.file && line.place.line)
        *ARRAY_PUSH(plan->lines) = line;
}

static void read_entry(struct tree_builder *builder, size_t index)
{
    struct copy_plan *plan = builder->plan;
    const struct copy_block *block = &plan->copy.blocks.items[index];
    const struct map_entry *entry = &builder->entry;
    bool repeats = builder->last && builder->last->pattern_start == block->pattern_start;
    builder->last = block;
    if (!repeats)
        map_entry_at(plan->map, plan->map->text.ptr + block->line_start, &builder->entry);
    if (entry->size || plan->facts[index].is_entry || !builder->compiled)
        builder->compiled++;
    else if (repeats)
        return;
    define(builder, block->function, entry->name, place_of_definition(entry), entry->source);
    builder->own_place =
        (struct plan_place){file_of(builder, entry->source, entry->place.file), entry->place.line};
    builder->own_node = node_in(builder, node_of_caller(builder, entry->caller), block->function,
                                (struct call_site){0});
}

static void add_block(struct tree_builder *builder, size_t index)
{
    struct copy_plan *plan = builder->plan;
    const struct copy_block *block = &plan->copy.blocks.items[index];
    read_entry(builder, index);
    const struct map_entry *entry = &builder->entry;
    const struct plan_place own_place = builder->own_place;
    const uint32_t own_node = plan->facts[index].node = builder->own_node;

    uint64_t end = plan_block_end(plan, index);
    struct plan_line line = {plan_block_start(plan, index), end, own_place};
    uint32_t node = own_node;
    struct line_row row;
    for (struct span rest = entry->rows;
         rest.len && line_row_take(&rest, &row) && row.offset < end - block->start;) {
        if (row.offset && block->start + row.offset > line.start) {
            line.end = block->start + row.offset;
            add_code(plan, node, line);
            line.start = line.end;
        }
        node = row.inlined ? node_of_caller(builder, row.inlined) : own_node;
        line.place =
            row.inlined ? plan->functions.items[plan->nodes.items[node].function].place : own_place;
        uint32_t source = row.source ? row.source : entry->source;
        if (row.line)
            line.place = (struct plan_place){source ? source : line.place.file, row.line};
    }
    line.end = end;
    add_code(plan, node, line);
}

static bool is_planned(const struct copy_plan *plan, size_t index)
{
    return plan->copy.blocks.items[index].function != NO_ID && !plan->facts[index].is_described;
}

void plan_make_tree(struct copy_plan *plan)
{
    struct tree_builder builder = {
        plan, .callers = xcalloc(plan->map->callers.count, sizeof *builder.callers)};
    ARRAY_EACH (source, plan->map->sources) {
        *ARRAY_PUSH(plan->files) = *source;
        file_number(&builder, source->file, plan->files.count);
    }
    *ARRAY_PUSH(plan->nodes) = (struct plan_node){NO_ID, NO_ID, NO_ID, NO_ID, NO_ID, NO_ID, {0}};
    const struct copy_block *blocks = plan->copy.blocks.items;
    for (size_t i = 0; i < plan->copy.blocks.count; i++) {
        if (!is_planned(plan, i))
            continue;
        add_block(&builder, i);
        /* The unit takes in the padding between its functions.  */
        enum { LONGEST_PADDING = 15 };
        bool follows =
            i && is_planned(plan, i - 1) && blocks[i].start - blocks[i - 1].end <= LONGEST_PADDING;
        add_range(plan, &plan->nodes.items[UNIT_NODE],
                  follows ? blocks[i - 1].end : plan_block_start(plan, i), blocks[i].end);
    }
    free(builder.callers);
    intern_free(&builder.node_keys);
    intern_free(&builder.file_names);
    ARRAY_FREE(builder.file_numbers);
}
