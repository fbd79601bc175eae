#include "compare/settings.h"

#include "base/diag.h"
#include "builds/image_name.h"
#include "compare/command_line.h"
#include "compare/pool.h"

/* The ML program that a command ran.  */
struct tuned {
    const struct collector_settings *settings;
    struct buf program; /* its file name */
};

size_t most_settings(void)
{
    size_t most = 0;
    EACH_LANGUAGE (language) {
        size_t count = 0;
        while (language->collector && language->collector->usual[count])
            count++;
        most = count > most ? count : most;
    }
    return most + 1;
}

/* Not by any label, since a C function's name can look like one.  */
static const struct language *language_of(struct span symbol)
{
    EACH_LANGUAGE (language)
        if (language->collector && span_starts(symbol, language->collector->prefix))
            return language;
    const struct language *language = language_of_prefix(symbol);
    language = language ? language : language_of_opaque(symbol);
    return language && language->collector ? language : NULL;
}

/* A build tool that starts the program may be in ML too, so the one with most time counts.  */
static void find_tuned(struct tuned *tuned, const struct profile *profile)
{
    ARRAY(uint64_t) weights = {0}; /* for each image */
    ARRAY_REACH(weights, profile->images.count);
    uint64_t most = 0;
    ARRAY_EACH (sample, profile->samples) {
        const uint32_t *stack = profile_stack(profile, sample);
        for (size_t i = 0; i < sample->depth; i++) {
            const struct location *location = &profile->locations.items[stack[i]];
            struct span image = profile->images.items[location->image].path;
            const struct language *language = language_of(location->symbol);
            if (!language || image_is_shared(image))
                continue;
            if ((weights.items[location->image] += sample->amount.weight) > most) {
                most = weights.items[location->image];
                tuned->settings = language->collector;
                buf_set(&tuned->program, image_file_name(image));
            }
            break;
        }
    }
    ARRAY_FREE(weights);
}

/* For the caller to free; NULL if there is no place for it.  */
static char *command_with(const struct tuned *tuned, const char *command, const char *setting)
{
    const struct collector_settings *settings = tuned->settings;
    return settings->variables[0]
               ? command_with_variable(command, settings->variables, setting)
               : command_with_arguments(command, buf_span(&tuned->program), settings->opening,
                                        setting, settings->closing);
}

static bool has_said(const struct launcher *launcher, const char *text)
{
    return span_search(buf_span(&launcher->errors), text);
}

static bool is_overridden(const struct collector_settings *settings,
                          const struct launcher *launcher, const char *setting)
{
    for (const struct collector_override *each = settings->overrides; each && each->sign; each++)
        if (has_said(launcher, each->sign) && strstr(setting, each->parameter))
            return true;
    return false;
}

static void add_heeded(struct comparison *comparison, const struct launcher *launcher,
                       const struct tuned *tuned)
{
    const struct collector_settings *settings = tuned->settings;
    const char *command = comparison->contenders.items->command;
    if (command_redirects_errors(command)) {
        comparison_note(comparison, "The command redirects its standard error, so whether the "
                                    "program heeds the settings was not checked.");
    } else if (!has_said(launcher, settings->answer)) {
        comparison_note(comparison, "The program ignores %s, so no setting was tried.",
                        settings->variables[0] ? settings->variables[0] : settings->opening);
        return;
    }
    for (const struct collector_override *each = settings->overrides; each && each->sign; each++)
        if (has_said(launcher, each->sign))
            comparison_note(
                comparison,
                "The program sets its own %s and so ignores %s; no such setting was tried.",
                each->meaning, each->parameter);
    for (const char *const *setting = settings->usual; *setting; setting++)
        if (!is_overridden(settings, launcher, *setting))
            *ARRAY_PUSH(comparison->contenders) =
                (struct contender){command_with(tuned, command, *setting), .setting = *setting};
}

bool add_settings(struct comparison *comparison, struct launcher *launcher, struct span recording)
{
    const char *command = comparison->contenders.items->command;
    struct opened_profile opened;
    struct tuned tuned = {0};
    if (opened_profile_read(&opened, recording, command))
        find_tuned(&tuned, &opened.profile);
    opened_profile_close(&opened);
    char *probe = tuned.settings ? command_with(&tuned, command, tuned.settings->probe) : NULL;
    bool done = probe != NULL;
    if (done) {
        launcher_run(launcher, probe, NULL);
        add_heeded(comparison, launcher, &tuned);
    } else if (tuned.settings) {
        diag_note("--gc: the settings go after the name of the program, '%s', which is not a word "
                  "of the command",
                  buf_string(&tuned.program));
    } else {
        diag_note("--gc: no sample of '%s' was in " ML_PROGRAM "; it may be too short to sample, "
                  "or stripped",
                  command);
    }
    free(probe);
    buf_free(&tuned.program);
    return done;
}
