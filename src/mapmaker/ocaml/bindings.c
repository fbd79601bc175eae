#include "mapmaker/ocaml/bindings.h"

#include "mapmaker/ocaml/scope.h"

void enter_part(struct outliner *reader, struct span part)
{
    struct intern *paths = &reader->outline->paths;
    uint32_t *path = &top(reader)->path;
    if (!span_is(part, LAMBDA_PART) || *path == NO_ID ||
        !span_equal(intern_text(paths, *path), part))
        *path = intern_add(paths, *path, part);
}

static void add_function(struct outliner *reader, struct position from, struct position to)
{
    *ARRAY_PUSH(reader->outline->functions) =
        (struct outline_function){from, to, top(reader)->path};
}

/* Up to the END that is in no brackets.  A default value's lambdas go unseen.  */
static void skip_to(struct outliner *reader, const char *end)
{
    for (size_t depth = 0; reader->token.kind != TOKEN_END; advance(reader)) {
        if (!depth && (is_token(&reader->token, end) || is_token(&reader->token, "in") ||
                       reader->token.kind == TOKEN_CLOSE))
            return;
        depth += reader->token.kind == TOKEN_OPEN;
        depth -= reader->token.kind == TOKEN_CLOSE;
    }
}

/* "fun x -> fun y -> function" is one function, and so is "let f x = function".  */
static void read_parameters(struct outliner *reader, struct position from, bool is_function)
{
    struct position to = reader->previous.at;
    for (;; is_function = true) {
        struct outliner ahead = *reader;
        size_t brackets = 0;
        for (; opens_group(&ahead.token) && brackets < DEEPEST; brackets++)
            advance(&ahead);
        bool has_cases = is_token(&ahead.token, "function");
        if (!has_cases && !is_token(&ahead.token, "fun"))
            break;
        *reader = ahead;
        while (brackets--)
            push(reader, IN_BRACKETS);
        to = reader->token.at;
        advance(reader);
        if (has_cases) {
            push(reader, IN_CASES);
            add_function(reader, from, to);
            return;
        }
        skip_to(reader, "->");
        to = reader->token.at;
        take(reader, "->");
    }
    if (is_function)
        add_function(reader, from, to);
}

void read_lambda(struct outliner *reader)
{
    push(reader, IN_FUN);
    enter_part(reader, SPAN(LAMBDA_PART));
    read_parameters(reader, reader->opened, false);
}

static bool starts_function(struct outliner ahead)
{
    for (size_t i = 0; opens_group(&ahead.token) && i < DEEPEST; i++)
        advance(&ahead);
    return is_token(&ahead.token, "fun") || is_token(&ahead.token, "function");
}

/* A word or a bracketed operator; nothing for any other pattern.  */
static struct span take_value_name(struct outliner *reader)
{
    struct outliner ahead = *reader;
    struct span name = ahead.token.text;
    bool is_bracketed = take(&ahead, "(");
    if (is_bracketed) {
        name = ahead.token.text;
        bool is_binder = take(&ahead, "let") || take(&ahead, "and");
        name = span_between(name.ptr, span_end(ahead.token.text));
        if (ahead.token.kind != TOKEN_OPERATOR && (is_binder || ahead.token.kind != TOKEN_WORD))
            return NO_TEXT;
    } else if (ahead.token.kind != TOKEN_WORD || is_upper(name.ptr[0]) || span_is(name, "_")) {
        return NO_TEXT;
    }
    advance(&ahead);
    if ((is_bracketed && !take(&ahead, ")")) || is_token(&ahead.token, ",") ||
        is_token(&ahead.token, "::") || is_token(&ahead.token, "as"))
        return NO_TEXT;
    *reader = ahead;
    return name;
}

/* A local value adds to the path only if it is a function.  */
void read_value(struct outliner *reader)
{
    top(reader)->binds_values = true;
    struct position from = reader->token.at;
    struct span name = take_value_name(reader);
    if (!name.len)
        return;
    bool has_parameters = !is_one_of(span_at(reader->token.text, 0), "=:");
    skip_to(reader, "=");
    take(reader, "=");
    if (has_parameters || starts_function(*reader) || top(reader)->construct == IN_ITEM)
        enter_part(reader, name);
    read_parameters(reader, from, has_parameters);
}

void read_module(struct outliner *reader)
{
    top(reader)->binds_modules = true;
    take(reader, "rec");
    if (reader->token.kind == TOKEN_WORD && is_upper(reader->token.text.ptr[0]))
        enter_part(reader, reader->token.text);
    else if (is_token(&reader->token, "_"))
        enter_part(reader, NO_TEXT);
}
