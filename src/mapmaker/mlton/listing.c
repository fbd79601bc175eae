/* The layout is that of MLton 20241230, with C's comment marks in place of ML's.

       L_332:
       (* Live: (TW32(0): Word32) *)
       (* begin: TW32(1): Word32 = Word32_sub (TW32(0): Word32, 0x1:w32) *)
               decl %ecx
       (* Goto loop_10 *)
               jmp loop_10
       .p2align 0x4  */
#include "mapmaker/mlton/listing.h"

#include "base/diag.h"
#include "base/limits.h"
#include "languages/mlton/labels.h"
#include "mapmaker/mlton/token.h"

struct lexer {
    struct assembly_listing *listing;
    bool is_in_data;
    bool is_at_point; /* nothing has come since the last point */
};

static void add_point(struct lexer *lexer)
{
    struct assembly_listing *listing = lexer->listing;
    if (lexer->is_at_point)
        return;
    lexer->is_at_point = true;
    buf_add_string(&listing->text, POINT_PREFIX);
    buf_add_number(&listing->text, listing->point_count++, 10);
    buf_add_string(&listing->text, ":\n");
}

static void add_mark(struct lexer *lexer, enum listing_kind kind, uint32_t value)
{
    add_point(lexer);
    *ARRAY_PUSH(lexer->listing->marks) =
        (struct listing_mark){kind, value, lexer->listing->point_count - 1};
}

static void add_name(struct lexer *lexer, enum listing_kind kind, struct span name)
{
    if (mlton_label_stem(name).len)
        add_mark(lexer, kind, intern_add(&lexer->listing->names, 0, name));
}

static void read_comment(struct lexer *lexer, struct span text)
{
    static const char *const transfers[] = {"Call", "CCall", "Goto", "Raise", "Return", "switch"};
    struct assembly_listing *listing = lexer->listing;
    struct span word = span_take_word(&text), fields;
    if (span_is(word, "begin:")) {
        add_mark(lexer, LISTING_STATEMENT, token_of(span_trim(text), &fields));
    } else if (span_is_any(word, transfers, COUNT_OF(transfers))) {
        add_mark(lexer, LISTING_STATEMENT, TOKEN_NONE);
    } else if (span_is(word, "Live:")) {
        listing->has_comments = true;
        if (listing->marks.count && ARRAY_LAST(listing->marks).kind == LISTING_LABEL)
            ARRAY_LAST(listing->marks).kind = LISTING_BLOCK;
    }
}

static void read_code(struct lexer *lexer, struct span text)
{
    struct span operands = text, word = span_take_word(&operands);
    bool is_padding = span_is(word, ".p2align"), is_label = span_drop(&word, ":");
    if (span_is(word, ".data") || span_is(word, ".text"))
        lexer->is_in_data = span_is(word, ".data");
    else if (lexer->is_in_data)
        is_padding = false;
    else if (is_padding)
        add_mark(lexer, LISTING_PADDING, 0);
    else if (is_label)
        add_name(lexer, LISTING_LABEL, word);
    else if (span_starts(word, "j"))
        add_name(lexer, LISTING_JUMP, span_trim(operands));

    buf_add(&lexer->listing->text, text);
    buf_add_char(&lexer->listing->text, '\n');
    lexer->is_at_point &= is_label;
    if (is_padding)
        add_point(lexer);
}

static bool read_line(void *context, struct span line, size_t number)
{
    struct lexer *lexer = context;
    const struct assembly_listing *listing = lexer->listing;
    line = span_trim(span_without_newline(line));
    if (!span_take(&line, "/*"))
        read_code(lexer, line);
    else if (!lexer->is_in_data)
        read_comment(lexer, line);
    return listing->text.len + listing->marks.count * sizeof(struct listing_mark) <= LIMIT_DUMP ||
           diag_fail(listing->path, number, "it needs more memory than the dump limit of %d MiB",
                     LIMIT_DUMP / MIB);
}

bool listing_read(struct assembly_listing *listing, struct reader *input)
{
    listing->path = input->name;
    return reader_each_line(input, read_line, &(struct lexer){.listing = listing});
}

void listing_free(struct assembly_listing *listing)
{
    ARRAY_FREE(listing->marks);
    intern_free(&listing->names);
    buf_free(&listing->text);
}
