/* The worker of a C side. A parent that never runs the user's code forks a child that does, and
 * another whenever that one dies. The two share the batch of calls and the replies so far, so a
 * crash costs one fork and loses nothing. worker.rs has the other end of the exchange. */

#define _GNU_SOURCE
#define _DARWIN_C_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
#include <unwind.h>

#define WEAK __attribute__((weak))
#define ROOM (64u << 20)
#define SPARE (1u << 20)
#define FRAMES 32
#define TICK_MS 5
/* A child that has leaked this much is replaced. */
#define BLOATED (256ull << 20)
/* With more global data than this, a fork is cheaper than looking for a change. */
#define MOST_COMPARED (4u << 20)
/* How often a call that hangs is looked at, so that the same line is named each time. */
#define SAMPLES 200
#define SLOTS (1u << 15)
#define OPERANDS 256
#define OPERAND_BYTES 64

enum { VALUE, TOO_LONG, DIED };
enum { WAITING, WORKING, RENEWING };
enum { STARTS_AFRESH = 1, WANTS_OPERANDS = 2 };

struct death {
    const char *kind;
    long code;
    int frames;
    uintptr_t frame[FRAMES];
    char what[400], place[400];
};

struct shared {
    volatile int phase, is_bloated;
    volatile uint64_t calls;
    struct { uint64_t size, flags, wall_ms, cpu_ms; } batch;
    /* Where the next call starts, and where its record will. */
    size_t next, used;
    struct death death;
    unsigned char requests[ROOM], replies[ROOM + SPARE];
};

struct header { uint32_t size, tag, value; };
struct block { unsigned char *start, *end; int argument; };
struct operands { unsigned char bytes[2][OPERAND_BYTES], length, are_numbers, is_first_constant; };

/* All that the driver changes is here, so that the rest of the program's data is the user's. */
static struct {
    struct shared *shared;
    int requests, replies, is_used, is_too_long, samples;
    volatile int is_calling;
    const unsigned char *in;
    unsigned char *out;
    struct block *blocks;
    size_t block_count, block_room;
    char *stack_top;
    uint64_t stack_size;
    uintptr_t *clean;
    uint64_t steps;
    uint32_t block, matched, touched_count, operand_count;
    uint16_t touched[2 * SLOTS];
    unsigned char counts[2 * SLOTS], places[1024];
    struct operands operands[OPERANDS];
    char signal_stack[1 << 17];
} own __attribute__((aligned(8)));

void oracle_call(void);

/* Deaths */

#ifdef __linux__
extern char __executable_start[], etext[];
static int is_in_program(uintptr_t at) { return at >= (uintptr_t)__executable_start && at < (uintptr_t)etext; }
#else
static int is_in_program(uintptr_t at) { return 0; }
#endif

static _Unwind_Reason_Code add_frame(struct _Unwind_Context *context, void *to) {
    struct death *death = to;
    int is_exact = 0;
    uintptr_t at = _Unwind_GetIPInfo(context, &is_exact);
    if (is_in_program(at)) death->frame[death->frames++] = at - !is_exact;
    return death->frames < FRAMES ? _URC_NO_REASON : _URC_END_OF_STACK;
}

static void die(const char *kind, long code) {
    struct death *death = &own.shared->death;
    own.is_calling = 0;
    if (!death->kind) {
        death->kind = kind, death->code = code;
        _Unwind_Backtrace(add_frame, death);
    }
    _exit(1);
}

/* The interceptors of the C library's functions must not run inside a sanitizer's report. */
static void keep_text(char *to, const char *text) {
    for (int at = 0; text && text[at] && at < 399; at++) to[at] = text[at] == '\n' ? ' ' : text[at];
}

static void on_fault(int signal, siginfo_t *info, void *context) {
    uint64_t depth = (uintptr_t)own.stack_top - (uintptr_t)info->si_addr;
    int is_fault = signal == SIGSEGV || signal == SIGBUS;
    die(is_fault && depth < own.stack_size + (64u << 20) ? "stack" : "signal", signal);
}

/* Keeps the shallowest stack, and of those the earliest instruction. */
static void on_alarm(int signal, siginfo_t *info, void *context) {
    struct death *death = &own.shared->death, sample;
    struct itimerval often = {{0, 100}, {0, 100}};
    int at = 0;
    sample.frames = 0;
    _Unwind_Backtrace(add_frame, &sample);
    while (at < sample.frames - 1 && sample.frame[at] == death->frame[at]) at++;
    if (!own.samples || sample.frames < death->frames
        || (sample.frames == death->frames && sample.frame[at] < death->frame[at])) {
        for (at = 0; at < sample.frames; at++) death->frame[at] = sample.frame[at];
        death->frames = sample.frames;
    }
    if (++own.samples == SAMPLES || own.shared->batch.cpu_ms) _exit(1);
    setitimer(ITIMER_REAL, &often, 0);
}

