# The chip as a library, for any SystemC platform, and the executable that serves it to the Python tools.
add_library(npemu_chip STATIC
  isa/command.cpp isa/decode.cpp isa/operand.cpp isa/polynomial.cpp
  engine/compose.cpp engine/control_store.cpp engine/datapath.cpp engine/execute.cpp engine/inspect.cpp
  engine/issue.cpp engine/local_csrs.cpp engine/messages.cpp engine/microengine.cpp engine/operands.cpp
  engine/dependences.cpp engine/micro_ops.cpp engine/sbox.cpp engine/shortcuts.cpp engine/stretch.cpp
  engine/stretch_compiler.cpp
  fabric/calendar.cpp fabric/command_arbiter.cpp fabric/data_bus.cpp
  memory/cap.cpp memory/controller.cpp memory/dram_channel.cpp memory/scratch_rings.cpp
  memory/scratch_unit.cpp memory/sram_channel.cpp
  media/msf.cpp media/receiver.cpp media/transmitter.cpp
  probe/incidents.cpp probe/trace.cpp probe/traffic.cpp
  chip.cpp host_socket.cpp image.cpp)
add_library(npemu::chip ALIAS npemu_chip)
target_include_directories(npemu_chip PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}> $<INSTALL_INTERFACE:include/npemu>)
target_compile_features(npemu_chip PUBLIC cxx_std_20)
target_link_libraries(npemu_chip PUBLIC npemu::systemc Boost::headers
  PRIVATE $<BUILD_INTERFACE:nlohmann_json::nlohmann_json> $<BUILD_INTERFACE:npemu::warnings>)
if(TARGET npemu::cryptopp)
  target_sources(npemu_chip PRIVATE crypto/algorithms.cpp crypto/crypto_unit.cpp crypto/slot.cpp)
  target_compile_definitions(npemu_chip PRIVATE NPEMU_HAS_CRYPTOPP)
  target_link_libraries(npemu_chip PRIVATE npemu::cryptopp)
endif()
# These have large headers of their own, and seldom change.
set_source_files_properties(image.cpp crypto/algorithms.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

add_executable(npemu-emulator main.cpp host/channel.cpp host/replies.cpp host/requests.cpp host/search.cpp
  host/server.cpp)
target_link_libraries(npemu-emulator PRIVATE
  npemu_chip Boost::program_options nlohmann_json::nlohmann_json npemu::warnings)

# For --sources. A change to any other source rebuilds the library.
file(GLOB sources main.cpp host/*pp host/*.inc)
set(digest ${CMAKE_CURRENT_BINARY_DIR}/sources_digest.cpp)
add_custom_command(OUTPUT ${digest} DEPENDS ${sources} npemu_chip VERBATIM
  COMMAND ${CMAKE_COMMAND} -DFOLDER=${CMAKE_CURRENT_SOURCE_DIR} -DOUTPUT=${digest}
          -P ${PROJECT_SOURCE_DIR}/cmake/SourcesDigest.cmake)
target_sources(npemu-emulator PRIVATE ${digest})
set_source_files_properties(${digest} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# As one unit each, they compile several times faster, and the hot path inlines across its files.
set_target_properties(npemu_chip npemu-emulator PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
