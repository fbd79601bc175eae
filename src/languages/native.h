/* C++, Rust, D and Ada, as c++filt prints them.  */
#ifndef MLFILT_LANGUAGES_NATIVE_H
#define MLFILT_LANGUAGES_NATIVE_H

#include "base/buf.h"
#include "base/cues.h"

extern const struct cue native_cues[];

/* c++filt's flags.  All zeros gives its defaults.  */
struct native_options {
    bool strip_underscore, no_params, no_verbose, types, no_recursion_limit;
    int style; /* 0, or as set by native_set_style */
};

/* False if libiberty has no such style.  */
bool native_set_style(struct native_options *options, const char *name);
/* Whether the style is "none", which turns off every demangler.  */
bool native_is_off(const struct native_options *options);
/* Whether an ordinary word can count as a symbol.  */
bool native_takes_any_word(const struct native_options *options);

enum native_result {
    NATIVE_NAMED,
    NATIVE_UNKNOWN,
    NATIVE_TOO_LONG, /* for LIMIT_NAME */
    NATIVE_TOO_SLOW, /* for LIMIT_DEMANGLING_MS */
};

/* Adds to OUT only on NATIVE_NAMED.  */
enum native_result native_demangle(const struct native_options *options, struct span symbol,
                                   struct buf *out);

/* SYMBOL without the ".cold" or ".part.0" that a C compiler adds to a piece of a function.  */
struct span native_without_clone(struct span symbol);

#endif
