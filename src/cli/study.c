#include "cli/study.h"

#include "analysis/heap.h"
#include "analysis/mine.h"
#include "analysis/programs.h"
#include "base/limits.h"
#include "cli/progress.h"
#include "pprof/pprof.h"
#include "profile/transform.h"
#include "read/input.h"
#include "read/text_input.h"

#include <errno.h>
#include <getopt.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

void study_option(struct study *study, int key)
{
    static const char *const colors[] = {"auto", "always", "never", NULL};
    switch (key) {
    case STUDY_BASE:
        study->sides[BASE].path = optarg;
        break;
    case STUDY_MINE:
        *ARRAY_PUSH(study->mine_patterns.list) = optarg;
        break;
    case STUDY_FOCUS:
        *ARRAY_PUSH(study->narrowing.focus.list) = optarg;
        break;
    case STUDY_HIDE:
        *ARRAY_PUSH(study->narrowing.hide.list) = optarg;
        break;
    case STUDY_COMMAND:
        *ARRAY_PUSH(study->narrowing.commands.list) = optarg;
        break;
    case STUDY_THREAD:
        *ARRAY_PUSH(study->narrowing.threads.list) = optarg;
        break;
    case STUDY_TIME:
        narrow_parse_time(&study->narrowing, optarg);
        study->keeps_times = true;
        break;
    case STUDY_IDLE:
        study->narrowing.idle = IDLE_SHOWN;
        break;
    case STUDY_FOLD:
        study->folds_recursion = true;
        break;
    case 'I':
        *ARRAY_PUSH(study->finder.folders) = optarg;
        break;
    case 'o':
        study->output = optarg;
        break;
    case STUDY_EVENT:
        study->event = optarg;
        break;
    case STUDY_COLOR:
        study->color =
            optarg ? (enum color)options_choose("--color", optarg, colors) : COLOR_ALWAYS;
        break;
    case STUDY_NO_AUTO_MAP:
        study->no_auto_map = true;
        break;
    default:
        map_options_add(&study->maps, key, optarg);
    }
}

static const char *newest_recording(void)
{
    struct stat ours, perfs;
    bool has_ours = stat("ml.pprof", &ours) == 0;
    if (stat("perf.data", &perfs) != 0)
        return has_ours ? "ml.pprof" : NULL;
    struct timespec a = ours.st_mtim, b = perfs.st_mtim;
    return has_ours && (a.tv_sec != b.tv_sec ? a.tv_sec > b.tv_sec : a.tv_nsec >= b.tv_nsec)
               ? "ml.pprof"
               : "perf.data";
}

/* A terminal, /dev/null, or a pipe that ends before its first byte, as a CI job's does.  */
static bool nobody_sends_a_profile(void)
{
    struct stat input;
    int waiting = 1;
    if (fstat(STDIN_FILENO, &input) != 0)
        return false;
    if ((S_ISFIFO(input.st_mode) || S_ISSOCK(input.st_mode)) &&
        TEMP_FAILURE_RETRY(poll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, 1, -1)) == 1)
        ioctl(STDIN_FILENO, FIONREAD, &waiting);
    return S_ISCHR(input.st_mode) || !waiting;
}

void study_operands(struct study *study, int argc, char **argv)
{
    if (argc - optind > 1)
        options_fail("give one report, not both '%s' and '%s'; a program goes after -e, and an "
                     "earlier profile after --base",
                     argv[optind], argv[optind + 1]);
    const char **path = &study->sides[CURRENT].path;
    *path = argv[optind];
    if (!*path && nobody_sends_a_profile()) {
        if ((*path = newest_recording()))
            diag_note("reading %s", *path);
        else if (isatty(STDIN_FILENO))
            options_fail("no profile is given, and there is no ml.pprof or perf.data here; make "
                         "one with: mlrecord PROGRAM");
    }
}

double parse_threshold(const char *text)
{
    char *end;
    double percent = strtod(text, &end);
    if (end == text || (*end && strcmp(end, "%") != 0) || !(percent >= 0 && percent <= 100))
        options_fail("--threshold takes a percentage from 0 to 100, such as 0.5, not '%s'", text);
    return percent;
}

