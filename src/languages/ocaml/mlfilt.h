/* libmlfilt: readable names for OCaml's native symbols.  See mlfilt_demangle(3).
   SPDX-License-Identifier: GPL-3.0-or-later  */
#ifndef MLFILT_H
#define MLFILT_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Leave out the " [file.ml:12]" that some symbols of anonymous functions carry.  */
#define MLFILT_NO_LOCATION 0x1U
/* End a name that has no location with its stamp, so that shadowed functions stay apart.  */
#define MLFILT_KEEP_STAMP 0x2U
/* Also accept perf's half-demangled form, "Test.f_77".  Ordinary dotted words look the same,
   so set it only for text that is known to be a symbol.  */
#define MLFILT_PERF_FORM 0x4U

/* Write the name of the LENGTH bytes at SYMBOL to OUT, as snprintf would: at most CAPACITY
   bytes, the last of them a NUL.  OUT may be NULL if CAPACITY is 0.

   Gives the length of the whole name without its NUL, so the name was cut if that is CAPACITY
   or more.  Gives 0, and an empty string, for a symbol that is not OCaml's.

   The name is UTF-8 without control characters.  The function allocates nothing and keeps no
   state, so any thread or signal handler may call it.  Unknown flags are ignored.  */
size_t mlfilt_demangle(const char *symbol, size_t length, char *out, size_t capacity,
                       unsigned flags);

#ifdef __cplusplus
}
#endif

#endif
