#include "unwind/frame_sizes.h"

#include "languages/ocaml/ocaml.h"

static int by_return_address(const void *left, const void *right)
{
    const struct frame_size *a = left, *b = right;
    return COMPARE(a->return_address, b->return_address);
}

void frame_sizes_read(frame_sizes *sizes, struct binary *binary)
{
    ARRAY_EACH (symbol, binary->symbols) {
        struct span unit = symbol->name;
        if (symbol->is_code || !drop_unit_word(&unit, "frametable"))
            continue;
        /* This sets the table's pointers, if the linker left that to the loader.  */
        binary_pointer_at(binary, symbol->address + sizeof(uint64_t));
        frametable_read_sizes(binary_bytes_at(binary, symbol->address), LAYOUT_4_11, sizes);
    }
    ARRAY_SORT(*sizes, by_return_address);
}

uint32_t frame_sizes_find(const frame_sizes *sizes, uint64_t return_address)
{
    const struct frame_size *site = ARRAY_FIND_START(*sizes, return_address, return_address);
    return site && site->return_address == return_address ? site->size : 0;
}

/*  0: mov N(%r14),%rsp    4: pop N(%r14)    8: ret
                                         or  8: pop %r11    10: jmp *%r11  */
enum raise_step raise_step_at(struct memory *memory, uint64_t pc)
{
    enum { BEFORE = 10, AFTER = 9 };
    static const struct {
        size_t offset;
        enum raise_step step;
    } steps[] = {{4, HANDLER_IN_SECOND_WORD}, {8, HANDLER_IN_FIRST_WORD}, {10, HANDLER_IN_R11}};
    char code[BEFORE + AFTER];
    if (!memory_peek(memory, pc - BEFORE, code, sizeof code))
        return NOT_RAISING;
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        struct span raise = span_from((struct span){code, sizeof code}, BEFORE - steps[i].offset);
        struct span jump = span_from(raise, 8);
        if (span_starts(raise, "\x49\x8b\x66") &&
            span_starts(span_from(raise, 4), "\x41\x8f\x46") && raise.ptr[3] == raise.ptr[7] &&
            (span_starts(jump, "\x41\x5b\x41\xff\xe3") ||
             (span_starts(jump, "\xc3") && steps[i].step != HANDLER_IN_R11)))
            return steps[i].step;
    }
    return NOT_RAISING;
}