static void on_exit_call(void) {
    fflush(stdout);
    own.shared->death.kind = "exit";
    _Unwind_Backtrace(add_frame, &own.shared->death);
}

#ifdef __GLIBC__
WEAK void __assert_fail(const char *condition, const char *file, unsigned line, const char *function) {
    keep_text(own.shared->death.what, condition);
    die("assert", SIGABRT);
}
#endif

#ifdef ORACLE_ADDRESS
const char *__asan_get_report_description(void);
void *__asan_get_report_address(void);
int __asan_get_report_access_type(void);
size_t __asan_get_report_access_size(void);
#pragma weak __asan_get_report_description
#pragma weak __asan_get_report_address
#pragma weak __asan_get_report_access_type
#pragma weak __asan_get_report_access_size

/* It is called before the report is printed, which would take far longer than the fork. */
void __asan_on_error(void) {
    struct death *death = &own.shared->death;
    unsigned char *at = __asan_get_report_address();
    long is_write = __asan_get_report_access_type(), code = __asan_get_report_access_size() ? 1 + is_write : 0;
    keep_text(death->what, __asan_get_report_description());
    for (size_t place = 0; place < own.block_count && code; place++) {
        struct block block = own.blocks[place];
        /* A read of several bytes may start inside. */
        if (at + 8 > block.end && at >= block.start && at < block.end + 8) die("past", 2 * block.argument + is_write);
        if (at < block.start && at + 8 >= block.start) die("before", 2 * block.argument + is_write);
    }
    die("memory", code);
}
#endif

#ifdef ORACLE_UNDEFINED
void __ubsan_get_current_report_data(const char **, const char **, const char **, unsigned *, unsigned *, char **);
#pragma weak __ubsan_get_current_report_data

void __ubsan_on_report(void) {
    const char *kind, *message, *file;
    unsigned line, column;
    char *address;
    __ubsan_get_current_report_data(&kind, &message, &file, &line, &column, &address);
    keep_text(own.shared->death.what, message);
    keep_text(own.shared->death.place, file);
    die("undefined", line);
}
#endif

/* Coverage, counted as the CLI's callbacks count that of Rust */

#ifdef ORACLE_COVERAGE
static uint64_t mix(uint64_t a, uint64_t b) { return ((a << 29 | a >> 35) ^ b) * 0x9e3779b97f4a7c15ull; }

/* The slots of the edges follow those of the comparisons. */
static void count(uint64_t hash, int is_edge) {
    uint32_t slot = (hash >> 32) % SLOTS + is_edge * SLOTS;
    if (!own.counts[slot]) own.touched[own.touched_count++] = slot;
    own.counts[slot] += own.counts[slot] < 255;
}

#define SITE(address) (uint32_t)((uintptr_t)(address) - (uintptr_t)oracle_call)
#define CALLER SITE(__builtin_return_address(0))

void __sanitizer_cov_trace_pc(void) {
    uint32_t block = CALLER;
    if (!own.is_calling) return;
    count(mix(own.block, block), 1);
    own.block = block, own.steps++;
}

static void note_closeness(uint32_t site, uint64_t closeness) { count(mix(mix(0, site), closeness), 0); }

/* A loop must not crowd out the comparisons that follow it. */
static int has_room(uint32_t site) {
    unsigned char *seen = &own.places[mix(0, site) >> 54];
    return own.shared->batch.flags & WANTS_OPERANDS && *seen < 8 && ++*seen;
}

/* With a length beyond the room, each is a text that ends at its NUL. */
static void keep(const void *a, const void *b, size_t length, int are_numbers, int is_first_constant) {
    struct operands *kept = &own.operands[own.operand_count];
    if (own.operand_count == OPERANDS) return;
    own.operand_count++;
    for (int side = 0; side < 2; side++) {
        const unsigned char *from = side ? b : a;
        for (size_t at = 0, has_ended = 0; at < OPERAND_BYTES; at++) {
            kept->bytes[side][at] = has_ended || at >= length ? 0 : from[at];
            has_ended = length > OPERAND_BYTES && !kept->bytes[side][at];
        }
    }
    kept->length = length, kept->are_numbers = are_numbers, kept->is_first_constant = is_first_constant;
}

