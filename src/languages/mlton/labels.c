#include "languages/mlton/labels.h"

#include "base/child.h"
#include "languages/language.h"

static const struct {
    char symbol;
    const char *word;
} spellings[] = {
    {'!', "Bang"},  {'#', "Hash"},   {'$', "Dollar"}, {'%', "Percent"}, {'&', "Ampersand"},
    {'*', "Star"},  {'+', "Plus"},   {'-', "Minus"},  {'.', "Dot"},     {'/', "Divide"},
    {':', "Colon"}, {'<', "Lt"},     {'=', "Eq"},     {'>', "Gt"},      {'?', "Ques"},
    {'@', "At"},    {'\\', "Slash"}, {'^', "Caret"},  {'`', "Quote"},   {'|', "Pipe"},
    {'~', "Tilde"}, {'\'', "Prime"},
};

struct span mlton_label_stem(struct span label)
{
    bool numbered = span_drop_while(&label, is_digit).len && span_drop(&label, "_");
    return numbered ? label : NO_TEXT;
}

/* Whether it is one of the labels that say nothing: L_728, loop_23, Chunk_2.  */
static bool is_opaque(struct span symbol)
{
    static const char *const stems[] = {"L", "loop", "x", "Chunk"};
    return span_is_any(mlton_label_stem(symbol), stems, COUNT_OF(stems));
}

static bool add_operator(struct span stem, struct buf *out)
{
    size_t start = out->len;
    while (stem.len) {
        size_t i = 0;
        while (i < COUNT_OF(spellings) && !span_take(&stem, spellings[i].word))
            i++;
        if (i == COUNT_OF(spellings) || spellings[i].symbol == '\'') {
            out->len = start;
            return false;
        }
        buf_add_char(out, spellings[i].symbol);
    }
    return true;
}

/* Whether a programmer might well put "Prime" after these letters, as in isPrime.  */
static bool prime_may_be_a_word(struct span before)
{
    static const char *const leads[] = {
        "is",   "next", "prev",  "nth",    "first",   "last",     "find",  "get",    "check",
        "test", "co",   "not",   "non",    "gen",     "make",     "mk",    "random", "count",
        "max",  "min",  "small", "large",  "largest", "smallest", "big",   "add",    "new",
        "a",    "the",  "rel",   "pseudo", "semi",    "previous", "print", "sum",    "has"};
    for (size_t i = 0; i < before.len; i++)
        if (is_upper(before.ptr[i]))
            return true;
    return !before.len || span_last(before) == '_' || span_is_any(before, leads, COUNT_OF(leads));
}

void mlton_unspell(struct span stem, struct buf *out)
{
    if (add_operator(stem, out))
        return;
    struct span bare = stem;
    size_t primes = 0;
    while (span_drop(&bare, "Prime"))
        primes++;
    if (primes == 1 ? prime_may_be_a_word(bare) : !bare.len) {
        buf_add(out, stem);
        return;
    }
    buf_add(out, bare);
    buf_fill(out, '\'', primes);
}

void mlton_spell(struct span identifier, struct buf *out)
{
    for (size_t at = 0; at < identifier.len; at++) {
        size_t i = 0;
        while (i < COUNT_OF(spellings) && spellings[i].symbol != identifier.ptr[at])
            i++;
        buf_add(out, i < COUNT_OF(spellings) ? span_of(spellings[i].word)
                                             : span_head(span_from(identifier, at), 1));
    }
}

static bool is_label(struct span symbol)
{
    return mlton_label_stem(symbol).len > 0;
}

static bool looks_cut(struct span text)
{
    return span_ends(text, "_");
}

static void note_dump(const char *program)
{
    child_will_read(format_text("%s" MLTON_DUMP_SUFFIX, program));
    for (unsigned n = 0; child_will_read(format_text("%s.%u.c", program, n)); n++)
        continue;
}

/* The heap's size as a multiple of what is live, which is 8 by default; a heap that need not grow;
   and minor collections at any size of heap.  */
static const struct collector_settings collector = {
    .prefix = "GC_",
    .opening = "@MLton",
    .closing = "--",
    .usual = (const char *const[]){"live-ratio 4", "live-ratio 16", "live-ratio 32",
                                   "fixed-heap 64m", "fixed-heap 256m", "fixed-heap 1g",
                                   "copy-generational-ratio 100", NULL},
    .probe = "gc-summary",
    .answer = "total GC time: ",
};

const struct language mlton_language = {
    .name = "mlton",
    .source_suffix = ".sml",
    .cues = (const struct cue[]){{{"_", DIGITS}}, {{0}}},
    .is_label = is_label,
    .is_opaque = is_opaque,
    .title = "MLton",
    .map_tool = "mlton-map",
    .note_dump = note_dump,
    .looks_cut = looks_cut,
    .top_level = "<main>",
    .runtime_map = "mlton-runtime.map",
    .collector = &collector,
    .library = {{"../lib/mlton/sml", "../lib64/mlton/sml"}, "SML_LIB", NULL, "basis/basis.mlb"},
};
