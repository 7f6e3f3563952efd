/* What the generated call uses to read its arguments and to write its results. */

void oracle_get(void *to, size_t size) {
    memcpy(to, own.in, size);
    own.in += size;
}

void oracle_put(const void *from, size_t size) {
    if (own.out > own.shared->replies + ROOM || size > (size_t)(own.shared->replies + ROOM - own.out)) die("oversized", 0);
    if (size) memcpy(own.out, from, size);
    own.out += size;
}

long long oracle_get_integer(void) {
    long long value;
    __builtin_memcpy(&value, own.in, 8);
    own.in += 8;
    return value;
}

void oracle_put_integer(long long value) { oracle_put(&value, 8); }

/* Of a result, which is then no null pointer. */
long long oracle_length(long long length) {
    if (length < 0 || length > ROOM) die("oversized", 0);
    return length;
}

void oracle_put_text(const char *text) {
    size_t length = text ? strlen(text) : 0;
    oracle_put_integer(text ? (long long)length : -1);
    oracle_put(text, length);
}

/* Into an integer of any size. A length must fit in `bits`. */
void oracle_set(void *to, size_t size, long long value, int bits) {
    own.is_too_long |= bits < 63 && value >> bits;
    switch (size) {
    case 1: *(int8_t *)to = value; break;
    case 2: *(int16_t *)to = value; break;
    case 4: *(int32_t *)to = value; break;
    case 8: *(int64_t *)to = value; break;
    default: own.is_too_long = 1;
    }
}

/* Points `pointer` at exactly `size` bytes, or at nothing if that is negative. */
void *oracle_allocate(void *pointer, long long size, int argument) {
    unsigned char *start = 0;
    if (size >= 0) {
        if (own.block_count == own.block_room) {
            own.block_room = 2 * own.block_room + 16;
            own.blocks = realloc(own.blocks, own.block_room * sizeof *own.blocks);
        }
        /* A block of no bytes would get one that may be read. */
        start = malloc(size ? size : 16);
        if (!start || !own.blocks) die("out of memory", 0);
        start += size ? 0 : 16;
        own.blocks[own.block_count++] = (struct block){start, start + size, argument};
    }
    return *(void **)pointer = start;
}

int oracle_enter(void) {
    errno = 0;
    return own.is_calling = !own.is_too_long;
}

void oracle_leave(void) {
    own.is_calling = 0;
    /* The alarm has woken a call that was waiting. */
    if (own.samples) _exit(1);
}
