#include "compare/command_line.h"

#include "base/buf.h"

#include <libiberty.h>
#include <stdlib.h>

#define OPERATORS ";&|()<>\n"

static bool is_gap(int c)
{
    return is_blank(c) || is_one_of(c, OPERATORS);
}

/* The next word as it was typed, with its quotes; nothing at the end.  */
static struct span take_shell_word(struct span *rest)
{
    span_take_while(rest, is_gap);
    size_t length = 0, depth = 0;
    for (int quote = 0; length < rest->len; length++) {
        int c = span_at(*rest, length);
        if (c == '\\' && quote != '\'')
            length++;
        else if (quote ? c == quote : is_one_of(c, "'\"`"))
            quote = quote ? 0 : c;
        else if (!quote && c == '(' && (depth || span_at(*rest, length - 1) == '$'))
            depth++;
        else if (!quote && c == ')' && depth)
            depth--;
        else if (!quote && !depth && is_gap(c))
            break;
    }
    struct span word = span_head(*rest, length);
    *rest = span_from(*rest, word.len);
    return word;
}

static bool is_plain(int c)
{
    return is_word(c) || is_one_of(c, "=,.");
}

static void add_quoted(struct buf *out, const char *text)
{
    bool needs_quotes = *text && !span_all(span_of(text), is_plain);
    buf_fill(out, '\'', needs_quotes);
    for (; *text; text++)
        buf_add(out, *text == '\'' ? SPAN("'\\''") : (struct span){text, 1});
    buf_fill(out, '\'', needs_quotes);
}

/* Add SETTING to each assignment of VARIABLE; NULL if there is none.  */
static char *extend_assignments(const char *command, const char *variable, const char *setting)
{
    struct buf out = {0};
    const char *copied = command;
    for (struct span rest = span_of(command), word; (word = take_shell_word(&rest)).len;) {
        if (!span_take(&word, variable) || !span_take(&word, "="))
            continue;
        buf_printf(&out, "%.*s%s%s", SPAN_ARG(span_between(copied, rest.ptr)), word.len ? "," : "",
                   setting);
        copied = rest.ptr;
    }
    char *extended = out.len ? concat(buf_string(&out), copied, NULL) : NULL;
    buf_free(&out);
    return extended;
}

/* Whether an assignment before it would reach only some of its programs, or be no shell syntax. */
static bool is_compound(const char *command)
{
    return strpbrk(command, ";&|(){}`!\n");
}

char *command_with_variable(const char *command, const char *const variables[2],
                            const char *setting)
{
    char *extended = extend_assignments(command, variables[0], setting);
    if (!extended && !getenv(variables[0]))
        extended = extend_assignments(command, variables[1], setting);
    if (extended)
        return extended;
    const char *own = getenv(variables[0]) ? getenv(variables[0]) : getenv(variables[1]);
    struct buf value = {0};
    add_quoted(&value, own ? own : "");
    extended = format_text("%s%s=%s%s%s%s %s", is_compound(command) ? "export " : "", variables[0],
                           buf_string(&value), value.len ? "," : "", setting,
                           is_compound(command) ? ";" : "", command);
    buf_free(&value);
    return extended;
}

static bool is_quote(int c)
{
    return c == '\'' || c == '"';
}

static bool names_program(struct span word, struct span program)
{
    span_take_while(&word, is_quote);
    span_drop_while(&word, is_quote);
    if (span_equal(span_basename(word), program))
        return true;
    char *path = format_text("%.*s", SPAN_ARG(word)), *real = lrealpath(path);
    bool is_link = span_equal(span_basename(span_of(real)), program);
    free(path);
    free(real);
    return is_link;
}

/* The last word that starts a command and is PROGRAM, or else the first that is PROGRAM at all, as
   after "nice".  Gives the text that follows it, whose pointer is NULL if there is no such word. */
static struct span after_program(const char *command, struct span program)
{
    struct span found = {0};
    bool starts_command = true;
    for (struct span rest = span_of(command), word; (word = take_shell_word(&rest)).len;) {
        if ((starts_command || !found.ptr) && names_program(word, program))
            found = rest;
        struct span next = rest, gap = span_take_while(&next, is_gap);
        starts_command =
            (starts_command && span_find(word, '=')) || strcspn(gap.ptr, ";&|(\n") < gap.len;
    }
    return found;
}

char *command_with_arguments(const char *command, struct span program, const char *opening,
                             const char *setting, const char *closing)
{
    struct span rest = after_program(command, program);
    if (!rest.ptr)
        return NULL;
    for (struct span next = rest; span_is(take_shell_word(&next), opening); rest = next)
        while (next.len && !span_is(take_shell_word(&next), closing))
            continue;
    return format_text("%.*s %s %s %s%s", SPAN_ARG(span_between(command, rest.ptr)), opening,
                       setting, closing, rest.ptr);
}

bool command_redirects_errors(const char *command)
{
    return strstr(command, "2>");
}
