#include "unwind/prologue.h"

#include "base/bytes.h"
#include "base/limits.h"

enum { LONGEST_PROLOGUE = 64, PROBED_PAGE = 4 * KIB };

/* Whether any bytes read as "sub REGISTER,%rsp", "mov REGISTER,%rsp" or "and $N,%rsp".  */
static bool may_resize_frame(struct span code)
{
    enum { SUBTRACT = 0x29, MOVE = 0x89, TO_RSP = 0xc4, RBP_TO_RSP = 0xec };
    for (; code.len; code = span_from(code, 1)) {
        int operation = span_at(code, 1), operands = span_at(code, 2);
        if (span_starts(code, "\x48\x83\xe4") || span_starts(code, "\x48\x81\xe4") ||
            ((span_at(code, 0) & ~4) == 0x48 && (operands & 0xc7) == TO_RSP &&
             (operation == SUBTRACT || (operation == MOVE && operands != RBP_TO_RSP))))
            return true;
    }
    return false;
}

/* A large frame may be made a page at a time, in a loop that ends at an address in %r11.  */
bool prologue_room(struct span code, uint32_t *room)
{
    const char *start = span_search(code, "\x48\x89\xe5"); /* mov %rsp,%rbp */
    if (!start || may_resize_frame(code))
        return false;
    struct span rest = span_head(span_between(start, span_end(code)), LONGEST_PROLOGUE);
    uint32_t step = PROBED_PAGE;
    bool is_in_loop = false;
    for (*room = 0; step == PROBED_PAGE && rest.len >= 2 * sizeof(int32_t);
         rest = span_from(rest, 1)) {
        if (span_starts(rest, "\x4c\x8d\x9c\x24")) { /* lea -N(%rsp),%r11 */
            *room -= (uint32_t)int32_at(rest.ptr + 4);
            is_in_loop = true;
        } else if (span_starts(rest, "\x49\x81\xeb")) { /* sub $N,%r11, from clang */
            *room += (uint32_t)int32_at(rest.ptr + 3);
            is_in_loop = true;
        } else if (span_starts(rest, "\x48\x83\xec") || span_starts(rest, "\x48\x81\xec")) {
            /* sub $N,%rsp */
            step =
                span_at(rest, 1) == 0x83 ? (uint8_t)rest.ptr[3] : (uint32_t)int32_at(rest.ptr + 3);
            *room += is_in_loop ? 0 : step;
            is_in_loop = false;
        } else if (span_starts(rest, "\x48\x83\xc4\x80")) { /* add $-128,%rsp, which is shorter */
            *room += step = 128;
        }
    }
    return true;
}
