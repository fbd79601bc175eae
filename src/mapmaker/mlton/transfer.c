#include "mapmaker/mlton/transfer.h"

#include "languages/mlton/labels.h"

static bool is_separator(int c)
{
    return c == ' ' || c == ',' || c == '(' || c == ')' || c == '{' || c == '}';
}

static bool is_token_byte(int c)
{
    return !is_separator(c);
}

static struct span take_token(struct span *text)
{
    span_take_while(text, is_separator);
    return span_take_while(text, is_token_byte);
}

static bool found(struct transfer *out, enum transfer_kind kind, const char *from, const char *to)
{
    if (from)
        *out = (struct transfer){kind, span_between(from, to)};
    return from != NULL;
}

/* "L_5 (x_1)", "f_0 (x_1) Tail" or "f_0 (x_1) NonTail {cont = L_5, handler = Handle L_6}".  */
static bool parse_jump(struct span label, struct span rest, struct transfer *out)
{
    const char *end = span_end(rest);
    if (!mlton_label_stem(label).len || !span_starts(span_trim(rest), "("))
        return false;
    if (span_ends(rest, ")"))
        return found(out, TRANSFER_GOTO, label.ptr, span_end(label));
    if (span_ends(rest, "}"))
        return found(out, TRANSFER_CALL, span_find_last(rest, '{'), end);
    return (span_ends(rest, " Tail") || span_ends(rest, " Dead")) &&
           found(out, TRANSFER_EXIT, end, end);
}

bool transfer_parse(struct span text, struct transfer *out)
{
    const char *end = span_end(text);
    struct span word = take_token(&text);
    if (span_is(word, "switch"))
        return span_ends(text, "}") &&
               found(out, TRANSFER_SWITCH, span_search(text, " default ="), end);
    if (span_is(word, "CCall"))
        return span_ends(text, "}") && found(out, TRANSFER_CALL, span_drop_word(&text).ptr, end);
    if (span_is(word, "return") || span_is(word, "raise"))
        return span_ends(text, ")") && found(out, TRANSFER_EXIT, end, end);
    return parse_jump(word, text, out);
}

struct span transfer_take_target(struct transfer *transfer, bool *is_continuation)
{
    *is_continuation = false;
    while (transfer->targets.len) {
        struct span token = take_token(&transfer->targets);
        if (mlton_label_stem(token).len)
            return token;
        *is_continuation |= span_is(token, "cont") || span_is(token, "Handle");
    }
    return NO_TEXT;
}
