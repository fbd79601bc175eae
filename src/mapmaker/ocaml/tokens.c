#include "mapmaker/ocaml/tokens.h"

static bool is_ident_byte(int c)
{
    return is_word(c) || c == '\'' || c >= 0x80;
}

static bool is_operator_byte(int c)
{
    return !is_word(c) && c > ' ' && is_one_of(c, "!$%&*+-./:<=>?@^|~#");
}

static bool is_number_byte(int c)
{
    return is_word(c) || c == '.';
}

static bool is_string_id_byte(int c)
{
    return is_lower(c) || c == '_';
}

static bool is_extension_byte(int c)
{
    return is_word(c) || c == '.' || c == '%';
}

static void skip(struct source_lexer *lexer, size_t count)
{
    for (size_t i = 0; i < count && i < lexer->rest.len; i++)
        if (lexer->rest.ptr[i] == '\n') {
            lexer->line++;
            lexer->line_start = lexer->rest.ptr + i + 1;
        }
    lexer->rest = span_from(lexer->rest, count);
}

/* "{id|...|id}", with perhaps "%extension " before the id.  */
static size_t quoted_length(struct span text)
{
    struct span rest = span_from(text, 1);
    if (span_starts(rest, "%")) {
        span_take_while(&rest, is_extension_byte);
        span_take_while(&rest, is_blank);
    }
    struct span id = span_take_while(&rest, is_string_id_byte);
    if (!span_take(&rest, "|"))
        return 0;
    while (rest.len) {
        span_take_field(&rest, '|');
        if (span_at(rest, id.len) == '}' && span_equal(span_head(rest, id.len), id))
            return (size_t)(rest.ptr - text.ptr) + id.len + 1;
    }
    return text.len;
}

/* Of the string or character that TEXT starts with, or 0.  */
static size_t literal_length(struct span text)
{
    size_t length = 1;
    switch (span_at(text, 0)) {
    case '"':
        while (length < text.len && text.ptr[length] != '"')
            length += text.ptr[length] == '\\' ? 2 : 1;
        return length + 1;
    case '\'':
        if (span_at(text, 1) != '\\')
            return span_at(text, 2) == '\'' ? 3 : 0;
        for (length = 3; length < sizeof "'\\o377" && span_at(text, length) != '\'';)
            length++;
        return span_at(text, length) == '\'' ? length + 1 : 0;
    case '{':
        return quoted_length(text);
    default:
        return 0;
    }
}

static void skip_comment(struct source_lexer *lexer)
{
    size_t depth = 0;
    do {
        size_t length = 2;
        if (span_starts(lexer->rest, "(*"))
            depth++;
        else if (span_starts(lexer->rest, "*)"))
            depth--;
        else if (!span_take_while(&lexer->rest, is_word).len)
            length = literal_length(lexer->rest);
        else
            continue;
        skip(lexer, length ? length : 1);
    } while (depth && lexer->rest.len);
}

static void skip_space(struct source_lexer *lexer)
{
    for (;;) {
        span_take_while(&lexer->rest, is_space);
        int c = span_at(lexer->rest, 0);
        if (c == '(' && span_at(lexer->rest, 1) == '*')
            skip_comment(lexer);
        else if (c >= 0 && c < ' ')
            skip(lexer, 1);
        else
            return;
    }
}

static bool at_directive(const struct source_lexer *lexer)
{
    return lexer->rest.ptr == lexer->line_start && span_starts(lexer->rest, "#");
}

static enum token_kind take_token(struct source_lexer *lexer)
{
    struct span *rest = &lexer->rest;
    int c = span_at(*rest, 0);
    if (c < 0 || at_directive(lexer))
        return TOKEN_END;
    if (is_digit(c) && span_take_while(rest, is_number_byte).len)
        return TOKEN_OTHER;
    if (c != '\'' && span_take_while(rest, is_ident_byte).len)
        return TOKEN_WORD;
    size_t length = literal_length(*rest);
    if (length) {
        skip(lexer, length);
        return TOKEN_OTHER;
    }
    /* The bars of an array, and the angles of a variant type or an object's copy.  */
    if (span_take(rest, "|]") || span_take(rest, ">}") || span_take(rest, ">]"))
        return TOKEN_CLOSE;
    if (span_take(rest, "[|"))
        return TOKEN_OPEN;
    if (span_take_while(rest, is_operator_byte).len)
        return TOKEN_OPERATOR;
    if (!span_take(rest, ";;"))
        skip(lexer, 1);
    if (c == '(' || c == '[' || c == '{')
        return TOKEN_OPEN;
    return c == ')' || c == ']' || c == '}' ? TOKEN_CLOSE : TOKEN_OTHER;
}

struct source_token source_next_token(struct source_lexer *lexer)
{
    for (size_t depth = 0;;) {
        skip_space(lexer);
        const char *start = lexer->rest.ptr;
        struct source_token token = {.at = {lexer->line, (uint32_t)(start - lexer->line_start)}};
        bool opens_attribute = span_starts(lexer->rest, "[@");
        token.kind = take_token(lexer);
        token.text = span_between(start, lexer->rest.ptr);
        if (token.kind == TOKEN_END || (!depth && !opens_attribute))
            return token;
        depth += token.kind == TOKEN_OPEN;
        depth -= token.kind == TOKEN_CLOSE;
    }
}
