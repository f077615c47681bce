add_library(npemu_warnings INTERFACE)
add_library(npemu::warnings ALIAS npemu_warnings)
target_compile_options(npemu_warnings INTERFACE
    -Wall -Wextra -Wpedantic -Wshadow -Wnon-virtual-dtor -Wimplicit-fallthrough)
