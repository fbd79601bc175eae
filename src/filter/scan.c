#include "filter/scan.h"

#include "base/text.h"
#include "formats/line.h"
#include "languages/language.h"

static bool is_between_words(int c)
{
    return !is_symbol_char(c) && c != '\033';
}

static bool is_dot(int c)
{
    return c == '.';
}

static bool is_dot_or_dollar(int c)
{
    return c == '.' || c == '$';
}

bool scan_needs_every_word(const struct name_cache *names)
{
    return names->resolver.maps.names_plain_words || native_takes_any_word(&names->resolver.native);
}

static bool is_mangled_by_libiberty(struct span word)
{
    return span_starts(word, "_") && !language_of_prefix(word);
}

/* The part of WORD to look up.  libiberty's symbols are cut out just as c++filt does it.  Ours
   lose the punctuation around them, and are left alone in a path.  */
static struct span symbol_within(const struct name_cache *names, struct span text, struct span word)
{
    struct span bare = word;
    span_take_while(&bare, is_dot_or_dollar);
    if (is_mangled_by_libiberty(bare) || native_takes_any_word(&names->resolver.native))
        return word;
    size_t start = (size_t)(word.ptr - text.ptr);
    if (span_at(text, start - 1) == '/' || span_at(text, start + word.len) == '/')
        return NO_TEXT;
    span_drop_while(&bare, is_dot);
    return bare;
}

/* grep colours what it matched, which may be part of a word.  Take the rest of such a word.  */
static bool take_coloured_rest(struct span *rest)
{
    const char *start = rest->ptr;
    for (struct span ahead = *rest; escape_length(ahead);) {
        ahead = span_from(ahead, escape_length(ahead));
        if (span_take_while(&ahead, is_symbol_char).len)
            *rest = ahead;
    }
    return rest->ptr != start;
}

static void scan_coloured_word(struct name_cache *names, struct span word, struct span image,
                               struct buf *out)
{
    struct buf scratch = {0};
    struct line line = line_view(word, 0, &scratch);
    struct symbol symbol = {symbol_within(names, line.text, line.text), image, FORM_WORD};
    struct span name = symbol.text.len ? name_cache_spell(names, symbol, STYLE_TEXT) : NO_TEXT;
    struct editor editor = editor_begin(out, &line);
    if (name.len)
        editor_replace(&editor, symbol.text, name);
    editor_end(&editor);
    buf_free(&scratch);
}

void scan_text(struct name_cache *names, struct span text, struct span image,
               struct clashes *clashes, struct buf *out)
{
    bool every_word = scan_needs_every_word(names);
    const char *copied = text.ptr;
    for (struct span rest = text; span_take_while(&rest, is_between_words), rest.len;) {
        if (rest.ptr[0] == '\033') {
            size_t length = escape_length(rest);
            rest = span_from(rest, length ? length : 1);
            continue;
        }
        struct span word = span_take_while(&rest, is_symbol_char);
        if (span_at(rest, 0) == '\033' && take_coloured_rest(&rest)) {
            buf_add(out, span_between(copied, word.ptr));
            scan_coloured_word(names, span_between(word.ptr, rest.ptr), image, out);
            copied = rest.ptr;
            continue;
        }
        if (!every_word && !languages_have_cue(word))
            continue;
        struct symbol symbol = {symbol_within(names, text, word), image, FORM_WORD};
        struct span name = symbol.text.len ? name_cache_spell(names, symbol, STYLE_TEXT) : NO_TEXT;
        if (!name.len)
            continue;
        buf_add(out, span_between(copied, symbol.text.ptr));
        buf_add(out, name);
        if (clashes && clashes_with_earlier(clashes, name, symbol.text))
            spell_original(out, symbol.text);
        copied = span_end(symbol.text);
    }
    buf_add(out, span_between(copied, span_end(text)));
}
