/* ocaml/frametable.c gives the layout of a table.  */
#include "unwind/frame_sizes.h"

enum { NAMED = 1, ALLOCATING = 2, FLAGS = 3, RETURNS_TO_C = 0xffff };
/* Far more than any program has, so that a damaged count costs little.  */
enum { MOST_SITES = 1 << 23 };

struct descriptor_head {
    uint64_t return_address;
    uint16_t frame, live;
} __attribute__((packed));

static bool is_frametable(const struct binary_symbol *symbol)
{
    struct span name = symbol->name;
    return !symbol->is_code && span_starts(name, "caml") && span_drop(&name, "frametable") &&
           (span_ends(name, "__") || span_ends(name, ".") || span_ends(name, "$"));
}

/* Moves *AT to the next one.  A frame is a whole number of words, which tells these
   tables from those of another layout.  */
static bool add_descriptor(struct frame_sizes *sizes, struct memory *memory, uint64_t *at,
                           uint64_t bias)
{
    struct descriptor_head head;
    if (!memory_read(memory, *at, &head, sizeof head))
        return false;
    *at += sizeof head + sizeof(uint16_t) * head.live;
    if (head.frame != RETURNS_TO_C) {
        uint8_t chains = 1;
        uint32_t size = head.frame & ~(uint32_t)FLAGS;
        if (!size || size % 8 || (head.frame & ALLOCATING && !memory_read(memory, *at, &chains, 1)))
            return false;
        if (head.frame & ALLOCATING)
            *at += 1U + chains;
        if (head.frame & NAMED)
            *at = ((*at + 3) & ~UINT64_C(3)) + sizeof(uint32_t) * chains;
        *ARRAY_PUSH(sizes->sites) = (struct frame_size){head.return_address - bias, size};
    }
    *at = (*at + 7) & ~UINT64_C(7);
    return true;
}

static int by_return_address(const void *left, const void *right)
{
    const struct frame_size *a = left, *b = right;
    return COMPARE(a->return_address, b->return_address);
}

void frame_sizes_read(struct frame_sizes *sizes, const struct binary_symbol *symbols, size_t count,
                      struct memory *memory, uint64_t bias)
{
    for (size_t i = 0; i < count; i++) {
        uint64_t at = symbols[i].address + bias, left;
        size_t before = sizes->sites.count;
        if (!is_frametable(&symbols[i]) || !memory_word(memory, at, &left) ||
            left > MOST_SITES - before)
            continue;
        for (at += sizeof left; left && add_descriptor(sizes, memory, &at, bias);)
            left--;
        if (left)
            sizes->sites.count = before;
    }
    ARRAY_SORT(sizes->sites, by_return_address);
}

uint32_t frame_sizes_find(const struct frame_sizes *sizes, uint64_t return_address)
{
    struct frame_size key = {return_address, 0};
    const struct frame_size *site =
        sizes->sites.count
            ? bsearch(&key, sizes->sites.items, sizes->sites.count, sizeof key, by_return_address)
            : NULL;
    return site ? site->size : 0;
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
