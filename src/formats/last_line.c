#include "formats/last_line.h"

static bool is_within_name(int c)
{
    return !is_blank(c) && !is_one_of(c, ";,`-");
}

bool last_line_is_in_doubt(struct span text, struct span image, struct resolver *resolver)
{
    struct span word = span_drop_while(&text, is_within_name);
    if (!word.len || !(languages_have_label(word) || languages_can_demangle(word)))
        return false;
    struct intern words = {0};
    struct prefix prefix = {0};
    intern_add(&words, 0, word);
    resolver_find_prefixes(resolver, image, &words, &prefix);
    intern_free(&words);
    return prefix.has_longer;
}
