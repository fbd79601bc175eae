#include "base/diag.h"

#include "base/intern.h"
#include "base/text.h"

#include <libiberty.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_NAMED = 3 };

struct held_warning {
    struct buf line;
    size_t others;
};

static const char *program = "mlfilt";
static struct intern held_kinds;
static ARRAY(struct held_warning) held;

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
    diag_flush();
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

void diag_warn(const char *kind, struct span file, const char *format, ...)
{
    static bool flushes_at_exit;
    flushes_at_exit = flushes_at_exit || atexit(diag_flush) == 0;
    uint32_t id = intern_add(&held_kinds, 0, span_of(kind));
    if (id < held.count) {
        struct held_warning *warning = &held.items[id];
        if (warning->others++ < MOST_NAMED)
            buf_printf(&warning->line, "%s%.*s", warning->others > 1 ? ", " : "; likewise ",
                       SPAN_ARG(file));
        return;
    }
    struct buf *line = &ARRAY_PUSH(held)->line;
    buf_printf(line, "%.*s: ", SPAN_ARG(file));
    va_list arguments;
    va_start(arguments, format);
    buf_vprintf(line, format, arguments);
    va_end(arguments);
}

void diag_flush(void)
{
    ARRAY_EACH (warning, held) {
        struct buf printable = {0};
        if (warning->others > MOST_NAMED)
            buf_printf(&warning->line, " and %zu more", warning->others - MOST_NAMED);
        add_printable(&printable, buf_span(&warning->line));
        fprintf(stderr, "%s: %s\n", program, buf_string(&printable));
        buf_free(&printable);
        buf_free(&warning->line);
    }
    ARRAY_FREE(held);
    intern_free(&held_kinds);
}
