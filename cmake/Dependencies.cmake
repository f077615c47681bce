# The emulator's libraries.

include(${CMAKE_CURRENT_LIST_DIR}/Require.cmake)

# Boost_FOUND may be true while a component is missing, so each component is tested by itself.
find_package(Boost 1.74 CONFIG QUIET COMPONENTS program_options)
npemu_require(Boost_program_options_FOUND "Boost.Program_options 1.74 or later" libboost-program-options-dev)
if(NPEMU_TESTING)
    find_package(Boost 1.74 CONFIG QUIET COMPONENTS unit_test_framework)
endif()

find_package(nlohmann_json 3.10 QUIET)
npemu_require(nlohmann_json_FOUND "nlohmann-json 3.10 or later" nlohmann-json3-dev)

include(${CMAKE_CURRENT_LIST_DIR}/SystemC.cmake)

if(NPEMU_CRYPTO_UNIT)
    include(${CMAKE_CURRENT_LIST_DIR}/CryptoPP.cmake)
endif()
if(NOT TARGET npemu::cryptopp)
    message(STATUS "The crypto unit is left out. It needs NPEMU_CRYPTO_UNIT, and Crypto++: "
                   "on Debian or Ubuntu, libcrypto++-dev.")
endif()
