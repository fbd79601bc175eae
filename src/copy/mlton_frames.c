/* Call frame information for MLton's x86-64 code.  Its stack grows upward, %rbp is the start of
   the running function's frame, and the word below that is the return address.  Round a call, %rbp
   is higher by the size of the frame.  */
#include "copy/dwarf_bytes.h"
#include "copy/plan.h"
#include "languages/mlton/labels.h"
#include "mapmaker/mlton/steps.h"

#include <dwarf.h>

enum { RBP = 6, RSP = 7, RETURN_ADDRESS = 16 };
enum { RBP_IN_CODE = 5, LEA_SIZE = 7, MOVE_SIZE = 3, RETURN_ALIGNMENT = 16 };

struct code_stretch {
    uint64_t start, end;
    uint32_t frame_size;
};

static struct span code_of(struct binary *binary, const struct copy_block *block)
{
    return span_head(binary_bytes_at(binary, block->start), block->end - block->start);
}

/* The "add $-SIZE,%rbp" with which a return point starts, or an empty stretch.  */
static struct code_stretch find_pop(struct binary *binary, const struct copy_block *block)
{
    if (block->function == NO_ID || block->start % RETURN_ALIGNMENT != sizeof(uint32_t))
        return (struct code_stretch){0};
    struct span code = code_of(binary, block), rest = code;
    uint32_t size = mlton_take_pop(&rest);
    return (struct code_stretch){block->start, block->start + code.len - rest.len, size};
}

void plan_read_mlton(struct copy_plan *plan, struct binary *binary)
{
    const struct copy_symbols *copy = &plan->copy;
    for (size_t i = 0; i < copy->blocks.count; i++)
        plan->facts[i].frame_size = find_pop(binary, &copy->blocks.items[i]).frame_size;

    entry_addresses entries = {0};
    const struct binary_symbol *gate = layout_find_gate(binary);
    if (gate)
        layout_list_entries(&entries, binary, gate);
    ARRAY_EACH (address, entries) {
        size_t index = copy_symbols_block_after(copy, *address);
        if (index < copy->blocks.count)
            plan->facts[index].is_entry = true;
    }
    ARRAY_FREE(entries);
}

/* A 64-bit OPCODE with a register and another operand, in this MODE.  */
static bool decode(struct span code, int opcode, int mode, int *reg, int *operand)
{
    int prefix = span_at(code, 0), operands = span_at(code, 2);
    if (code.len < MOVE_SIZE || span_at(code, 1) != opcode || (prefix & ~5) != 0x48 ||
        operands >> 6 != mode)
        return false;
    *reg = (prefix & 4) << 1 | (operands >> 3 & 7);
    *operand = (prefix & 1) << 3 | (operands & 7);
    return true;
}

/* The size of the frame of the return point at ADDRESS, or 0.  */
static uint32_t frame_size_at(const struct copy_plan *plan, uint64_t address)
{
    size_t index = copy_symbols_block_after(&plan->copy, address);
    return index < plan->copy.blocks.count && plan->copy.blocks.items[index].start == address
               ? plan->facts[index].frame_size
               : 0;
}

/* A call is "lea RETURN_POINT(%rip),R; mov R,-8(TOP)".  TOP is %rbp, which was raised just before,
   or another register that is then moved there.  Gives the rest of the block from then on.  */
static struct code_stretch find_push(const struct copy_plan *plan, struct binary *binary,
                                     const struct copy_block *block)
{
    enum { LEA = 0x8d, MOVE = 0x89, AT_RIP = 0, AT_BYTE_OFFSET = 1, DIRECT = 3, INDEXED = 4 };
    struct span code = code_of(binary, block);
    for (size_t at = 0; at + LEA_SIZE + MOVE_SIZE < code.len; at++) {
        int address, stored, top, from, to;
        struct span store = span_from(code, at + LEA_SIZE);
        if (!decode(span_from(code, at), LEA, AT_RIP, &address, &from) || from != RBP_IN_CODE ||
            !decode(store, MOVE, AT_BYTE_OFFSET, &stored, &top) || stored != address ||
            (int8_t)span_at(store, top % 8 == INDEXED ? 4 : 3) != -ADDRESS_SIZE)
            continue;
        uint32_t size = frame_size_at(plan, block->start + at + LEA_SIZE +
                                                (uint64_t)int32_at(code.ptr + at + 3));
        if (size && top == RBP_IN_CODE)
            return (struct code_stretch){block->start + at, block->end, size};
        for (size_t move = at + LEA_SIZE; size && move < code.len; move++)
            if (decode(span_from(code, move), MOVE, DIRECT, &from, &to) && from == top &&
                to == RBP_IN_CODE)
                return (struct code_stretch){block->start + move + MOVE_SIZE, block->end, size};
    }
    return (struct code_stretch){0};
}

