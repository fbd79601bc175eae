#include "formats/opreport_xml.h"

#include "base/limits.h"

enum { MOST_SYMBOLS = MIB };

/* "<symbol", "<binary", "<module", "<callers" and the ends of the last two.  */
const struct cue opreport_xml_cues[] = {
    {{"<", "sbmc", "yioa", "mndl"}}, {{"<", "/", "mc", "oa"}}, {{0}}};

static struct span attribute(struct span text, const char *lead)
{
    const char *at = span_search(text, lead);
    struct span rest = at ? span_between(at + strlen(lead), span_end(text)) : NO_TEXT;
    return span_take_field(&rest, '"');
}

static struct span keep_image(struct opreport_xml *xml, struct span text)
{
    if (xml->images.texts.bytes > MIB)
        opreport_xml_free(xml);
    return intern_keep(&xml->images, attribute(text, " name=\""));
}

enum xml_line opreport_xml_read(struct opreport_xml *xml, struct span text, struct symbol *symbol)
{
    uint32_t id;
    if (!span_starts(text, "<"))
        return XML_NOT_OURS;
    if (span_starts(text, "<symboldata ")) {
        bool known = span_to_u32(attribute(text, " id=\""), &id) && id < xml->image_of_symbol.count;
        *symbol = (struct symbol){attribute(text, " name=\""),
                                  known ? xml->image_of_symbol.items[id] : NO_TEXT, FORM_RAW};
        return symbol->text.len ? XML_SYMBOL : XML_STRUCTURE;
    }
    if (span_starts(text, "<binary ")) {
        xml->image = xml->binary = keep_image(xml, text);
    } else if (span_starts(text, "<module ")) {
        xml->image = keep_image(xml, text);
    } else if (span_starts(text, "</module>")) {
        xml->image = xml->binary;
    } else if (span_starts(text, "<calle") || span_starts(text, "</calle")) {
        xml->in_arcs = text.ptr[1] != '/';
    } else if (span_starts(text, "<symbol ") && span_to_u32(attribute(text, " idref=\""), &id)) {
        if (id < MOST_SYMBOLS) {
            ARRAY_REACH(xml->image_of_symbol, id);
            if (!xml->in_arcs || !xml->image_of_symbol.items[id].len)
                xml->image_of_symbol.items[id] = xml->image;
        }
    } else {
        return XML_NOT_OURS;
    }
    return XML_STRUCTURE;
}

void opreport_xml_free(struct opreport_xml *xml)
{
    intern_free(&xml->images);
    ARRAY_FREE(xml->image_of_symbol);
    *xml = (struct opreport_xml){0};
}