bool study_wants_color(const struct study *study, int fd)
{
    const char *refusal = getenv("NO_COLOR"), *terminal = getenv("TERM");
    return study->color == COLOR_ALWAYS ||
           (study->color == COLOR_AUTO && isatty(fd) && !(refusal && *refusal) &&
            !(terminal && strcmp(terminal, "dumb") == 0));
}

static bool read_pprof(struct study_side *side, struct input *input, uint32_t *event)
{
    struct reader *reader = &input->reader;
    struct buf bytes = {0};
    buf_add(&bytes, input_start(input));
    int error = read_whole(reader->fd, LIMIT_PPROF, &bytes);
    if (error == EFBIG)
        diag_note_at(reader->name, 0, "larger than the pprof limit of %d MiB", LIMIT_PPROF / MIB);
    else if (error)
        diag_note_at(reader->name, 0, "%s", strerror(error));
    bool read = !error &&
                pprof_read(buf_span(&bytes), reader->name, &side->profile, &side->functions, event);
    buf_free(&bytes);
    return read;
}

static void note_builds(struct profile *profile, struct map_set *maps)
{
    ARRAY_EACH (image, profile->images) {
        const struct known_image *known = map_set_known(maps, image->path);
        if (known && known->is_bound && !known->has_two_builds)
            image->build_id = profile_text(profile, span_of(known->id.digits));
    }
}

static void protect(char *path)
{
    inputs_note(path);
    free(path);
}

/* A profile holds all that is needed of them, so they may never be opened.  */
static void protect_programs_and_sources(const struct profile *profile)
{
    ARRAY_EACH (image, profile->images)
        protect(format_text("%.*s", SPAN_ARG(image->path)));
    ARRAY_EACH (source, profile->sources) {
        protect(format_text("%.*s", SPAN_ARG(source->program)));
        protect(source_path(source));
    }
}

static bool load_side(struct study *study, enum side which)
{
    struct study_side *side = &study->sides[which];
    struct input input;
    side->resolver.maps.no_auto_map = study->no_auto_map;
    side->resolver.maps.has_spare_maps = study->sides[BASE].path != NULL;
    side->profile.detail = KEEP_CALLERS | KEEP_LINES | (study->keeps_times ? KEEP_TIMES : 0);
    if (!map_options_apply(&study->maps, &side->resolver.maps) ||
        !functions_init(&side->functions, &side->resolver, BY_FUNCTION, true) ||
        !input_open(&input, side->path, &side->resolver))
        return false;
    side->saved_at = input.saved_at;
    progress_start(input.reader.fd);
    bool is_pprof = pprof_recognise(input_start(&input));
    bool read = is_pprof ? read_pprof(side, &input, &study->figures.main_events[which])
                         : input_check_maps(&input) &&
                               read_text_profile(&input.reader, &side->resolver, &side->profile);
    progress_stop();
    if (!input_close(&input) || !read)
        return false;
    if (!is_pprof && profile_join_twins(&side->profile, study->event))
        diag_note("the event is that of every kind of core; choose one with --event");
    if (!is_pprof) {
        profile_name(&side->profile, &side->functions);
        note_builds(&side->profile, &side->resolver.maps);
    }
    protect_programs_and_sources(&side->profile);
    resolver_advise(&side->resolver);
    diag_flush();
    part_namesakes(&side->profile, &side->functions);
    profile_expand(&side->profile);
    study->figures.profiles[which] = study->profiles[which] = &side->profile;
    return true;
}

static bool choose_base_event(struct study *study)
{
    const struct event *event = figures_event(&study->figures);
    const struct profile *base = &study->sides[BASE].profile;
    uint32_t id = profile_find_like_event(base, event->name);
    struct buf names = {0};
    profile_list_events(base, &names);
    if (id == NO_ID)
        diag_note_at(study->sides[BASE].path, 0,
                     "cannot be compared: it has %s, and the profile is of the event '%.*s'; "
                     "record both with one event",
                     buf_string(&names), SPAN_ARG(event->name));
    buf_free(&names);
    if (id == NO_ID)
        return false;
    const struct event *other = &base->events.items[study->figures.main_events[BASE] = id];
    if (strcmp(event_weight_unit(event), event_weight_unit(other)) != 0)
        return diag_fail(study->sides[BASE].path, 0,
                         "cannot be compared: its event is counted in %s, and the profile's in %s",
                         event_weight_unit(other), event_weight_unit(event));
    if (!span_equal(other->name, event->name))
        diag_note("comparing %.*s with the base's %.*s", SPAN_ARG(event->name),
                  SPAN_ARG(other->name));
    if (strcmp(event->unit, "basis points") == 0)
        diag_note("the reports have percentages only, which hide a change of the whole; give "
                  "perf.data, or perf report --show-total-period");
    return true;
}

