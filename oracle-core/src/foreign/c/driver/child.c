/* The child, which reads each batch and makes its calls. */

static void put_coverage(void) {
#ifdef ORACLE_COVERAGE
    uint32_t *feature = (uint32_t *)(own.out + 16);
    oracle_put_integer(own.steps);
    oracle_put_integer(own.touched_count);
    for (uint32_t at = 0; at < own.touched_count; at++) {
        uint32_t slot = own.touched[at], n = own.counts[slot];
        uint32_t often = n < 4 ? n - 1 : n < 8 ? 3 : n < 16 ? 4 : n < 32 ? 5 : n < 128 ? 6 : 7;
        uint32_t id = slot < SLOTS ? slot : (1 << 16) + 8 * (slot - SLOTS) + often;
        __builtin_memcpy(feature + at, &id, 4);
        own.counts[slot] = 0;
    }
    own.out += 4 * own.touched_count;
    oracle_put(own.operands, own.operand_count * sizeof *own.operands);
    if (own.shared->batch.flags & WANTS_OPERANDS) memset(own.places, 0, sizeof own.places);
    own.steps = own.block = own.matched = own.touched_count = own.operand_count = 0;
#endif
}

/* Ends the record of the next call, whose value ends at `value`. */
static void commit(uint32_t tag, unsigned char *value) {
    struct shared *shared = own.shared;
    unsigned char *start = shared->replies + shared->used;
    struct header header = {own.out - start, tag, value - start};
    uint32_t size;
    __builtin_memcpy(start, &header, sizeof header);
    __builtin_memcpy(&size, shared->requests + shared->next, 4);
    shared->used += header.size, shared->next += 4 + size;
    shared->answered += tag != SPARED, shared->died += tag == DIED;
}

static void call_next(void) {
    unsigned char *value;
    own.in = own.shared->requests + own.shared->next + 4;
    own.out = own.shared->replies + own.shared->used + sizeof(struct header);
    if (own.shared->died >= MANY_DEATHS && 4 * own.shared->died > own.shared->answered) return commit(SPARED, own.out);
    own.is_too_long = 0, own.is_used = 1;
    own.shared->calls++;
    oracle_call();
    for (; own.block_count; own.block_count--) {
        struct block block = own.blocks[own.block_count - 1];
        free(block.start - (block.start == block.end ? 16 : 0));
    }
    value = own.out;
    put_coverage();
    commit(own.is_too_long ? TOO_LONG : VALUE, value);
}

/* Compares the user's global variables with `clean`, or else makes that copy. This object is linked
 * first, so they lie between its own and the end. */
static int has_changed(void) {
#ifdef __linux__
    static volatile uintptr_t first_datum = 1;
    extern char _edata[], _end[];
    uintptr_t ranges[2][2] = {{(uintptr_t)&first_datum, (uintptr_t)_edata}, {(uintptr_t)(&own + 1), (uintptr_t)_end}};
    uintptr_t size = ranges[0][1] - ranges[0][0] + ranges[1][1] - ranges[1][0], change = 0, *copy = own.clean;
    if (size > MOST_COMPARED) return 1;
    if (!copy) copy = own.clean = malloc(size + 16), change = 1;
    for (int range = 0, is_first = change; range < 2; range++) {
        for (uintptr_t at = ranges[range][0]; at < ranges[range][1]; at += sizeof at, copy++) {
            if (is_first) *copy = *(volatile uintptr_t *)at;
            change |= *copy ^ *(volatile uintptr_t *)at;
        }
    }
    return change != 0;
#else
    return 1;
#endif
}

static void renew(void) {
    fflush(stdout);
    own.shared->phase = RENEWING;
    _exit(0);
}

static void transfer(int file, unsigned char *bytes, size_t size) {
    while (size) {
        ssize_t done = file == own.requests ? read(file, bytes, size) : write(file, bytes, size);
        if (done < 0 && errno == EINTR) continue;
        if (done <= 0) _exit(0);
        bytes += done, size -= done;
    }
}

static void serve(void) {
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP};
    struct shared *shared = own.shared;
    stack_t stack = {.ss_sp = own.signal_stack, .ss_size = sizeof own.signal_stack};
    struct sigaction action = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    sigaltstack(&stack, 0);
    for (size_t at = 0; at < sizeof faults / sizeof *faults; at++) sigaction(faults[at], &action, 0);
    action.sa_sigaction = on_alarm;
    sigaction(SIGALRM, &action, 0);
    atexit(on_exit_call);
    for (;;) {
        uint64_t size;
        if (shared->phase == WAITING) {
            transfer(own.requests, (unsigned char *)&shared->batch, sizeof shared->batch);
            transfer(own.requests, shared->requests, shared->batch.size);
            shared->next = 0, shared->used = 8, shared->answered = shared->died = 0;
            if (own.is_used && shared->batch.flags & STARTS_AFRESH && has_changed()) renew();
        }
        /* The parent's clock starts again, or it would count the wait as part of the last call. */
        shared->calls++, shared->phase = WORKING;
        /* The calls that there is no room to answer are asked for again. */
        while (shared->next < shared->batch.size && shared->used < SPARE) {
            if (shared->is_bloated && own.is_used) renew();
            call_next();
        }
        fflush(stdout);
        shared->phase = WAITING;
        size = shared->used - 8;
        __builtin_memcpy(shared->replies, &size, 8);
        transfer(own.replies, shared->replies, shared->used);
    }
}
