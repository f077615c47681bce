# Defines npemu::systemc. Debian's SystemC has no CMake package, so look for the files themselves.

find_path(SYSTEMC_INCLUDE_DIR systemc.h HINTS ENV SYSTEMC_HOME PATH_SUFFIXES include)
find_library(SYSTEMC_LIBRARY systemc HINTS ENV SYSTEMC_HOME PATH_SUFFIXES lib lib64 lib-linux64)
npemu_require(SYSTEMC_INCLUDE_DIR "SystemC" libsystemc-dev)
npemu_require(SYSTEMC_LIBRARY "SystemC" libsystemc-dev)
find_package(Threads REQUIRED)

add_library(npemu::systemc INTERFACE IMPORTED GLOBAL)
target_include_directories(npemu::systemc INTERFACE ${SYSTEMC_INCLUDE_DIR})
target_link_libraries(npemu::systemc INTERFACE ${SYSTEMC_LIBRARY} Threads::Threads)

# The library links only against code that claims the C++ standard that it was itself built with.
# SC_CPLUSPLUS makes that claim, so try each standard until one links.
if(NOT SYSTEMC_CPLUSPLUS)
    foreach(standard 201703L 202002L 201402L 201103L)
        try_compile(systemc_links ${PROJECT_BINARY_DIR}/systemc-probe
            SOURCES ${CMAKE_CURRENT_LIST_DIR}/systemc_probe.cpp
            COMPILE_DEFINITIONS -DSC_CPLUSPLUS=${standard}
            LINK_LIBRARIES npemu::systemc
            OUTPUT_VARIABLE systemc_log)
        if(systemc_links)
            set(SYSTEMC_CPLUSPLUS ${standard} CACHE STRING "The C++ standard that SystemC was built with" FORCE)
            break()
        endif()
    endforeach()
endif()
if(NOT SYSTEMC_CPLUSPLUS)
    message(FATAL_ERROR "${systemc_log}\nCannot build against ${SYSTEMC_LIBRARY}. SystemC 2.3.4 or later is needed.")
endif()
message(STATUS "Found SystemC: ${SYSTEMC_LIBRARY}, built as C++ ${SYSTEMC_CPLUSPLUS}")
target_compile_definitions(npemu::systemc INTERFACE SC_CPLUSPLUS=${SYSTEMC_CPLUSPLUS})
