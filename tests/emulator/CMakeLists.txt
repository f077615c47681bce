add_executable(emulator-units units_main.cpp embedding_units.cpp fabric_units.cpp isa_units.cpp platform_units.cpp)
target_link_libraries(emulator-units PRIVATE npemu_chip Boost::unit_test_framework npemu::warnings)
set_target_properties(emulator-units PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

foreach(suite isa_units fabric_units platform_units)
    add_test(NAME ${suite} COMMAND emulator-units --run_test=${suite})
endforeach()
foreach(case settling_after_timed_starts_changes_nothing a_period_may_be_shorter_than_the_resolution
        words_may_be_in_the_hosts_order a_frame_wakes_an_idle_chip)
    add_test(NAME ${case} COMMAND emulator-units --run_test=embedding_units/${case})
endforeach()
