#include "unwind/cfi.h"

#include <dwarf.h>

/* A function that says nothing of these has left them alone.  Some releases of libdw leave %rbx
   out of that default, and ML code finds its own stack by it during a call of C.  */
enum { CALLEE_SAVED = 1 << DWARF_RBX | 1 << DWARF_RBP | 0xf << DWARF_R12 };
enum { DEEPEST_EXPRESSION = 16 };

struct saved_register {
    unsigned number;
    struct cfi_expression place; /* if it is empty, OFFSET from the caller's stack pointer */
    uint64_t offset;
};

static struct cfi_expression keep(struct cfi_table *table, const Dwarf_Op *operations, size_t count)
{
    struct cfi_expression expression = {(uint32_t)table->operations.count, (uint32_t)count};
    for (size_t i = 0; i < count; i++)
        *ARRAY_PUSH(table->operations) = operations[i];
    return expression;
}

static void add_register(struct cfi_table *table, struct cfi_rule *rule, Dwarf_Frame *frame,
                         unsigned number)
{
    Dwarf_Op room[3], *operations;
    size_t count;
    if (dwarf_frame_register(frame, (int)number, room, &operations, &count) != 0)
        return;
    if (!count) {
        rule->is_outermost |= number == DWARF_PC && operations == room;
        return;
    }
    bool from_frame = count == 2 && operations[0].atom == DW_OP_call_frame_cfa;
    if (number == DWARF_SP && from_frame && operations[1].atom == DW_OP_stack_value)
        return;
    struct saved_register saved = {.number = number};
    if (from_frame && operations[1].atom == DW_OP_plus_uconst)
        saved.offset = operations[1].number;
    else
        saved.place = keep(table, operations, count);
    /* Code that switches stacks also calls itself a signal frame, to calm debuggers.  */
    if (number == DWARF_PC && !saved.place.count)
        rule->is_signal_frame = false;
    *ARRAY_PUSH(table->saved) = saved;
    rule->saved_count++;
}

struct cfi_rule cfi_find(struct cfi_table *table, uint64_t address)
{
    struct cfi_rule rule = {.frame_register = REGISTER_COUNT,
                            .first_saved = (uint32_t)table->saved.count};
    Dwarf_Frame *frame = NULL;
    for (size_t i = 0; i < COUNT_OF(table->sources) && !frame; i++)
        if (dwarf_cfi_addrframe(table->sources[i], address, &frame) != 0)
            frame = NULL;
    Dwarf_Op *operations;
    size_t count;
    if (frame && dwarf_frame_info(frame, NULL, NULL, &rule.is_signal_frame) == DWARF_PC &&
        dwarf_frame_cfa(frame, &operations, &count) == 0) {
        rule.frame = keep(table, operations, count);
        if (count == 1 && operations->atom == DW_OP_bregx && operations->number < REGISTER_COUNT) {
            rule.frame_register = (uint8_t)operations->number;
            rule.frame_offset = operations->number2;
        }
        for (unsigned number = 0; number < REGISTER_COUNT; number++)
            add_register(table, &rule, frame, number);
    }
    free(frame);
    return rule;
}

uint64_t cfi_saved_size(const struct cfi_table *table, const struct cfi_rule *rule)
{
    uint64_t size = 0;
    for (uint32_t i = 0; i < rule->saved_count; i++) {
        const struct saved_register *saved = &table->saved.items[rule->first_saved + i];
        if (!saved->place.count && -saved->offset > size)
            size = -saved->offset;
    }
    return size;
}

void cfi_free(struct cfi_table *table)
{
    ARRAY_FREE(table->operations);
    ARRAY_FREE(table->saved);
}

struct evaluation {
    struct memory *memory;
    const struct registers *registers;
    uint64_t frame;
    uint64_t stack[DEEPEST_EXPRESSION];
    size_t depth;
    bool is_value; /* and not the address of one */
};

static bool push(struct evaluation *state, uint64_t value)
{
    if (state->depth == DEEPEST_EXPRESSION)
        return false;
    state->stack[state->depth++] = value;
    return true;
}

static bool push_register(struct evaluation *state, uint64_t number, uint64_t offset)
{
    return number < REGISTER_COUNT && state->registers->known >> number & 1 &&
           push(state, state->registers->values[number] + offset);
}

