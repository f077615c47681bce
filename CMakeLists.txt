cmake_minimum_required(VERSION 3.22...3.31)
file(STRINGS tools/npemu/version.py version REGEX "^__version__")
string(REGEX MATCH "[0-9]+(\\.[0-9]+)*" version "${version}")
project(npemu VERSION ${version} LANGUAGES CXX)

option(NPEMU_CRYPTO_UNIT "Build the crypto unit, if Crypto++ is installed" ON)
option(NPEMU_BINDING "Build the Python binding of Crypto++; it needs nanobind" OFF)
option(NPEMU_SANITIZE "Build the emulator with the address and undefined-behaviour sanitizers" OFF)

# Inside another project, the build type, the tests and what is installed are that project's.
if(PROJECT_IS_TOP_LEVEL)
    option(BUILD_TESTING "Build the emulator's unit tests, if Boost.Test is installed" ON)
    set(NPEMU_TESTING ${BUILD_TESTING})
    if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
        set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
    endif()
    set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

include(cmake/Warnings.cmake)
include(cmake/Dependencies.cmake)

# What the Python package needs, and no tests. It installs relative to the folder that holds the package.
add_custom_target(npemu-package)

# The binding comes before the sanitizers, whose run-time library Python does not load.
if(NPEMU_BINDING)
    include(cmake/Binding.cmake)
endif()
if(NPEMU_SANITIZE)
    add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer -g)
    add_compile_definitions(_GLIBCXX_ASSERTIONS)
    add_link_options(-fsanitize=address,undefined)
endif()

add_subdirectory(emulator)
add_dependencies(npemu-package npemu-emulator)
if(NOT PROJECT_IS_TOP_LEVEL)
    return()
endif()

install(TARGETS npemu-emulator RUNTIME DESTINATION npemu/bin)
include(cmake/Package.cmake)

enable_testing()
if(BUILD_TESTING AND Boost_unit_test_framework_FOUND)
    add_subdirectory(tests/emulator)
elseif(BUILD_TESTING)
    message(STATUS "The unit tests are left out, as Boost.Test was not found. "
                   "On Debian or Ubuntu, install libboost-test-dev.")
endif()
