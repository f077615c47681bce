// SystemC's library supplies main(), so the tests start from sc_main().
#define BOOST_TEST_MODULE emulator
#define BOOST_TEST_NO_MAIN
#include <boost/test/unit_test.hpp>
#include <systemc>

int sc_main(int argc, char* argv[]) { return boost::unit_test::unit_test_main(init_unit_test, argc, argv); }