/* A caller that only one side can see would seem to have gained or lost all its time.  */
static void level_sides(struct study *study)
{
    bool has_callers[SIDE_COUNT];
    for (enum side side = CURRENT; side < SIDE_COUNT; side++) {
        const struct profile *profile = study->profiles[side];
        has_callers[side] = profile_has_callers(profile);
        study->figures.wholes[side] = profile->events.items[study->figures.main_events[side]].total;
    }
    if (has_callers[CURRENT] == has_callers[BASE])
        return;
    profile_drop_callers(study->profiles[has_callers[BASE] ? BASE : CURRENT]);
    profile_note(study->profiles[CURRENT],
                 has_callers[BASE]
                     ? SPAN("Only the base has call stacks, so both are compared by self time.")
                     : SPAN("The base has no call stacks, so both are compared by self time."));
}

static bool load_base(struct study *study)
{
    if (!load_side(study, BASE) || !choose_base_event(study))
        return false;
    level_sides(study);
    return true;
}

bool study_load(struct study *study)
{
    return load_side(study, CURRENT) &&
           (!study->event || profile_choose_event(&study->sides[CURRENT].profile, study->event,
                                                  &study->figures.main_events[CURRENT])) &&
           (!study->sides[BASE].path || load_base(study)) &&
           narrow_profiles(&study->narrowing, &study->figures, study->profiles,
                           (struct functions *[]){&study->sides[CURRENT].functions,
                                                  &study->sides[BASE].functions});
}

bool study_check_events(const struct study *study)
{
    const struct study_side *side = &study->sides[CURRENT];
    return side->profile.events.count <= LIMIT_EVENTS ||
           diag_fail(side->path ? side->path : "standard input", 0,
                     "%zu events are more than the event limit of %d; see one at a time with "
                     "'mlreport --event=NAME', or record fewer",
                     side->profile.events.count, LIMIT_EVENTS);
}

static void add_events(struct study *study)
{
    struct figures *figures = &study->figures;
    const struct profile *profile = figures->profiles[CURRENT];
    figures_add_event(figures, figures->main_events[CURRENT]);
    if (figures_show_heap(figures)) {
        add_heap_events(figures);
        return;
    }
    if (rows_are_runners(study->columns)) {
        add_runner_events(figures, study->profiles[CURRENT], study->columns);
        return;
    }
    for (uint32_t id = 0; id < profile->events.count && study->shows_all_events; id++)
        if (id != figures->main_events[CURRENT])
            figures_add_event(figures, id);
}

bool study_reckon(struct study *study)
{
    if (!select_patterns(&study->mine, "--mine", &study->mine_patterns, study->profiles))
        return false;
    ARRAY_EACH (pattern, study->mine_patterns.list)
        buf_printf(&study->mine_rule, "%s'%s'",
                   study->mine_rule.len ? " or " : "what matches --mine ", *pattern);
    if (!study->mine_patterns.list.count)
        buf_add_string(&study->mine_rule,
                       choose_mine(&study->mine, study->profiles, &study->finder));
    study->figures.mine = &study->mine;
    study->figures.mine_rule = buf_span(&study->mine_rule);
    add_events(study);
    figures_make(&study->figures);
    for (enum side side = CURRENT; side < SIDE_COUNT && study->figures.profiles[side]; side++)
        if (study->folds_recursion)
            profile_fold_recursion(study->profiles[side]);
    return true;
}

bool study_free(struct study *study)
{
    bool failed = false;
    figures_free(&study->figures);
    for (enum side side = CURRENT; side < SIDE_COUNT; side++) {
        failed |= study->sides[side].resolver.maps.failed;
        profile_free(&study->sides[side].profile);
        functions_free(&study->sides[side].functions);
        resolver_free(&study->sides[side].resolver);
    }
    ARRAY_FREE(study->maps.given);
    finder_free(&study->finder);
    ARRAY_FREE(study->mine_patterns.list);
    narrow_options_free(&study->narrowing);
    selection_free(&study->mine);
    buf_free(&study->mine_rule);
    return !failed;
}
