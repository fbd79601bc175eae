/* Diagnostics: one line each on standard error, after the program's name.  */
#ifndef MLFILT_BASE_DIAG_H
#define MLFILT_BASE_DIAG_H

#include "base/span.h"

enum { EXIT_USAGE = 2 };

#define PRINTF_LIKE(at) __attribute__((format(printf, at, (at) + 1)))

void diag_set_program(const char *name);
const char *diag_program(void);
void diag_note(const char *format, ...) PRINTF_LIKE(1);
/* A line of 0 stands for the whole file.  */
void diag_note_at(const char *file, size_t line, const char *format, ...) PRINTF_LIKE(3);

/* For a warning that many files may get.  Those of one KIND make one line: the first, and then the
   other files' names.  It is held until the next other message, diag_flush, or exit.  */
void diag_warn(const char *kind, struct span file, const char *format, ...) PRINTF_LIKE(3);
void diag_flush(void);

/* Report a fault and give false, for "return diag_fail(...)".  */
#define diag_fail(file, line, ...) (diag_note_at(file, line, __VA_ARGS__), false)

/* Say it only if *SAID is not yet set.  */
#define diag_once(said, ...) (*(said) ? (void)0 : (*(said) = true, diag_note(__VA_ARGS__)))

#endif
