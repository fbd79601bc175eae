/* opreport --xml.  Names occur only in the symbol table at the end; the elements before it
   tell which image each is in.  */
#ifndef MLFILT_FORMATS_OPREPORT_XML_H
#define MLFILT_FORMATS_OPREPORT_XML_H

#include "names/resolver.h"

extern const struct cue opreport_xml_cues[];

struct opreport_xml {
    struct intern images;
    struct span binary, image;
    ARRAY(struct span) image_of_symbol;
    bool in_arcs;
};

enum xml_line { XML_NOT_OURS, XML_STRUCTURE, XML_SYMBOL };

/* Sets *SYMBOL for XML_SYMBOL.  */
enum xml_line opreport_xml_read(struct opreport_xml *xml, struct span text, struct symbol *symbol);
void opreport_xml_free(struct opreport_xml *xml);

#endif
