/* The code of MLton's native generator, from the binary's symbols.  It is one stretch of labels
   without type or size, in which each function's entry is followed by its blocks.  */
#include "mapmaker/mlton/steps.h"

#include "languages/mlton/labels.h"

struct code_range {
    const struct binary_symbol *first, *end;
    uint32_t last_block_order;
};

static bool is_bare(const struct binary_symbol *symbol)
{
    return symbol->is_code && !symbol->is_function && !symbol->size;
}

static bool is_label(const struct binary_symbol *symbol)
{
    return mlton_label_stem(symbol->name).len > 0;
}

const struct binary_symbol *layout_find_gate(const struct binary *binary)
{
    ARRAY_EACH (symbol, binary->symbols)
        if (symbol->is_code && span_is(symbol->name, MLTON_GATE))
            return symbol;
    return NULL;
}

/* In a position-independent program, GNU ld makes an entry that another object file calls as
   local as any block.  But it lists such symbols after the runtime's static functions, and the
   blocks before them.  */
static uint32_t find_last_block_order(const struct binary *binary, const struct code_range *stretch)
{
    uint32_t last_seen = 0, bound = UINT32_MAX;
    /* Backwards, since the order mostly rises and few names need then be read.  */
    for (const struct binary_symbol *symbol = stretch->end; symbol-- > stretch->first;)
        if (symbol->order > last_seen && span_is(mlton_label_stem(symbol->name), "L"))
            last_seen = symbol->order;
    ARRAY_EACH (symbol, binary->symbols)
        if (symbol->is_function && symbol->order > last_seen && symbol->order < bound)
            bound = symbol->order;
    return last_seen ? bound : UINT32_MAX;
}

static struct code_range find_stretch(const struct binary *binary, const struct binary_symbol *gate)
{
    struct code_range stretch = {gate, gate + 1, 0};
    while (stretch.first > binary->symbols.items && is_bare(stretch.first - 1))
        stretch.first--;
    while (stretch.end <= &ARRAY_LAST(binary->symbols) && is_bare(stretch.end))
        stretch.end++;
    stretch.last_block_order = find_last_block_order(binary, &stretch);
    return stretch;
}

static bool is_entry(const struct code_range *stretch, const struct binary_symbol *symbol)
{
    return (symbol->binding != BINDING_LOCAL || symbol->is_hidden ||
            symbol->order > stretch->last_block_order) &&
           is_label(symbol);
}

void layout_read(struct code *code, const struct binary *binary, const struct binary_symbol *gate)
{
    code->is_native = true;
    struct code_range stretch = find_stretch(binary, gate);
    for (const struct binary_symbol *symbol = stretch.first; symbol < stretch.end;) {
        /* An entry shares its address with its first block, which may be listed before it.  */
        const struct binary_symbol *next = symbol;
        for (; next < stretch.end && next->address == symbol->address; next++)
            if (is_entry(&stretch, next))
                *ARRAY_PUSH(code->functions) = (struct code_function){next->name, NO_ID};
        for (; symbol < next; symbol++)
            if (code->functions.count && is_label(symbol))
                *ARRAY_PUSH(code->labels) = (struct code_label){
                    symbol->name, symbol, (uint32_t)code->functions.count - 1, NO_ID};
    }
}

void layout_list_entries(entry_addresses *entries, const struct binary *binary,
                         const struct binary_symbol *gate)
{
    struct code_range stretch = find_stretch(binary, gate);
    for (const struct binary_symbol *symbol = stretch.first; symbol < stretch.end; symbol++)
        if (is_entry(&stretch, symbol))
            *ARRAY_PUSH(*entries) = symbol->address;
}
