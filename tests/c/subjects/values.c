#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef enum { RED, GREEN = 5, BLUE } colour;
typedef struct { double y; int32_t x; } point;
struct shape { const char *name; point corners[2]; colour tint; int isOpen; unsigned char tag[3]; uint16_t id; point *path; int count; };

void elsewhere(void);
void never_called(void) { elsewhere(); }

/* Gives back all that it is given. */
static struct shape mirror(
    const long long wide, unsigned long size, signed char small, float ratio, bool flag, const point *at,
    struct shape shape, const char *text, const void *bytes, int count, const int16_t *restrict items, unsigned length,
    const uint8_t key[4], char *printed, size_t room, point *moved, int *flipped
) {
    int sum = key[0] + key[3];
    for (int i = 0; i < count; i++) sum += ((const uint8_t *)bytes)[i];
    for (unsigned i = 0; i < length; i++) sum += items[i];
    memset(printed, 0, room);
    snprintf(printed, room, "%lld %lu %d %d %zu %d", wide, size, small, flag, strlen(text), sum);
    *moved = (point){ratio, at->x ^ moved->x};
    *flipped = !*flipped;
    return shape;
}

const char *after_comma(const char *text) { return strchr(text, ','); }

point *spread(uint8_t count, size_t *length) {
    point *points = count ? malloc(count * sizeof *points) : NULL;
    for (*length = 0; *length < count; ++*length) points[*length] = (point){0.5, *length};
    return points;
}

colour next(colour tint) { return tint + 1; }
inline uint32_t narrow(const char *bytes, uint8_t length) { return length; }

int main(void) { return 1; }
