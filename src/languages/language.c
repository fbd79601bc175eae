#include "languages/language.h"

#include "languages/native.h"

void languages_add_cues(struct cues *cues)
{
    EACH_LANGUAGE (language)
        cues_add(cues, language->cues);
    cues_add(cues, native_cues);
}

bool languages_have_cue(struct span word)
{
    static struct cues cues;
    if (!cues.count)
        languages_add_cues(&cues);
    return cues_find_portable(&cues, word) < word.len;
}

const struct language *language_of_prefix(struct span text)
{
    EACH_LANGUAGE (language)
        for (const char *const *prefix = language->prefixes; prefix && *prefix; prefix++)
            if (span_at(text, 0) == **prefix && span_starts(text, *prefix))
                return language;
    return NULL;
}

const struct language *language_of_library(struct span file, struct span directory)
{
    struct span variable = span_take(&file, "$(") ? span_take_field(&file, ')') : NO_TEXT;
    EACH_LANGUAGE (language) {
        const struct standard_library *library = &language->library;
        if (library->built_in ? span_is(span_basename(directory), library->built_in)
                              : library->variable && span_is(variable, library->variable))
            return language;
    }
    return NULL;
}

bool languages_demangle(struct span symbol, bool allow_perf_form, struct demangled *out)
{
    out->name.len = out->stamp.len = out->file.len = 0;
    out->line = 0;
    out->is_opaque = out->is_plain = false;
    EACH_LANGUAGE (language)
        if (language->demangle && language->demangle(symbol, allow_perf_form, out))
            return true;
    return false;
}

bool languages_can_demangle(struct span symbol)
{
    struct demangled demangled = {0};
    bool can = languages_demangle(symbol, true, &demangled);
    demangled_free(&demangled);
    return can;
}

bool languages_have_label(struct span symbol)
{
    EACH_LANGUAGE (language)
        if (language->is_label && language->is_label(symbol))
            return true;
    return false;
}

const struct language *language_of_opaque(struct span symbol)
{
    EACH_LANGUAGE (language)
        if (language->is_opaque && language->is_opaque(symbol))
            return language;
    return NULL;
}

const struct language *language_named(struct span name)
{
    EACH_LANGUAGE (language)
        if (span_is(name, language->name))
            return language;
    return NULL;
}

bool languages_have_source(struct span file)
{
    EACH_LANGUAGE (language)
        if (language->source_suffix && span_ends(file, language->source_suffix))
            return true;
    return false;
}

bool languages_find_cut(struct span text)
{
    EACH_LANGUAGE (language)
        if (language->looks_cut && language->looks_cut(text))
            return true;
    return false;
}

bool languages_have_top_level(struct span name)
{
    EACH_LANGUAGE (language)
        if (language->top_level && span_is(name, language->top_level))
            return true;
    return false;
}

bool languages_have_unit_code(struct span name)
{
    EACH_LANGUAGE (language)
        if (language->unit_code && span_ends(name, language->unit_code))
            return true;
    return false;
}

unsigned languages_wait_sign(struct span name)
{
    EACH_LANGUAGE (language)
        for (const struct waiting_place *place = language->waiting_places; place && place->start;
             place++)
            if (span_starts(name, place->start))
                return place->signs;
    return 0;
}

void demangled_free(struct demangled *demangled)
{
    buf_free(&demangled->name);
    buf_free(&demangled->stamp);
    buf_free(&demangled->file);
}
