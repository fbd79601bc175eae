/* The layout is that of MLton 20241230; 20210117 lacks the word "block".

       fun fib_0 (x_551: Word32): {returns = ...} = L_841 ()
         block L_538 () Jump =
           Leave fib a.sml: 13
           return (x_551)

   A line's indentation says what it starts; anything deeper goes on from the line before.  */
#include "mapmaker/mlton/dump.h"

#include "base/diag.h"
#include "base/limits.h"
#include "languages/mlton/labels.h"
#include "mapmaker/mlton/flow.h"
#include "mapmaker/mlton/token.h"
#include "mapmaker/mlton/transfer.h"

enum { BLOCK_INDENT = 2, STATEMENT_INDENT = 4, LINES_PER_MEMORY_CHECK = 256 };

enum state { BEFORE_DUMP, OUTSIDE_CODE, BETWEEN_FUNCTIONS, IN_HEADING, IN_FUNCTION };

struct parser {
    struct dump *dump;
    struct flow flow;
    enum state state;
    size_t line;
    struct buf pending; /* the heading or statement that may yet go on */
};

#define FAIL(parser, ...) diag_fail((parser)->dump->path, (parser)->line, __VA_ARGS__)
#define DAMAGED "; the dump is cut short or damaged, so compile again"

static bool check_length(const struct parser *parser, struct span name)
{
    return name.len <= LIMIT_SYMBOL ||
           FAIL(parser, "a name is longer than the symbol limit of %d KiB", LIMIT_SYMBOL / KIB);
}

static bool check_memory(const struct parser *parser)
{
    /* Each with its share of the hash table and of the arrays beside it.  */
    enum { LABEL_BYTES = 72, SOURCE_BYTES = 96, FRAME_BYTES = 24, FUNCTION_BYTES = 24 };
    const struct dump *dump = parser->dump;
    size_t bytes = dump->labels.texts.bytes + dump->blocks.count * LABEL_BYTES +
                   dump->sources.texts.texts.bytes + dump->sources.names.bytes +
                   dump->sources.all.count * SOURCE_BYTES + dump->function_labels.bytes +
                   dump->functions.count * FUNCTION_BYTES +
                   (dump->frames.count + parser->flow.steps.count) * FRAME_BYTES +
                   dump->statements.count * sizeof(struct dump_statement) +
                   parser->flow.successors.count * sizeof(uint32_t);
    return bytes <= LIMIT_DUMP ||
           FAIL(parser, "it needs more memory than the dump limit of %d MiB", LIMIT_DUMP / MIB);
}

static bool add_label(struct parser *parser, struct span label, uint32_t *id)
{
    struct dump *dump = parser->dump;
    if (!check_length(parser, label))
        return false;
    *id = intern_add(&dump->labels, 0, label);
    if (*id == dump->blocks.count)
        *ARRAY_PUSH(dump->blocks) = (struct block){.function = NO_ID, .frame = NO_ID};
    return true;
}

static bool add_pending(struct parser *parser, struct span text)
{
    if (parser->pending.len + text.len > LIMIT_LINE)
        return FAIL(parser, "a statement is longer than the line limit of %d MiB",
                    LIMIT_LINE / MIB);
    if (parser->pending.len)
        buf_add_char(&parser->pending, ' ');
    buf_add(&parser->pending, text);
    return true;
}

static bool end_block(struct parser *parser)
{
    struct flow *flow = &parser->flow;
    if (!flow->blocks.count)
        return true;
    struct span last = buf_span(&parser->pending);
    if (span_starts(last, "Spork {") || span_starts(last, "Spoin {"))
        return FAIL(parser, "this dump is from MPL, whose parallel calls are not understood; make "
                            "the map without it");
    struct transfer transfer;
    if (!transfer_parse(last, &transfer))
        return FAIL(parser, "block %.*s does not end in a jump, call or return" DAMAGED,
                    SPAN_ARG(intern_text(&parser->dump->labels, ARRAY_LAST(flow->blocks).label)));
    if (transfer.kind != TRANSFER_GOTO) {
        flow_add_step(flow, STEP_CODE);
        flow_add_token(flow, TOKEN_TRANSFER);
    }

    bool is_continuation;
    for (struct span target; (target = transfer_take_target(&transfer, &is_continuation)).len;) {
        uint32_t label;
        if (!add_label(parser, target, &label))
            return false;
        flow_add_successor(flow, label);
        parser->dump->blocks.items[label].is_continuation |= is_continuation;
        parser->dump->blocks.items[label].follows_call |= transfer.kind == TRANSFER_CALL;
    }
    parser->pending.len = 0;
    return true;
}

static bool start_block(struct parser *parser, struct span text)
{
    span_take(&text, "block ");
    struct span name = span_take_word(&text);
    if (!mlton_label_stem(name).len)
        return FAIL(parser, "expected a block's label" DAMAGED);
    uint32_t label;
    if (!end_block(parser) || !add_label(parser, name, &label))
        return false;
    struct block *block = &parser->dump->blocks.items[label];
    if (block->function != NO_ID)
        return FAIL(parser, "a second block is called %.*s" DAMAGED, SPAN_ARG(name));
    block->function = (uint32_t)parser->dump->functions.count - 1;
    flow_add_block(&parser->flow, label);
    return true;
}

static void end_statement(struct parser *parser)
{
    flow_add_step(&parser->flow, STEP_CODE);
    if (!parser->dump->keeps_statements)
        return;
    struct span fields;
    for (uint32_t token = token_of(buf_span(&parser->pending), &fields); token != TOKEN_NONE;
         token = token_take_field(&fields))
        flow_add_token(&parser->flow, token);
}

