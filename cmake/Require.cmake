# Reports a missing library with its Debian package.

function(npemu_require found what package)
    if(NOT ${found})
        message(FATAL_ERROR "${what} was not found. On Debian or Ubuntu, install ${package}; "
                            "if it is installed elsewhere, add its prefix to CMAKE_PREFIX_PATH.")
    endif()
endfunction()
