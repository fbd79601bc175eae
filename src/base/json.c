#include "base/json.h"

#include "base/text.h"

static void separate(struct json *json)
{
    if (json->follows_value)
        buf_add_string(json->out, ", ");
    json->follows_value = false;
}

void json_key(struct json *json, struct span key)
{
    separate(json);
    add_json_string(json->out, key);
    buf_add_string(json->out, ": ");
}

struct buf *json_value(struct json *json, const char *key)
{
    if (key)
        json_key(json, span_of(key));
    separate(json);
    json->follows_value = true;
    return json->out;
}

void json_open(struct json *json, const char *key, char bracket)
{
    buf_add_char(json_value(json, key), bracket);
    json->follows_value = false;
}

void json_open_item(struct json *json)
{
    buf_add_string(json->out, json->follows_value ? ",\n{" : "\n{");
    json->follows_value = false;
}

void json_close(struct json *json, char bracket)
{
    buf_add_char(json->out, bracket);
    json->follows_value = true;
}

void json_text(struct json *json, const char *key, struct span text)
{
    (text.len ? add_json_string : buf_add)(json_value(json, key), text.len ? text : SPAN("null"));
}

void json_ordinal(struct json *json, const char *key, uint64_t number)
{
    if (number)
        json_count(json, key, number);
    else
        json_text(json, key, NO_TEXT);
}

void json_count(struct json *json, const char *key, uint64_t number)
{
    buf_add_number(json_value(json, key), number, 10);
}

void json_flag(struct json *json, const char *key, bool value)
{
    buf_add_string(json_value(json, key), value ? "true" : "false");
}
