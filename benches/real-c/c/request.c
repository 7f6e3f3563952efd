#include "picohttpparser.c"

enum status { COMPLETE, PARTIAL, INVALID };
struct request { enum status status; size_t length, method, path, headers; int minor; };

struct request read_request(const char *bytes, size_t length) {
    struct phr_header headers[16];
    struct request read = {.headers = 16};
    const char *method, *path;
    int used = phr_parse_request(bytes, length, &method, &read.method, &path, &read.path, &read.minor, headers, &read.headers, 0);
    read.length = used;
    return used >= 0 ? read : (struct request){used == -2 ? PARTIAL : INVALID};
}
