# What `cmake --install` adds for find_package(npemu): the chip's library and headers.

include(CMakePackageConfigHelpers)
set(package_folder lib/cmake/npemu)
# A build with the binding is the Python package's. It installs these only for `--component library`.
set(component COMPONENT library)
if(NPEMU_BINDING)
    list(APPEND component EXCLUDE_FROM_ALL)
endif()

set_target_properties(npemu_chip PROPERTIES EXPORT_NAME chip)
install(TARGETS npemu_chip EXPORT npemuTargets ARCHIVE DESTINATION lib ${component})
install(DIRECTORY emulator/ DESTINATION include/npemu ${component}
    FILES_MATCHING PATTERN *.hpp PATTERN host EXCLUDE)
install(EXPORT npemuTargets NAMESPACE npemu:: DESTINATION ${package_folder} ${component})

if(TARGET npemu::cryptopp)
    set(NPEMU_HAS_CRYPTO_UNIT ON)
else()
    set(NPEMU_HAS_CRYPTO_UNIT OFF)
endif()
configure_file(cmake/npemuConfig.cmake.in package/npemuConfig.cmake @ONLY)
write_basic_package_version_file(package/npemuConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES
    ${PROJECT_BINARY_DIR}/package/npemuConfig.cmake ${PROJECT_BINARY_DIR}/package/npemuConfigVersion.cmake
    cmake/Require.cmake cmake/SystemC.cmake cmake/systemc_probe.cpp cmake/CryptoPP.cmake
    DESTINATION ${package_folder} ${component})
