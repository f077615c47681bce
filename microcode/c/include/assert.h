/* An assertion that fails is a fault, at its line. */
#undef assert
#ifdef NDEBUG
#define assert(condition) ((void)0)
#else
#define assert(condition) ((condition) ? (void)0 : __npemu_fault(2))
#endif
#define static_assert _Static_assert
