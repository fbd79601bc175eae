/* One unit of DWARF for all the ML code: its functions, and what was inlined into them.  */
#include "copy/dwarf_bytes.h"
#include "copy/plan.h"

#include <dwarf.h>
#include <libiberty.h>

/* An abbreviation's code is a kind and flags.  Checkers object to an empty list of children, and
   to a file of 0.  */
enum { UNIT = 1, ABSTRACT, IN_ONE_PIECE, IN_PIECES, INLINED };
enum { HAS_CHILDREN = 8, HAS_PLACE = 16 };

#define NAME DW_AT_name, DW_FORM_string, DW_AT_external, DW_FORM_flag_present
#define RANGES DW_AT_ranges, DW_FORM_sec_offset
#define DEFINITION DW_AT_decl_file, DW_FORM_udata, DW_AT_decl_line, DW_FORM_udata

static const struct abbreviation {
    char tag, attributes[13], place[5];
} abbreviations[] = {
    [UNIT] = {DW_TAG_compile_unit,
              {DW_AT_producer, DW_FORM_string, DW_AT_name, DW_FORM_string, DW_AT_language,
               DW_FORM_data2, DW_AT_stmt_list, DW_FORM_sec_offset, DW_AT_low_pc, DW_FORM_addr,
               RANGES},
              {0}},
    [ABSTRACT] = {DW_TAG_subprogram, {NAME, DW_AT_inline, DW_FORM_data1}, {DEFINITION}},
    [IN_ONE_PIECE] = {DW_TAG_subprogram,
                      {NAME, DW_AT_low_pc, DW_FORM_addr, DW_AT_high_pc, DW_FORM_udata},
                      {DEFINITION}},
    [IN_PIECES] = {DW_TAG_subprogram, {NAME, RANGES}, {DEFINITION}},
    [INLINED] = {DW_TAG_inlined_subroutine,
                 {DW_AT_abstract_origin, DW_FORM_ref4, RANGES},
                 {DW_AT_call_file, DW_FORM_udata, DW_AT_call_line, DW_FORM_udata}},
};

struct unit_writer {
    const struct copy_plan *plan;
    struct buf *out;
    struct copy_section *ranges;
    size_t start;      /* of the unit, in OUT */
    uint32_t *origins; /* for each function that is inlined, the offset of its abstract entry */
};

static void put_abbreviations(struct buf *out)
{
    for (unsigned flags = 0; flags <= (HAS_CHILDREN | HAS_PLACE); flags += HAS_CHILDREN)
        for (unsigned kind = UNIT; kind <= INLINED; kind++) {
            put_uleb(out, kind | flags);
            buf_add_char(out, abbreviations[kind].tag);
            buf_add_char(out, flags & HAS_CHILDREN ? DW_CHILDREN_yes : DW_CHILDREN_no);
            buf_add_string(out, abbreviations[kind].attributes);
            buf_add_string(out, flags & HAS_PLACE ? abbreviations[kind].place : "");
            buf_fill(out, 0, 2);
        }
    buf_add_char(out, 0);
}

static void put_place(struct buf *out, struct plan_place place)
{
    if (!place.file)
        return;
    put_uleb(out, place.file);
    put_uleb(out, place.line);
}

static void put_ranges(const struct unit_writer *writer, const struct plan_node *node)
{
    const struct plan_range *ranges = writer->plan->ranges.items;
    put_u32(writer->out, copy_section_size(writer->ranges));
    for (uint32_t i = node->first_range; i != NO_ID; i = ranges[i].next) {
        put_u64(&writer->ranges->added, ranges[i].start);
        put_u64(&writer->ranges->added, ranges[i].end);
    }
    buf_fill(&writer->ranges->added, 0, (size_t)2 * ADDRESS_SIZE);
}

static void put_abstract_functions(const struct unit_writer *writer)
{
    for (size_t i = 0; i < writer->plan->functions.count; i++) {
        const struct plan_function *function = &writer->plan->functions.items[i];
        if (!function->is_inlined)
            continue;
        writer->origins[i] = (uint32_t)(writer->out->len - writer->start);
        put_uleb(writer->out, ABSTRACT | (function->place.file ? HAS_PLACE : 0));
        put_string(writer->out, function->name);
        buf_add_char(writer->out, DW_INL_inlined);
        put_place(writer->out, function->place);
    }
}

