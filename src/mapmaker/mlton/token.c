/*  In a dump                                       In the assembly

    x_3: Word64 = Word64_add (x_1, x_2)             TW64(3): Word64 = Word64_add (TW64(1): ...)
    x_4: Word32 = OW32 (x_1, 8): Word32             TW32(0): Word32 = OW32 (TP(1): ..., 8): Word32
    XW8 (x_1, x_2, 1, 0) := x_3                     XW8 (TP(1): ..., 1, 0): Word8 = TW8(0): Word8
    AtomicState := x_5                              OVW32 (<GCState>, 68): Word32 = TW32(0): Word32
    x_6: ... = NormalObject {init = ({offset = 0,   TQ(0): CPointer = CPointer_add (<Frontier>, ...)
                                                    and stores of the header and the fields  */
#include "mapmaker/mlton/token.h"

#include "base/hash.h"

enum operation { PRIMITIVE, LOAD, STORE };

static uint32_t hashed(enum operation operation, struct span text)
{
    uint32_t hash = (uint32_t)hash_text(operation, text);
    return hash < FIRST_HASHED_TOKEN ? hash + FIRST_HASHED_TOKEN : hash;
}

/* OPERAND's offset, if it is in the heap: the last number of "OW32 (...)" or "XP (...)".  */
static struct span heap_offset(struct span operand)
{
    while (span_take(&operand, "Cast ("))
        ;
    struct span name = span_take_while(&operand, is_word);
    if (!is_one_of(span_at(name, 0), "OX") || span_find(name, '_') || !span_take(&operand, " (") ||
        span_starts(operand, "<GCState>"))
        return NO_TEXT;
    size_t length = 0;
    for (size_t depth = 1; length < operand.len; length++) {
        depth += operand.ptr[length] == '(';
        if (operand.ptr[length] == ')' && --depth == 0)
            break;
    }
    operand.len = length;
    return span_drop_word(&operand);
}

/* The back end moves the frontier and finds handlers with the primitives that programs use.  */
static uint32_t token_of_primitive(struct span target, struct span name, struct span arguments)
{
    bool adds = span_is(name, "CPointer_add");
    if (!adds && !span_is(name, "CPointer_diff"))
        return hashed(PRIMITIVE, name);
    if (span_starts(target, "<") || span_search(target, "<GCState>"))
        return TOKEN_NONE;
    if (adds && span_starts(arguments, "<Frontier>"))
        return TOKEN_OBJECT;
    bool is_of_stack = span_starts(arguments, "<StackTop>") || span_search(arguments, "<GCState>");
    return adds && is_of_stack ? TOKEN_NONE : hashed(PRIMITIVE, name);
}

uint32_t token_of(struct span text, struct span *fields)
{
    *fields = NO_TEXT;
    const char *sign = span_search(text, "= ");
    struct span target = span_between(text.ptr, sign ? sign : text.ptr);
    struct span value = sign ? span_from(text, target.len + strlen("= ")) : text;

    struct span rest = value, name = span_take_while(&rest, is_word);
    if (span_starts(rest, " {")) {
        *fields = rest;
        bool is_object = span_is(name, "NormalObject") || span_is(name, "SequenceObject");
        return is_object ? TOKEN_OBJECT : TOKEN_UNKNOWN;
    }
    if (span_find(name, '_') && span_take(&rest, " ("))
        return token_of_primitive(target, name, rest);

    struct span offset = heap_offset(target);
    /* A header lies before its object.  */
    if (offset.len)
        return span_starts(offset, "~") ? TOKEN_NONE : hashed(STORE, offset);
    offset = heap_offset(value);
    return offset.len ? hashed(LOAD, offset) : TOKEN_NONE;
}

uint32_t token_take_field(struct span *fields)
{
    static const char lead[] = "{offset = ";
    const char *found = span_search(*fields, lead);
    if (!found)
        return TOKEN_NONE;
    *fields = span_between(found + strlen(lead), span_end(*fields));
    return hashed(STORE, span_take_while(fields, is_digit));
}
