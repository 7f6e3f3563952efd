/* What Microsoft's linker would add to a Rust program or DLL, so that one links without Visual Studio. */

#include <windows.h>

#define IN_SECTION(name) __attribute__((section(name), used))

/* Unwinding names it, and calls nothing in it. */
void *type_info[1] __asm__("\"??_7type_info@@6B@\"");

ULONG _tls_index;
IN_SECTION(".tls") char _tls_start;
IN_SECTION(".tls$ZZZ") char _tls_end;
IN_SECTION(".CRT$XLA") static void *const before_callbacks;
IN_SECTION(".CRT$XLZ") static void *const after_callbacks;
const IMAGE_TLS_DIRECTORY64 _tls_used = {
    (ULONGLONG)&_tls_start, (ULONGLONG)&_tls_end, (ULONGLONG)&_tls_index, (ULONGLONG)(&before_callbacks + 1), 0, 0,
};

typedef void (*Constructor)(void);
IN_SECTION(".CRT$XCA") static const Constructor before_constructors;
IN_SECTION(".CRT$XCZ") static const Constructor after_constructors;

void _initterm(const Constructor *first, const Constructor *end);
int _crt_atexit(void (*hook)(void));

int atexit(void (*hook)(void)) { return _crt_atexit(hook); }

BOOL _DllMainCRTStartup(HINSTANCE library, DWORD reason, void *reserved) {
    if (reason == DLL_PROCESS_ATTACH) _initterm(&before_constructors, &after_constructors);
    return TRUE;
}
