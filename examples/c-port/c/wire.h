#ifndef WIRE_H
#define WIRE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct endpoint {
    uint8_t address[4];
    uint16_t port;
};

/* Fletcher's checksum of 16 bits. */
uint16_t checksum(const char *bytes, size_t length);

/* Expands pairs of a count and a byte. Gives the length, or -1 if a pair is cut short or does not fit. */
int expand(const uint8_t *pairs, size_t length, uint8_t *out, size_t room);

/* Reads "10.0.0.1:80". `out` is left alone if the text is not of that form. */
bool parse_endpoint(const char *text, struct endpoint *out);

#endif