static bool combine(uint8_t atom, uint64_t *left, uint64_t right)
{
    switch (atom) {
    case DW_OP_plus:
        *left += right;
        return true;
    case DW_OP_minus:
        *left -= right;
        return true;
    case DW_OP_mul:
        *left *= right;
        return true;
    case DW_OP_and:
        *left &= right;
        return true;
    case DW_OP_shl:
        *left = right < 64 ? *left << right : 0;
        return true;
    case DW_OP_ge:
        *left = (int64_t)*left >= (int64_t)right;
        return true;
    default:
        return false;
    }
}

/* Those that compilers, linkers and hand-written assembly use for frames.  */
static bool operate(struct evaluation *state, const Dwarf_Op *operation)
{
    uint8_t atom = operation->atom;
    if (atom == DW_OP_bregx)
        return push_register(state, operation->number, operation->number2);
    if (atom >= DW_OP_breg0 && atom <= DW_OP_breg31)
        return push_register(state, atom - (unsigned)DW_OP_breg0, operation->number);
    if (atom == DW_OP_regx)
        return state->is_value = push_register(state, operation->number, 0);
    if (atom == DW_OP_call_frame_cfa)
        return push(state, state->frame);
    if (atom >= DW_OP_lit0 && atom <= DW_OP_lit31)
        return push(state, atom - (unsigned)DW_OP_lit0);
    if (atom >= DW_OP_const1u && atom <= DW_OP_consts)
        return push(state, operation->number);
    if (!state->depth)
        return false;
    uint64_t *top = &state->stack[state->depth - 1];
    switch (atom) {
    case DW_OP_stack_value:
        return state->is_value = true;
    case DW_OP_deref:
        return memory_word(state->memory, *top, top);
    case DW_OP_plus_uconst:
        return combine(DW_OP_plus, top, operation->number);
    case DW_OP_dup:
        return push(state, *top);
    case DW_OP_drop:
        state->depth--;
        return true;
    default:
        return --state->depth && combine(atom, top - 1, *top);
    }
}

static bool evaluate(struct evaluation *state, const struct cfi_table *table,
                     struct cfi_expression expression, uint64_t *result)
{
    state->depth = 0;
    state->is_value = false;
    for (uint32_t i = 0; i < expression.count; i++)
        if (!operate(state, &table->operations.items[expression.first + i]))
            return false;
    if (state->depth)
        *result = state->stack[state->depth - 1];
    return state->depth > 0;
}

static inline bool recover(struct evaluation *state, const struct cfi_table *table,
                           const struct saved_register *saved, uint64_t *value)
{
    if (!saved->place.count)
        return memory_word(state->memory, state->frame + saved->offset, value);
    return evaluate(state, table, saved->place, value) &&
           (state->is_value || memory_word(state->memory, *value, value));
}

bool cfi_step(const struct cfi_table *table, const struct cfi_rule *rule, struct memory *memory,
              struct registers *registers)
{
    if (!rule->frame.count)
        return false;
    /* Clearing its stack would double the cost of a frame.  */
    struct evaluation state;
    state.memory = memory;
    state.registers = registers;
    state.frame = 0;
    if (rule->frame_register < REGISTER_COUNT && registers->known >> rule->frame_register & 1)
        state.frame = registers->values[rule->frame_register] + rule->frame_offset;
    else if (!evaluate(&state, table, rule->frame, &state.frame))
        return false;

    uint64_t values[REGISTER_COUNT];
    uint32_t recovered = 0, lost = 0;
    for (uint32_t i = 0; i < rule->saved_count; i++) {
        const struct saved_register *saved = &table->saved.items[rule->first_saved + i];
        *(recover(&state, table, saved, &values[saved->number]) ? &recovered : &lost) |=
            1U << saved->number;
    }
    if (!(recovered >> DWARF_PC & 1))
        return false;
    registers->values[DWARF_SP] = state.frame;
    registers->known = ((registers->known & CALLEE_SAVED) | 1U << DWARF_SP | recovered) & ~lost;
    for (; recovered; recovered &= recovered - 1)
        registers->values[__builtin_ctz(recovered)] = values[__builtin_ctz(recovered)];
    return true;
}