static bool start_statement(struct parser *parser, struct span text)
{
    struct flow *flow = &parser->flow;
    if (!flow->blocks.count)
        return FAIL(parser, "a statement is outside any block" DAMAGED);
    /* Only now is it clear that the one before was not the block's last.  */
    if (parser->pending.len)
        end_statement(parser);
    parser->pending.len = 0;

    if (span_starts(text, "Leave ")) {
        flow_add_step(flow, STEP_LEAVE);
    } else if (span_take(&text, "Enter ")) {
        if (!check_length(parser, text))
            return false;
        uint32_t source = sources_add(&parser->dump->sources, text);
        if (source == NO_ID)
            return FAIL(parser, "expected 'Enter NAME FILE: LINE'" DAMAGED);
        flow_add_step(flow, source);
    } else {
        buf_add(&parser->pending, text);
    }
    return true;
}

static bool check_defined(const struct parser *parser, uint32_t label)
{
    const struct dump *dump = parser->dump;
    return dump->blocks.items[label].function == dump->functions.count - 1 ||
           FAIL(parser, "function %.*s ends without its block %.*s" DAMAGED,
                SPAN_ARG(ARRAY_LAST(dump->functions).label),
                SPAN_ARG(intern_text(&dump->labels, label)));
}

static bool end_function(struct parser *parser)
{
    if (!end_block(parser) || !check_defined(parser, parser->flow.start))
        return false;
    ARRAY_EACH (label, parser->flow.successors)
        if (!check_defined(parser, *label))
            return false;
    parser->state = BETWEEN_FUNCTIONS;
    return flow_walk(&parser->flow, parser->dump) ||
           FAIL(parser, "function %.*s goes deeper than the inlining limit of %d",
                SPAN_ARG(ARRAY_LAST(parser->dump->functions).label), LIMIT_INLINING);
}

/* A heading ends with "= START ()", wherever its lines are broken.  */
static bool continue_heading(struct parser *parser, struct span text)
{
    if (!add_pending(parser, text))
        return false;
    struct span heading = buf_span(&parser->pending);
    if (!span_drop(&heading, " ()"))
        return true;
    struct span start = span_drop_word(&heading);
    if (!span_ends(heading, "} = "))
        return true;
    parser->state = IN_FUNCTION;
    parser->pending.len = 0;
    return add_label(parser, start, &parser->flow.start);
}

/* TEXT follows "fun ".  */
static bool start_function(struct parser *parser, struct span text)
{
    struct dump *dump = parser->dump;
    struct span label = span_take_word(&text);
    if (!check_length(parser, label))
        return false;
    ARRAY_PUSH(dump->functions)->label = arena_copy(&dump->function_labels, label);
    parser->state = IN_HEADING;
    return continue_heading(parser, text);
}

static bool is_code_section(struct span text)
{
    return span_is(text, "Main:") || span_is(text, "Functions:");
}

static bool read_margin(struct parser *parser, struct span text)
{
    if (parser->state == IN_FUNCTION && !end_function(parser))
        return false;
    if (span_take(&text, "fun "))
        return start_function(parser, text);
    if (!is_code_section(text))
        parser->state = OUTSIDE_CODE;
    return true;
}

static bool read_text(struct parser *parser, size_t indent, struct span text)
{
    switch (parser->state) {
    case BEFORE_DUMP:
        parser->state = OUTSIDE_CODE;
        return span_starts(span_without_bom(text), "(* MLton ") ||
               FAIL(parser, "this is not a dump of MLton's, which starts with '(* MLton'");
    case OUTSIDE_CODE:
        if (!indent && is_code_section(text))
            parser->state = BETWEEN_FUNCTIONS;
        return true;
    case BETWEEN_FUNCTIONS:
        return indent ? FAIL(parser, "expected a function" DAMAGED) : read_margin(parser, text);
    case IN_HEADING:
        return continue_heading(parser, text);
    case IN_FUNCTION:
        break;
    }
    if (indent == STATEMENT_INDENT)
        return start_statement(parser, text);
    if (indent == BLOCK_INDENT)
        return start_block(parser, text);
    if (indent == 0)
        return read_margin(parser, text);
    return !parser->pending.len || add_pending(parser, text);
}

static bool read_line(void *context, struct span line, size_t number)
{
    struct parser *parser = context;
    parser->line = number;
    if (number % LINES_PER_MEMORY_CHECK == 0 && !check_memory(parser))
        return false;
    line = span_without_newline(line);
    size_t indent = span_take_while(&line, is_space).len;
    span_drop_while(&line, is_blank);
    return !line.len || read_text(parser, indent, line);
}

static bool end_dump(struct parser *parser)
{
    if (parser->state == IN_HEADING)
        return FAIL(parser, "a function's heading does not end" DAMAGED);
    if (parser->state == IN_FUNCTION && !end_function(parser))
        return false;
    if (!parser->dump->functions.count)
        return FAIL(parser, "it holds no function" DAMAGED);
    return parser->dump->sources.all.count ||
           diag_fail(parser->dump->path, 0,
                     "it has no source positions; compile with '-profile drop' as well, and "
                     "use the .pre.rssa file, not the .post.rssa");
}

bool dump_read(struct dump *dump, struct reader *input)
{
    dump->path = input->name;
    struct parser parser = {.dump = dump};
    bool read = reader_each_line(input, read_line, &parser) && end_dump(&parser);
    flow_free(&parser.flow);
    buf_free(&parser.pending);
    return read;
}

void dump_free(struct dump *dump)
{
    sources_free(&dump->sources);
    intern_free(&dump->labels);
    ARRAY_FREE(dump->blocks);
    ARRAY_FREE(dump->statements);
    ARRAY_FREE(dump->frames);
    ARRAY_FREE(dump->functions);
    arena_free(&dump->function_labels);
}
