/* Each program returns 0, or the line of the first check that fails. */
#include <stdint.h>

#define CHECK(condition) \
    if (!(condition)) return __LINE__

/* A value that the optimiser cannot know. */
#define HIDDEN(type, value)             \
    ({                                  \
        volatile type hidden = (value); \
        hidden;                         \
    })
