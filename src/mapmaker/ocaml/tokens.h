/* Splits OCaml source into as much of its tokens as shows how definitions nest.  */
#ifndef MLFILT_MAPMAKER_OCAML_TOKENS_H
#define MLFILT_MAPMAKER_OCAML_TOKENS_H

#include "languages/ocaml/frametable.h"

enum token_kind { TOKEN_END, TOKEN_WORD, TOKEN_OPERATOR, TOKEN_OPEN, TOKEN_CLOSE, TOKEN_OTHER };

struct source_token {
    enum token_kind kind;
    struct span text;
    struct position at;
};

/* Start with the text, and a line of 1.  */
struct source_lexer {
    struct span rest;
    const char *line_start;
    uint32_t line;
};

/* Comments and attributes are skipped.  A line directive ends the text, since positions after it
   are another file's.  */
struct source_token source_next_token(struct source_lexer *lexer);

#endif
