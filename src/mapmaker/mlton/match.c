/* Ties a program's code to a dump.  Every compile numbers its labels from 0, so another's dump
   fits by name and means nothing; most of the work is to notice that.  */
#include "mapmaker/mlton/steps.h"

#include "base/diag.h"
#include "base/limits.h"
#include "languages/mlton/labels.h"

#include <libiberty.h>

struct match {
    struct code *code;
    struct binary *binary;
    const struct dump *dump;
    uint32_t *partners; /* for each function of the code, the dump's */
    struct buf text;
};

#define MISMATCH(match, evidence, ...)                                                             \
    diag_fail((match)->dump->path, 0,                                                              \
              "this dump is not from the compile that made %s (" evidence "); remove it, or "      \
              "compile again with mlton-map",                                                      \
              (match)->binary->path, __VA_ARGS__)

static bool is_identifier(struct span label)
{
    return span_all(label, is_word);
}

/* Valid until the next call.  */
static struct span spelled_stem(struct match *match, struct span label)
{
    match->text.len = 0;
    mlton_spell(mlton_label_stem(label), &match->text);
    return buf_span(&match->text);
}

static bool pair_by_blocks(struct match *match)
{
    const struct dump *dump = match->dump;
    ARRAY_EACH (label, match->code->labels) {
        label->block = intern_find(&dump->labels, 0, label->name);
        if (label->block == NO_ID)
            continue;
        uint32_t *partner = &match->partners[label->function];
        uint32_t function = dump->blocks.items[label->block].function;
        if (*partner != NO_ID && *partner != function)
            return MISMATCH(match, "%.*s would hold blocks of both %.*s and %.*s",
                            SPAN_ARG(match->code->functions.items[label->function].label),
                            SPAN_ARG(dump->functions.items[*partner].label),
                            SPAN_ARG(dump->functions.items[function].label));
        *partner = function;
    }
    return true;
}

static bool check_names(struct match *match)
{
    for (size_t i = 0; i < match->code->functions.count; i++) {
        struct code_function *function = &match->code->functions.items[i];
        if (match->partners[i] == NO_ID)
            return MISMATCH(match, "it lacks %.*s, unless it was cut short",
                            SPAN_ARG(function->label));
        const struct dump_function *partner = &match->dump->functions.items[match->partners[i]];
        /* A name that is spelled out gets a new number.  */
        if (is_identifier(partner->label) ? !span_equal(partner->label, function->label)
                                          : !span_equal(spelled_stem(match, partner->label),
                                                        mlton_label_stem(function->label)))
            return MISMATCH(match, "it gives the blocks of %.*s to %.*s", SPAN_ARG(function->label),
                            SPAN_ARG(partner->label));
        function->frame = partner->frame;
    }
    return true;
}

/* The generator aligns a frame's number and puts the label that is returned to after it.  This
   shows a change that only moves blocks about within their function.  */
static bool check_continuations(const struct match *match)
{
    enum { ALIGNMENT = 16 };
    const struct code_label *first = NULL;
    ARRAY_EACH (label, match->code->labels) {
        if (label->block == NO_ID || !match->dump->blocks.items[label->block].is_continuation)
            continue;
        first = first ? first : label;
        if ((label->symbol->address - first->symbol->address) % ALIGNMENT)
            return MISMATCH(match, "%.*s and %.*s cannot both be return points",
                            SPAN_ARG(first->name), SPAN_ARG(label->name));
    }
    return true;
}

/* The program's "NAME<tab>FILE: LINE" as a dump has it; nothing if it has no place.  Valid until
   the next call.  */
static struct span listed_source(struct match *match, uint64_t address)
{
    struct span rest = span_head(binary_bytes_at(match->binary, address), LIMIT_SYMBOL + 1);
    struct span place = span_take_field(&rest, '\0'), name = span_take_field(&place, '\t');
    buf_set(&match->text, name);
    buf_add_char(&match->text, ' ');
    buf_add(&match->text, place);
    return place.len ? buf_span(&match->text) : NO_TEXT;
}

/* With -profile the program lists its source functions.  This shows a change that renames or
   moves one and leaves the code alone: each side then has a name that the other lacks.  One side
   alone proves nothing, as "-profile count" lists dead code and -profile-exclude drops files.  */
static bool check_sources(struct match *match, const struct binary_symbol *names)
{
    if (!names->size)
        return MISMATCH(match, "%s", "that was compiled without -profile");
    const struct sources *sources = &match->dump->sources;
    bool *is_listed = XCNEWVEC(bool, sources->all.count);
    bool lists_others = false;
    for (uint64_t at = 0; at < names->size; at += binary_pointer_size(match->binary)) {
        struct span text =
            listed_source(match, binary_pointer_at(match->binary, names->address + at));
        uint32_t id = intern_find(&sources->texts, 0, text);
        if (id != NO_ID)
            is_listed[id] = true;
        lists_others |= id == NO_ID && text.len;
    }
    uint32_t id = 0;
    while (id < sources->all.count && (is_listed[id] || sources->all.items[id].is_basis ||
                                       !sources->all.items[id].place.file.len))
        id++;
    free(is_listed);
    return !lists_others || id == sources->all.count ||
           MISMATCH(match, "that has no '%.*s'", SPAN_ARG(intern_text(&sources->texts, id)));
}

static bool check_tables(struct match *match)
{
    const struct binary_symbol *names = binary_find_data(match->binary, "sourceNames");
    return !names ||
           (check_sources(match, names) && (!match->code->is_native || check_continuations(match)));
}

/* A block such as loop'_3 may be loopPrime_0 in the program.  It can be told where its function
   has no other of that name.  */
static void find_renumbered_blocks(struct match *match)
{
    const struct dump *dump = match->dump;
    struct intern stems = {0};
    ARRAY(uint32_t) blocks = {0};
    for (uint32_t block = 0; block < dump->blocks.count; block++) {
        struct span label = intern_text(&dump->labels, block);
        if (is_identifier(label))
            continue;
        uint32_t id =
            intern_add(&stems, dump->blocks.items[block].function, spelled_stem(match, label));
        if (id < blocks.count)
            blocks.items[id] = NO_ID;
        else
            *ARRAY_PUSH(blocks) = block;
    }
    ARRAY_EACH (label, match->code->labels) {
        if (label->block != NO_ID ||
            span_equal(label->name, match->code->functions.items[label->function].label))
            continue;
        uint32_t id =
            intern_find(&stems, match->partners[label->function], mlton_label_stem(label->name));
        if (id < blocks.count)
            label->block = blocks.items[id];
    }
    intern_free(&stems);
    ARRAY_FREE(blocks);
}

bool match_dump(struct code *code, struct binary *binary, const struct dump *dump)
{
    struct match match = {.code = code, .binary = binary, .dump = dump};
    match.partners = XNEWVEC(uint32_t, code->functions.count);
    for (size_t i = 0; i < code->functions.count; i++)
        match.partners[i] = NO_ID;
    bool fits = pair_by_blocks(&match) && check_names(&match) && check_tables(&match);
    if (fits)
        find_renumbered_blocks(&match);
    free(match.partners);
    buf_free(&match.text);
    return fits;
}
