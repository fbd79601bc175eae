#include "cli/options.h"

#include "base/array.h"
#include "base/writer.h"

#include <getopt.h>
#include <stdarg.h>
#include <stdio.h>

enum { HELP_COLUMN = 29 };

static const struct option_spec common[] = {
    {'h', "help", NULL, "show this help"},
    {'v', "version", NULL, "show the version"},
    {0},
};

static _Noreturn void suggest_help(void)
{
    fprintf(stderr, "Try '%s --help'.\n", diag_program());
    exit(EXIT_USAGE);
}

void options_fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    struct buf message = {0};
    buf_vprintf(&message, format, arguments);
    va_end(arguments);
    diag_note("%s", buf_string(&message));
    buf_free(&message);
    suggest_help();
}

int options_choose(const char *option, const char *value, const char *const *choices)
{
    for (int i = 0; choices[i]; i++)
        if (strcmp(value, choices[i]) == 0)
            return i;
    struct buf list = {0};
    for (int i = 0; choices[i]; i++)
        buf_printf(&list, "%s%s", i ? ", " : "", choices[i]);
    diag_note("%s takes one of %s, not '%s'", option, buf_string(&list), value);
    buf_free(&list);
    suggest_help();
}

static void describe(struct buf *out, const struct option_spec *options)
{
    for (const struct option_spec *option = options; option->name; option++) {
        size_t start = out->len;
        if (option->key < LONG_ONLY)
            buf_printf(out, "  -%c, --%s", option->key, option->name);
        else
            buf_printf(out, "      --%s", option->name);
        if (option->argument)
            buf_printf(out, "%s%s", option->argument[0] == '[' ? "" : "=", option->argument);
        size_t used = out->len - start;
        buf_fill(out, ' ', used < HELP_COLUMN ? HELP_COLUMN - used : 2);
        buf_printf(out, "%s\n", option->help);
    }
}

static _Noreturn void answer(const struct command *command, int key)
{
    struct writer out;
    writer_open(&out, NULL);
    if (key == 'v') {
        buf_printf(&out.buf, "%s (mlfilt) %s\n", command->name, PACKAGE_VERSION);
    } else {
        buf_printf(&out.buf, "Usage: %s %s\n%s\n\n", command->name, command->synopsis,
                   command->summary);
        describe(&out.buf, command->options);
        describe(&out.buf, common);
    }
    writer_close(&out);
    exit(EXIT_SUCCESS);
}

int options_next(const struct command *command, int argc, char **argv)
{
    ARRAY(struct option) longs = {0};
    struct buf shorts = {0};
    const struct option_spec *tables[] = {command->options, common};
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        for (const struct option_spec *option = tables[i]; option->name; option++) {
            int need = !option->argument            ? no_argument
                       : option->argument[0] == '[' ? optional_argument
                                                    : required_argument;
            *ARRAY_PUSH(longs) = (struct option){option->name, need, NULL, option->key};
            if (option->key < LONG_ONLY) {
                buf_add_char(&shorts, option->key);
                buf_fill(&shorts, ':', need == required_argument);
            }
        }
    }
    (void)ARRAY_PUSH(longs);

    diag_set_program(command->name);
    /* getopt starts its own messages with this.  */
    char *invoked = argv[0];
    argv[0] = (char *)command->name;
    int key = getopt_long(argc, argv, buf_string(&shorts), longs.items, NULL);
    argv[0] = invoked;
    ARRAY_FREE(longs);
    buf_free(&shorts);
    if (key == '?')
        suggest_help();
    if (key == 'h' || key == 'v')
        answer(command, key);
    return key;
}
