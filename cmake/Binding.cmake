# npemu.ciphers._cryptopp

find_path(CRYPTOPP_INCLUDE_DIR cryptopp/cryptlib.h)
find_library(CRYPTOPP_LIBRARY NAMES cryptopp crypto++)
npemu_require(CRYPTOPP_INCLUDE_DIR "Crypto++" libcrypto++-dev)
npemu_require(CRYPTOPP_LIBRARY "Crypto++" libcrypto++-dev)

find_package(Python 3.11 QUIET COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
npemu_require(Python_FOUND "Python 3.11 or later, with its headers," python3-dev)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
    OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

# The stable ABI is used only for a wheel, and from Python 3.12 on.
nanobind_add_module(_cryptopp STABLE_ABI NB_SUPPRESS_WARNINGS ciphers/binding.cpp)
target_include_directories(_cryptopp SYSTEM PRIVATE ${CRYPTOPP_INCLUDE_DIR})
target_link_libraries(_cryptopp PRIVATE ${CRYPTOPP_LIBRARY} npemu::warnings)
add_dependencies(npemu-package _cryptopp)
install(TARGETS _cryptopp LIBRARY DESTINATION npemu/ciphers)
