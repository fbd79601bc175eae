/* The state of outline_read, and the part of it that reads the head of a definition.  */
#ifndef MLFILT_MAPMAKER_OCAML_BINDINGS_H
#define MLFILT_MAPMAKER_OCAML_BINDINGS_H

#include "mapmaker/ocaml/outline.h"
#include "mapmaker/ocaml/tokens.h"

/* Anything deeper is generated, and closing it could take long.  */
enum { DEEPEST = 1000 };

/* What is still open.  */
enum construct {
    IN_STRUCTURE, /* the file, or "struct" */
    IN_BRACKETS,  /* also "begin" and "do" */
    IN_OPAQUE,    /* "sig" or "object" */
    IN_ITEM,      /* a member of a structure, up to the next */
    IN_LET,       /* up to its "in" */
    IN_SUBJECT,   /* "match" or "try", up to its "with" */
    IN_CASES,
    IN_THEN,
    IN_FUN,
};

struct open_construct {
    enum construct construct;
    uint32_t path;
    bool binds_values, binds_modules; /* so an "and" starts another */
};

struct outliner {
    struct outline *outline;
    struct source_lexer lexer;
    struct source_token token, previous;
    struct position opened; /* of the brackets just before the token, or else its own */
    ARRAY(struct open_construct) open;
};

static inline bool is_token(const struct source_token *token, const char *text)
{
    return span_at(token->text, 0) == text[0] && span_is(token->text, text);
}

static inline bool opens_group(const struct source_token *token)
{
    return is_token(token, "(") || is_token(token, "begin");
}

static inline void advance(struct outliner *reader)
{
    reader->previous = reader->token;
    reader->token = source_next_token(&reader->lexer);
    if (!opens_group(&reader->previous))
        reader->opened = reader->token.at;
}

static inline bool take(struct outliner *reader, const char *text)
{
    bool matches = is_token(&reader->token, text);
    if (matches)
        advance(reader);
    return matches;
}

static inline struct open_construct *top(const struct outliner *reader)
{
    return &ARRAY_LAST(reader->open);
}

static inline void push(struct outliner *reader, enum construct construct)
{
    uint32_t path = top(reader)->path;
    *ARRAY_PUSH(reader->open) = (struct open_construct){.construct = construct, .path = path};
}

/* Add PART to the path of what is innermost.  */
void enter_part(struct outliner *reader, struct span part);
/* At the keyword.  */
void read_lambda(struct outliner *reader);
/* At the name.  */
void read_value(struct outliner *reader);
void read_module(struct outliner *reader);

#endif