/* An expression for %rbp - DISTANCE, or for 0 less that.  DW_OP_neg would crash valgrind.  */
static void put_below_rbp(struct buf *out, uint64_t distance, bool negated)
{
    size_t length = out->len;
    buf_add_char(out, 0);
    if (negated)
        buf_add_char(out, DW_OP_lit0);
    buf_add_char(out, DW_OP_breg0 + RBP);
    put_sleb(out, -(int64_t)distance);
    if (negated)
        buf_add_char(out, DW_OP_minus);
    out->ptr[length] = (char)(out->len - length - 1);
}

/* Debuggers want a caller's frame at a higher address, so the address is negated.  */
static void put_rules(struct buf *out, uint32_t frame_size, bool is_outermost)
{
    buf_add_char(out, DW_CFA_def_cfa_expression);
    put_below_rbp(out, frame_size, true);
    buf_add_char(out, DW_CFA_val_expression);
    put_uleb(out, RBP);
    put_below_rbp(out, frame_size, false);
    buf_add_char(out, is_outermost ? DW_CFA_undefined : DW_CFA_expression);
    put_uleb(out, RETURN_ADDRESS);
    if (!is_outermost)
        put_below_rbp(out, (uint64_t)frame_size + ADDRESS_SIZE, false);
}

static void end_entry(struct buf *out, size_t start)
{
    while ((out->len - start + sizeof(uint32_t)) % ADDRESS_SIZE)
        buf_add_char(out, DW_CFA_nop);
    end_length(out, start);
}

static void put_common_entry(struct buf *out)
{
    enum { FRAME_VERSION = 1 };
    size_t start = begin_length(out);
    put_u32(out, DW_CIE_ID_32);
    buf_add_char(out, FRAME_VERSION);
    put_string(out, NO_TEXT);
    put_uleb(out, 1);
    put_sleb(out, -ADDRESS_SIZE);
    buf_add_char(out, RETURN_ADDRESS);
    buf_add_char(out, DW_CFA_same_value);
    put_uleb(out, RSP);
    end_entry(out, start);
}

static void advance(struct buf *out, uint64_t *at, uint64_t address)
{
    enum { LONGEST_SHORT_STEP = 63 };
    uint64_t step = address - *at;
    buf_add_char(out,
                 step > LONGEST_SHORT_STEP ? DW_CFA_advance_loc4 : DW_CFA_advance_loc | (int)step);
    if (step > LONGEST_SHORT_STEP)
        put_u32(out, step);
    *at = address;
}

static void put_raised(struct buf *out, uint64_t *at, struct code_stretch raised, bool is_outermost)
{
    if (!raised.frame_size || raised.start < *at || raised.start >= raised.end)
        return;
    advance(out, at, raised.start);
    buf_add_char(out, DW_CFA_remember_state);
    put_rules(out, raised.frame_size, is_outermost);
    advance(out, at, raised.end);
    buf_add_char(out, DW_CFA_restore_state);
}

/* The compiled function of a block, or UNIT_NODE if it is not ML code.  */
static uint32_t outer_node(const struct copy_plan *plan, size_t index)
{
    uint32_t node = plan->facts[index].node;
    while (node != UNIT_NODE && plan->nodes.items[node].parent != UNIT_NODE)
        node = plan->nodes.items[node].parent;
    return node;
}

static void put_function(struct buf *out, const struct copy_plan *plan, struct binary *binary,
                         size_t first, size_t end)
{
    const struct plan_function *function =
        &plan->functions.items[plan->nodes.items[outer_node(plan, first)].function];
    /* Below its frame is no return address, but the stack's header.  Without a dump, the top level
       has only its label's name.  */
    bool is_outermost = span_is(function->name, "<main>") ||
                        (span_is(function->name, "main") && !function->place.file);
    uint64_t at = plan_block_start(plan, first);
    put_u64(out, at);
    put_u64(out, plan_block_end(plan, end - 1) - at);
    put_rules(out, 0, is_outermost);
    for (size_t i = first; i < end; i++) {
        const struct copy_block *block = &plan->copy.blocks.items[i];
        struct code_stretch pop = find_pop(binary, block), push = find_push(plan, binary, block);
        pop.start = plan_block_start(plan, i);
        push.end = plan_block_end(plan, i);
        put_raised(out, &at, pop, is_outermost);
        put_raised(out, &at, push, is_outermost);
    }
}

void write_mlton_frames(const struct copy_plan *plan, struct binary *binary, struct copy_file *file)
{
    struct copy_section *section = copy_file_section(file, ".debug_frame");
    struct buf *out = &section->added;
    size_t common = copy_section_size(section);
    put_common_entry(out);
    for (size_t first = 0, end = 0; first < plan->copy.blocks.count; first = end) {
        uint32_t node = outer_node(plan, first);
        while (end < plan->copy.blocks.count && outer_node(plan, end) == node)
            end++;
        if (node == UNIT_NODE)
            continue;
        size_t start = begin_length(out);
        put_u32(out, common);
        put_function(out, plan, binary, first, end);
        end_entry(out, start);
    }
}