static void numbers(uint32_t site, uint64_t a, uint64_t b, int width, int is_constant) {
    uint64_t gap = a > b ? a - b : b - a, unlike = 0;
    /* Addresses change from run to run. */
    if (!own.is_calling || b >> 46 == 1 || b >> 47 == 1 || (!is_constant && (a >> 46 == 1 || a >> 47 == 1))) return;
    if (is_constant && a > 0xff) {
        for (uint64_t bits = a ^ b; bits; bits >>= 8) unlike += (bits & 0xff) != 0;
        note_closeness(site, unlike);
    } else if (is_constant && width <= 4 && a >= 0x20) {
        own.matched = a == b ? own.matched + 1 : 0;
        if (a == b) note_closeness(site, own.matched < 16 ? own.matched : 16);
    } else if (!is_constant) {
        note_closeness(site, gap < 2 ? gap : gap < 4 ? 2 : gap < 8 ? 3 : 4);
    }
    if (a != b && has_room(site)) keep(&a, &b, width, 1, is_constant);
}

#define COMPARISONS(width, type) \
    void __sanitizer_cov_trace_cmp##width(type a, type b) { numbers(CALLER, a, b, width, 0); } \
    void __sanitizer_cov_trace_const_cmp##width(type a, type b) { numbers(CALLER, a, b, width, 1); }
COMPARISONS(1, uint8_t)
COMPARISONS(2, uint16_t)
COMPARISONS(4, uint32_t)
COMPARISONS(8, uint64_t)
void __sanitizer_cov_trace_cmpf(float a, float b) {}
void __sanitizer_cov_trace_cmpd(double a, double b) {}

/* `cases` has their number, their width in bits, and then each. */
void __sanitizer_cov_trace_switch(uint64_t value, uint64_t *cases) {
    if (!own.is_calling || !has_room(CALLER)) return;
    for (uint64_t at = 0; at < cases[0] && at < 32; at++) keep(&cases[2 + at], &value, cases[1] / 8, 1, 1);
}

static void texts(void *caller, const char *a, const char *b, size_t most, int ends_at_nul, int order) {
    char both[2][OPERAND_BYTES + 1] = {{0}};
    size_t same = 0, lengths[2] = {0, 0};
    if (!own.is_calling || !most || !is_in_program((uintptr_t)caller)) return;
    /* Nothing may be read beyond a NUL, or beyond `most`. */
    most = most < OPERAND_BYTES ? most : OPERAND_BYTES;
    for (int side = 0; side < 2; side++) {
        const char *from = side ? b : a;
        for (size_t *at = &lengths[side]; *at < most && (from[*at] || !ends_at_nul); ++*at) both[side][*at] = from[*at];
    }
    while (same < lengths[0] && both[0][same] == both[1][same]) same++;
    note_closeness(SITE(caller), 2 * same + (order == 0));
    /* An operand is looked for in the input, so it takes one that is long enough to be found. */
    note_closeness(~SITE(caller), (lengths[0] < 4 ? lengths[0] : 4) * 8 + (lengths[1] < 4 ? lengths[1] : 4));
    /* One call in a loop may try each word of a table. */
    if (order != 0 && has_room(SITE(caller) + 256 * (both[0][0] ^ both[1][0]))) keep(both[0], both[1], ends_at_nul ? OPERAND_BYTES + 1 : most, 0, 0);
}

void __sanitizer_weak_hook_memcmp(void *at, const char *a, const char *b, size_t n, int order) { texts(at, a, b, n, 0, order); }
void __sanitizer_weak_hook_strncmp(void *at, const char *a, const char *b, size_t n, int order) { texts(at, a, b, n, 1, order); }
void __sanitizer_weak_hook_strncasecmp(void *at, const char *a, const char *b, size_t n, int order) { texts(at, a, b, n, 1, order); }
void __sanitizer_weak_hook_strcmp(void *at, const char *a, const char *b, int order) { texts(at, a, b, -1, 1, order); }
void __sanitizer_weak_hook_strcasecmp(void *at, const char *a, const char *b, int order) { texts(at, a, b, -1, 1, order); }
#endif

/* What the generated code calls */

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

/* The child */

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
}

static void call_next(void) {
    unsigned char *value;
    own.in = own.shared->requests + own.shared->next + 4;
    own.out = own.shared->replies + own.shared->used + sizeof(struct header);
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
            shared->next = 0, shared->used = 8;
            if (own.is_used && shared->batch.flags & STARTS_AFRESH && has_changed()) renew();
        }
        shared->phase = WORKING;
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

/* The parent */

static uint64_t milliseconds(clockid_t clock) {
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return now.tv_sec * 1000ull + now.tv_nsec / 1000000;
}

