/* Noting how and where a call dies, for the parent to report. */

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
    keep_text(own.shared->death.check, kind);
    keep_text(own.shared->death.place, file);
    die("undefined", line);
}
#endif
