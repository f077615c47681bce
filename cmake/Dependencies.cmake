# The emulator's libraries. Each one that is missing is reported with its Debian package.

function(npemu_require found what package)
    if(NOT ${found})
        message(FATAL_ERROR "${what} was not found. On Debian or Ubuntu, install ${package}; "
                            "if it is installed elsewhere, add its prefix to CMAKE_PREFIX_PATH.")
    endif()
endfunction()

# Boost_FOUND may be true while a component is missing, so each component is tested by itself.
find_package(Boost 1.74 CONFIG QUIET COMPONENTS program_options)
npemu_require(Boost_program_options_FOUND "Boost.Program_options 1.74 or later" libboost-program-options-dev)
if(BUILD_TESTING)
    find_package(Boost 1.74 CONFIG QUIET COMPONENTS unit_test_framework)
endif()

find_package(nlohmann_json 3.10 QUIET)
npemu_require(nlohmann_json_FOUND "nlohmann-json 3.10 or later" nlohmann-json3-dev)

include(${CMAKE_CURRENT_LIST_DIR}/SystemC.cmake)
