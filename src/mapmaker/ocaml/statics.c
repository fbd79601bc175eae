#include "mapmaker/ocaml/statics.h"

#include "base/bytes.h"
#include "base/limits.h"
#include "mapmaker/instructions.h"

static int compare_functions(const void *left, const void *right)
{
    const struct unnamed_function *a = left, *b = right;
    return COMPARE(a->address, b->address);
}

/* A record is a length, then 0 or the way back to its common part, and then the function's start
   and size.  Compilers write the start in 32 bits and relative to itself; any other form gives an
   address that is not in TEXT.  */
static void list_bounds(struct statics *statics, struct binary *binary,
                        const struct binary_section *text)
{
    enum { KIND = 4, START = 8, SIZE = 12, LEAST = 16 };
    GElf_Shdr header;
    if (!gelf_getshdr(section_named(binary->elf, ".eh_frame"), &header) || binary->is_big_endian)
        return;
    uint64_t address = header.sh_addr;
    for (struct span rest = binary_bytes_at(binary, address);
         rest.len >= LEAST && int32_at(rest.ptr) > 0;) {
        uint64_t start = address + START + (uint64_t)int32_at(rest.ptr + START);
        uint64_t size = (uint64_t)int32_at(rest.ptr + SIZE), offset = start - text->address;
        if (int32_at(rest.ptr + KIND) && size && offset < text->size && size <= text->size - offset)
            *ARRAY_PUSH(statics->functions) =
                (struct unnamed_function){.address = start, .size = size};
        size_t length = KIND + (size_t)int32_at(rest.ptr);
        rest = span_from(rest, length);
        address += length;
    }
    ARRAY_SORT(statics->functions, compare_functions);
}

static bool is_runtime_symbol(const struct binary_symbol *symbol)
{
    return symbol && span_starts(symbol->name, "caml_");
}

/* The runtime is linked last, and a static function mostly comes before those that call it.  */
static void drop_named(struct statics *statics, const struct binary *binary)
{
    const struct binary_symbol *next = binary->symbols.items, *end = next + binary->symbols.count;
    const struct binary_symbol *previous = NULL;
    size_t kept = 0;
    ARRAY_EACH (function, statics->functions) {
        for (; next < end && (!next->is_function || next->address <= function->address); next++)
            previous = next->is_function ? next : previous;
        if (previous && (previous->address == function->address ||
                         function->address - previous->address < previous->size))
            continue;
        function->is_runtime = is_runtime_symbol(next < end ? next : previous) && previous;
        statics->functions.items[kept++] = *function;
    }
    statics->functions.count = kept;
}

typedef ARRAY(struct unnamed_function *) function_queue;

static void claim_callees(struct statics *statics, struct binary *binary,
                          struct unnamed_function code, function_queue *claimed)
{
    struct code_scan scan = code_scan_of(binary, code.address, code.size);
    for (struct unnamed_function key; code_next_call(&scan, &key.address);) {
        struct unnamed_function *callee =
            bsearch(&key, statics->functions.items, statics->functions.count, sizeof key,
                    compare_functions);
        if (callee && !callee->caller) {
            callee->caller = code.caller;
            *ARRAY_PUSH(*claimed) = callee;
        }
    }
}

/* Each gets the caller that is the fewest calls away.  */
static void find_callers(struct statics *statics, struct binary *binary)
{
    function_queue claimed = {0};
    ARRAY_EACH (symbol, binary->symbols) {
        bool is_ml = span_starts(symbol->name, "caml") && is_upper(span_at(symbol->name, 4));
        if (symbol->is_function && !is_ml && symbol->name.len < KIB && map_can_hold(symbol->name))
            claim_callees(statics, binary,
                          (struct unnamed_function){symbol->address, symbol->size, symbol, false},
                          &claimed);
    }
    for (size_t i = 0; i < claimed.count; i++)
        claim_callees(statics, binary, *claimed.items[i], &claimed);
    ARRAY_FREE(claimed);
}

void statics_find(struct statics *statics, struct binary *binary, uint64_t code)
{
    const struct binary_section *text = binary_section_at(binary, code);
    if (!text)
        return;
    list_bounds(statics, binary, text);
    drop_named(statics, binary);
    if (statics->functions.count)
        find_callers(statics, binary);
}

/* A symbol "CALLER.callee.ADDRESS" has the category of CALLER; see names/category.c.  */
void statics_write(const struct statics *statics, struct map_writer *writer)
{
    struct buf symbol = {0}, name = {0};
    ARRAY_EACH (function, statics->functions) {
        const struct binary_symbol *caller = function->caller;
        uintmax_t address = function->address;
        symbol.len = name.len = 0;
        if (caller) {
            buf_printf(&symbol, "%s.callee.%jx", caller->name.ptr, address);
            buf_printf(&name, "<static %jx under %s>", address, caller->name.ptr);
        } else {
            buf_printf(&symbol, "static.%jx", address);
            buf_printf(&name, "<static %jx>", address);
        }
        struct span category = unnamed_category(function);
        map_writer_entry(writer, &(struct map_entry){.symbol = buf_span(&symbol),
                                                     .name = buf_span(&name),
                                                     .category = caller ? NO_TEXT : category,
                                                     .has_address = true,
                                                     .address = function->address,
                                                     .size = function->size});
    }
    buf_free(&symbol);
    buf_free(&name);
}
