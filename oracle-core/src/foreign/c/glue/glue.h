/* What the generated call needs. It follows the user's source, in C or C++ of any standard, so it
 * names no type from a header. */

#ifdef __cplusplus
#include <type_traits>
#define ORACLE_TYPE(x) std::remove_cv<__typeof__(x)>::type
#define ORACLE_CHECK(holds) static_assert(holds, "")
#define ORACLE_IS(x, T) std::is_same<ORACLE_TYPE(x), T>::value
#define ORACLE_INTEGER(x) (std::is_integral<ORACLE_TYPE(x)>::value || ORACLE_ENUM(x))
#define ORACLE_ENUM(x) std::is_enum<ORACLE_TYPE(x)>::value
#define ORACLE_BOOL(x) ORACLE_IS(x, bool)
#define ORACLE_SIGNED(x) std::is_signed<ORACLE_TYPE(x)>::value
#define ORACLE_POINTER(x) std::is_pointer<ORACLE_TYPE(x)>::value
#define ORACLE_ARRAY(x) std::is_array<ORACLE_TYPE(x)>::value
#define ORACLE_STRUCT(x) (std::is_class<ORACLE_TYPE(x)>::value && std::is_trivially_copyable<ORACLE_TYPE(x)>::value)
#define ORACLE_ZERO {}
extern "C" {
#else
/* An enum is compatible with an integer type, but not with another enum. */
enum oracle_unsigned { oracle_zero };
enum oracle_signed { oracle_negative = -1 };
#define ORACLE_CHECK(holds) (void)sizeof(struct { int oracle_check : (holds) ? 1 : -1; })
#define ORACLE_IS(x, T) __builtin_types_compatible_p(__typeof__(x), T)
#define ORACLE_INTEGER(x) (__builtin_classify_type(x) >= 1 && __builtin_classify_type(x) <= 4)
#define ORACLE_ENUM(x) \
    ((ORACLE_IS(x, unsigned) && !ORACLE_IS(x, enum oracle_unsigned)) || (ORACLE_IS(x, int) && !ORACLE_IS(x, enum oracle_signed)))
#define ORACLE_BOOL(x) ORACLE_IS(x, _Bool)
#define ORACLE_SIGNED(x) ((__typeof__(x))-1 < (__typeof__(x))1)
#define ORACLE_POINTER(x) (__builtin_classify_type(x) == 5 && ORACLE_IS(x, __typeof__(1 ? (x) : (x))))
#define ORACLE_ARRAY(x) (__builtin_classify_type(x) != 12 && !ORACLE_IS(x, __typeof__(&(x)[0])))
#define ORACLE_STRUCT(x) (__builtin_classify_type(x) == 12)
#define ORACLE_ZERO {0}
#endif

#define ORACLE_NUMBER(x) (ORACLE_INTEGER(x) && !ORACLE_BOOL(x))
/* Plain `char` and enums are signed on some machines, and not on others. */
#define ORACLE_SIZED(x, size, is_signed) \
    (ORACLE_NUMBER(x) && sizeof(x) == size && (ORACLE_SIGNED(x) == is_signed || ORACLE_IS(x, char) || ORACLE_ENUM(x)))
#define ORACLE_TO(x, T) (ORACLE_IS(x, T *) || ORACLE_IS(x, const T *))
#define ORACLE_BYTES(x, T) (ORACLE_TO(x, T) || ORACLE_TO(x, char) || ORACLE_TO(x, void))

/* A variable that can be written to, even if its type is `const`. */
#define ORACLE_SPACE(name, T) char name[sizeof(T)] __attribute__((aligned(64)))
#define ORACLE_AT(x) ((void *)&(x))

void oracle_call(void);
void oracle_get(void *, __SIZE_TYPE__);
void oracle_put(const void *, __SIZE_TYPE__);
void oracle_put_text(const char *);
void oracle_put_integer(long long);
long long oracle_get_integer(void);
long long oracle_length(long long);
void oracle_set(void *, __SIZE_TYPE__, long long, int);
void *oracle_allocate(void *, long long, int);
int oracle_enter(void);
void oracle_leave(void);

#ifdef __cplusplus
}
#endif
