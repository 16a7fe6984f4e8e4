#include "formats/metadata/xml.h"

#define SPACES " \t\r\n"

typedef enum { XML_END, XML_OPEN, XML_ATTRIBUTE, XML_CONTENT, XML_CLOSE } xml_token_kind;

typedef struct {
    xml_token_kind kind;
    const uint8_t *start;
    byte_reader name, value;
} xml_token;

static bool skip_section(byte_reader *rest, const char *opening, const char *closing)
{
    if (!skip_prefix(rest, opening, strlen(opening)))
        return false;
    const uint8_t *end = memmem(rest->data, rest->left, closing, strlen(closing));
    read_bytes(rest, end ? (size_t)(end - rest->data) + strlen(closing) : SIZE_MAX);
    return true;
}

static xml_token scan_in_tag(xml_scanner *scanner)
{
    byte_reader *rest = &scanner->rest;
    read_run(rest, SPACES, true);
    xml_token token = {.kind = XML_ATTRIBUTE, .start = rest->data};
    if (skip_prefix(rest, LITERAL("/>"))) {
        token.kind = XML_CLOSE;
    } else if (skip_prefix(rest, LITERAL(">"))) {
        token.kind = XML_CONTENT;
    } else {
        token.name = read_run(rest, SPACES "=", false);
        read_run(rest, SPACES "=", true);
        uint8_t quote = (uint8_t)read_big_endian(rest, 1);
        token.value = read_until(rest, quote);
        rest->failed |= quote != '"' && quote != '\'';
    }
    scanner->in_tag = token.kind == XML_ATTRIBUTE;
    return token;
}

static xml_token scan_to_tag(xml_scanner *scanner)
{
    byte_reader *rest = &scanner->rest;
    do
        read_until(rest, '<');
    while (skip_section(rest, "!--", "-->") || skip_section(rest, "![CDATA[", "]]>") ||
           skip_section(rest, "?", "?>"));
    if (rest->failed)
        return (xml_token){.kind = XML_END};
    xml_token token = {.kind = XML_CLOSE, .start = rest->data - 1};
    if (!skip_section(rest, "/", ">")) {
        token.kind = XML_OPEN;
        token.name = read_run(rest, SPACES "/>", false);
        scanner->in_tag = true;
    }
    return token;
}

static bool next_token(xml_scanner *scanner, xml_token *token)
{
    *token = scanner->in_tag ? scan_in_tag(scanner) : scan_to_tag(scanner);
    return !scanner->rest.failed;
}

/* If the token declares the wanted namespace, its name becomes the prefix that it declares. */
static bool take_declaration(const xml_search *search, xml_token *token)
{
    return equals_text(token->value, search->wanted.space) &&
           skip_prefix(&token->name, LITERAL("xmlns:"));
}

static bool knows_prefix(const xml_search *search, byte_reader prefix)
{
    for (size_t i = 0; i < search->prefix_count; i++)
        if (equals_text(prefix, search->prefixes[i]))
            return true;
    return false;
}

/* XMP gives a prefix one meaning throughout a packet, so scopes don't matter. */
xml_search xml_search_for(byte_reader document, xml_name wanted)
{
    xml_search search = {.scanner = {.rest = document}, .wanted = wanted};
    if (!contains(search.scanner.rest, wanted.space, strlen(wanted.space)))
        return search;
    xml_scanner scanner = search.scanner;
    for (xml_token token; search.prefix_count < XML_MAX_PREFIXES && next_token(&scanner, &token);)
        if (take_declaration(&search, &token) && token.name.left < XML_PREFIX_BYTES &&
            !knows_prefix(&search, token.name))
            memcpy(search.prefixes[search.prefix_count++], token.name.data, token.name.left);
    return search;
}

static bool is_wanted(const xml_search *search, xml_token token)
{
    const char *wanted = search->wanted.name;
    size_t stem = strcspn(wanted, "*");
    if (take_declaration(search, &token))
        return stem == 0;
    return knows_prefix(search, read_until(&token.name, ':')) &&
           starts_with(token.name, wanted, stem) && (wanted[stem] || token.name.left == stem);
}

/* Reads to the end of the element that has just opened. */
static bool read_content(xml_scanner *scanner, byte_reader *content)
{
    const uint8_t *start = NULL;
    size_t depth = 1;
    for (xml_token token; next_token(scanner, &token);) {
        if (token.kind == XML_CONTENT && !start)
            start = scanner->rest.data;
        depth += token.kind == XML_OPEN;
        if (token.kind == XML_CLOSE && --depth == 0) {
            *content = between(start ? start : token.start, token.start);
            return true;
        }
    }
    return false;
}

bool xml_find(xml_search *search, xml_property *found)
{
    for (xml_token token; search->prefix_count && next_token(&search->scanner, &token);) {
        if (!is_wanted(search, token))
            continue;
        found->value = token.value;
        if (token.kind == XML_OPEN && !read_content(&search->scanner, &found->value))
            return false;
        found->whole = between(token.start, search->scanner.rest.data);
        return true;
    }
    return false;
}