static uint64_t resident(pid_t child) {
    char text[100] = {0};
    unsigned long long pages = 0;
    int file;
    snprintf(text, sizeof text, "/proc/%d/statm", (int)child);
    if ((file = open(text, O_RDONLY)) < 0) return 0;
    if (read(file, text, sizeof text - 1) > 0) sscanf(text, "%*s %llu", &pages);
    close(file);
    return pages * sysconf(_SC_PAGESIZE);
}

/* Gives the child's status once it has ended, which closes `alive`. */
static int watch(pid_t child, int alive, uint64_t memory) {
    struct shared *shared = own.shared;
    struct pollfd end = {alive, POLLIN, 0};
    uint64_t call = 0, since = 0, cpu_since = 0, stopped = 0;
    clockid_t cpu = CLOCK_MONOTONIC;
    int status = 0;
#ifdef __linux__
    clock_getcpuclockid(child, &cpu);
#endif
    while (poll(&end, 1, TICK_MS) <= 0) {
        uint64_t now = milliseconds(CLOCK_MONOTONIC), used;
        /* What the child has started may hold the pipe. */
        if (waitpid(child, &status, WNOHANG) == child) return status;
        if (stopped && now > stopped + 1000) kill(child, SIGKILL);
        if (stopped || shared->phase != WORKING) continue;
        used = resident(child);
        shared->is_bloated = used > BLOATED;
        if (call != shared->calls) {
            call = shared->calls, since = now, cpu_since = milliseconds(cpu);
        } else if (used > memory) {
            shared->death.kind = "out of memory", stopped = now;
            kill(child, SIGKILL);
        } else if (now - since >= shared->batch.wall_ms
                   || (shared->batch.cpu_ms && milliseconds(cpu) - cpu_since >= shared->batch.cpu_ms)) {
            shared->death.kind = "hang", stopped = now;
            kill(child, SIGALRM);
        }
    }
    while (waitpid(child, &status, 0) < 0 && errno == EINTR) {}
    return status;
}

/* As lines: the kind, a number, two texts, and the addresses of the frames. */
static void put_death(int status) {
    struct shared *shared = own.shared;
    struct death *death = &shared->death;
    char *text = (char *)shared->replies + shared->used + sizeof(struct header);
    if (!death->kind) death->kind = WIFSIGNALED(status) ? "signal" : "exit";
    if (!death->code && (death->kind[0] == 's' || death->kind[0] == 'e')) {
        death->code = WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status);
    }
    text += sprintf(text, "%s\n%ld\n%.399s\n%.399s", death->kind, death->code, death->what, death->place);
    for (int at = 0; at < death->frames; at++) text += sprintf(text, "\n%#llx", (unsigned long long)death->frame[at]);
    own.out = (unsigned char *)text;
    commit(DIED, own.out);
    /* Each further hang would cost as much. */
    if (death->kind[0] == 'h') shared->next = shared->batch.size;
}

int main(int count, char **arguments) {
    struct rlimit limit = {0, 0};
    struct death unused = {0};
    struct shared *shared = mmap(0, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANON | MAP_NORESERVE, -1, 0);
    uint64_t memory = count == 2 ? strtoull(arguments[1], 0, 10) : 0;
    if (shared == MAP_FAILED || !memory) return perror("the worker can't start"), 1;
    own.shared = shared, own.stack_top = (char *)&limit;
    setrlimit(RLIMIT_CORE, &limit);
    getrlimit(RLIMIT_STACK, &limit);
    own.stack_size = limit.rlim_cur < 1u << 30 ? limit.rlim_cur : 1u << 30;
    /* The user's code reads nothing, and prints only to standard error. */
    own.requests = fcntl(0, F_DUPFD_CLOEXEC, 100), own.replies = fcntl(1, F_DUPFD_CLOEXEC, 100);
    dup2(open("/dev/null", O_RDONLY), 0), dup2(2, 1);
    setvbuf(stdout, 0, _IOLBF, 0);
    /* What is set up on first use is then not set up again in each child. */
    _Unwind_Backtrace(add_frame, &unused);
    has_changed();
    for (;;) {
        int alive[2], status;
        pid_t child;
        memset(&shared->death, 0, sizeof shared->death);
        shared->is_bloated = 0;
        if (pipe(alive) || (child = fork()) < 0) return perror("the worker can't fork"), 1;
        if (!child) serve();
        close(alive[1]);
        status = watch(child, alive[0], memory);
        close(alive[0]);
        if (shared->phase == WAITING) _exit(status != 0);
        if (shared->phase == WORKING && shared->next < shared->batch.size) put_death(status);
    }
}
