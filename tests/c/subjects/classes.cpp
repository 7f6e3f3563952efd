#include <algorithm>
#include <cstdint>
#include <vector>

struct range { int32_t low, high; };
enum class End { Low, High };

extern "C" int32_t nth(const int32_t *items, size_t count, range within, End end) {
    std::vector<int32_t> sorted(items, items + count);
    std::sort(sorted.begin(), sorted.end());
    return (end == End::Low ? sorted.at(0) : sorted.back()) ^ within.low; /* empty */
}
