cmake_minimum_required(VERSION 3.22)
project(platform LANGUAGES CXX)

# Either build npemu from its sources, inside this project, or use one that has been installed.
if(NPEMU_SOURCES)
    add_subdirectory(${NPEMU_SOURCES} npemu EXCLUDE_FROM_ALL)
else()
    find_package(npemu REQUIRED)
endif()

add_executable(platform platform.cpp)
target_link_libraries(platform PRIVATE npemu::chip)