static void put_node(const struct unit_writer *writer, const struct plan_node *node,
                     bool has_children)
{
    struct buf *out = writer->out;
    const struct plan_function *function = &writer->plan->functions.items[node->function];
    unsigned kind = node->parent != UNIT_NODE               ? INLINED
                    : node->first_range == node->last_range ? IN_ONE_PIECE
                                                            : IN_PIECES;
    struct plan_place place = kind == INLINED ? node->call : function->place;
    put_uleb(out, kind | (has_children ? HAS_CHILDREN : 0) | (place.file ? HAS_PLACE : 0));
    if (kind == INLINED)
        put_u32(out, writer->origins[node->function]);
    else
        put_string(out, function->name);
    if (kind == IN_ONE_PIECE) {
        const struct plan_range *range = &writer->plan->ranges.items[node->first_range];
        put_u64(out, range->start);
        put_uleb(out, range->end - range->start);
    } else {
        put_ranges(writer, node);
    }
    put_place(out, place);
}

/* A block's rows may leave no code to its own function.  */
static uint32_t first_with_code(const struct plan_node *nodes, uint32_t id)
{
    while (id != NO_ID && nodes[id].first_range == NO_ID)
        id = nodes[id].next_sibling;
    return id;
}

/* The recursion is bounded by LIMIT_INLINING.  */
/* NOLINTNEXTLINE(misc-no-recursion) */
static void put_children(const struct unit_writer *writer, const struct plan_node *parent)
{
    const struct plan_node *nodes = writer->plan->nodes.items;
    for (uint32_t id = first_with_code(nodes, parent->first_child); id != NO_ID;
         id = first_with_code(nodes, nodes[id].next_sibling)) {
        bool has_children = first_with_code(nodes, nodes[id].first_child) != NO_ID;
        put_node(writer, &nodes[id], has_children);
        if (has_children)
            put_children(writer, &nodes[id]);
    }
    buf_add_char(writer->out, 0);
}

/* libdw and addr2line find a unit through this table.  */
static void put_address_table(struct buf *out, const struct copy_plan *plan, size_t unit)
{
    enum { TABLE_VERSION = 2, PADDING = 4 };
    size_t table = begin_length(out);
    put_u16(out, TABLE_VERSION);
    put_u32(out, unit);
    buf_add_char(out, ADDRESS_SIZE);
    buf_fill(out, 0, 1 + PADDING);
    const struct plan_range *ranges = plan->ranges.items;
    for (uint32_t i = plan->nodes.items[UNIT_NODE].first_range; i != NO_ID; i = ranges[i].next) {
        put_u64(out, ranges[i].start);
        put_u64(out, ranges[i].end - ranges[i].start);
    }
    buf_fill(out, 0, (size_t)2 * ADDRESS_SIZE);
    end_length(out, table);
}

void write_debug_info(const struct copy_plan *plan, struct copy_file *file)
{
    const struct plan_node *unit = &plan->nodes.items[UNIT_NODE];
    if (unit->first_range == NO_ID)
        return;
    struct copy_section *info = copy_file_section(file, ".debug_info");
    struct copy_section *forms = copy_file_section(file, ".debug_abbrev");
    struct buf *out = &info->added;
    struct unit_writer writer = {plan, out, copy_file_section(file, ".debug_ranges"), out->len,
                                 xcalloc(plan->functions.count, sizeof *writer.origins)};
    put_address_table(&copy_file_section(file, ".debug_aranges")->added, plan,
                      copy_section_size(info));

    size_t length = begin_length(out);
    put_u16(out, DWARF_VERSION);
    put_u32(out, copy_section_size(forms));
    put_abbreviations(&forms->added);
    buf_add_char(out, ADDRESS_SIZE);

    put_uleb(out, UNIT | HAS_CHILDREN);
    put_string(out, SPAN("mlmap"));
    put_string(out, SPAN("<ML code>"));
    /* In this language, tools take a name as it is and look for no prologue.  */
    put_u16(out, DW_LANG_Mips_Assembler);
    put_u32(out, write_line_table(plan, file));
    put_u64(out, 0);
    put_ranges(&writer, unit);
    put_abstract_functions(&writer);
    put_children(&writer, unit);
    end_length(out, length);
    free(writer.origins);
}
