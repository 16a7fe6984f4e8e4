/* Finds properties in XMP, which writes each as an XML attribute or as an element. It never fails:
 * what it can't follow it doesn't find. */
#ifndef SVDIMG_FORMATS_METADATA_XML_H
#define SVDIMG_FORMATS_METADATA_XML_H

#include "formats/common/bytes.h"

typedef struct {
    const char *space; /* the namespace's URI */
    /* A closing * stands for any ending. Alone, it also finds the namespace's declarations. */
    const char *name;
} xml_name;

typedef struct {
    byte_reader rest;
    bool in_tag;
} xml_scanner;

enum { XML_MAX_PREFIXES = 8, XML_PREFIX_BYTES = 64 };

typedef struct {
    xml_scanner scanner;
    xml_name wanted;
    char prefixes[XML_MAX_PREFIXES][XML_PREFIX_BYTES]; /* that stand for the namespace */
    size_t prefix_count;
} xml_search;

typedef struct {
    byte_reader whole;
    byte_reader value; /* between the quotes, or the tags */
} xml_property;

xml_search xml_search_for(byte_reader document, xml_name wanted);

/* The caller may overwrite what has been found, and search on. */
bool xml_find(xml_search *search, xml_property *found);

#endif
