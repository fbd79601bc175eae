/* The one JSON writer.  It puts in the commas.  A KEY of NULL is for an item of a list, for the
   document itself, or after json_key.  */
#ifndef MLFILT_BASE_JSON_H
#define MLFILT_BASE_JSON_H

#include "base/buf.h"

struct json {
    struct buf *out;
    bool follows_value;
};

/* For a key that is the user's text.  */
void json_key(struct json *json, struct span key);
/* Start a value, and give where the caller is to write it.  */
struct buf *json_value(struct json *json, const char *key);

void json_open(struct json *json, const char *key, char bracket);
/* Open an object of a list, on a line of its own.  */
void json_open_item(struct json *json);
void json_close(struct json *json, char bracket);

/* No text is null.  */
void json_text(struct json *json, const char *key, struct span text);
/* So is 0.  */
void json_ordinal(struct json *json, const char *key, uint64_t number);
void json_count(struct json *json, const char *key, uint64_t number);
void json_flag(struct json *json, const char *key, bool value);

#endif
