#include "base/diag.h"

#include "base/text.h"

#include <libiberty.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static const char *program = "mlfilt";

void diag_set_program(const char *name)
{
    program = name;
    xmalloc_set_program_name(name);
}

const char *diag_program(void)
{
    return program;
}

static void say(const char *file, size_t line, const char *format, va_list arguments)
{
    struct buf text = {0};
    buf_vprintf(&text, format, arguments);
    /* Messages quote the input, which must not drive the terminal.  */
    struct buf printable = {0};
    add_printable(&printable, buf_span(&text));
    const char *message = buf_string(&printable);
    if (line)
        fprintf(stderr, "%s: %s:%zu: %s\n", program, file, line, message);
    else if (file)
        fprintf(stderr, "%s: %s: %s\n", program, file, message);
    else
        fprintf(stderr, "%s: %s\n", program, message);
    buf_free(&text);
    buf_free(&printable);
}

void diag_note(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say(NULL, 0, format, arguments);
    va_end(arguments);
}

void diag_note_at(const char *file, size_t line, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say(file, line, format, arguments);
    va_end(arguments);
}
