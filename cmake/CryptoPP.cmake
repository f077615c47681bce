# Defines npemu::cryptopp, if Crypto++ is installed. The crypto unit computes with it.
# The archive is preferred: each run starts an emulator, and would otherwise wait for the whole library to load.

find_path(CRYPTOPP_INCLUDE_DIR cryptopp/cryptlib.h)
find_library(NPEMU_CRYPTOPP_LIBRARY NAMES libcryptopp.a cryptopp crypto++)
if(CRYPTOPP_INCLUDE_DIR AND NPEMU_CRYPTOPP_LIBRARY AND NOT TARGET npemu::cryptopp)
    add_library(npemu::cryptopp INTERFACE IMPORTED GLOBAL)
    target_include_directories(npemu::cryptopp INTERFACE ${CRYPTOPP_INCLUDE_DIR})
    target_link_libraries(npemu::cryptopp INTERFACE ${NPEMU_CRYPTOPP_LIBRARY})
endif()
