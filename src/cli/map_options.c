#include "cli/map_options.h"

void map_options_add(struct map_options *options, int key, const char *path)
{
    *ARRAY_PUSH(options->given) = (struct map_option){key, path};
}

bool map_options_apply(const struct map_options *options, struct map_set *set)
{
    bool loaded = true, several = options->given.count > 1;
    ARRAY_EACH (option, options->given)
        loaded = loaded && (option->key == 'e' ? map_set_add_program(set, option->path, several)
                                               : map_set_add_file(set, option->path));
    return loaded;
}

bool map_options_load(struct map_options *options, struct map_set *set)
{
    bool loaded = map_options_apply(options, set);
    ARRAY_FREE(options->given);
    return loaded;
}
