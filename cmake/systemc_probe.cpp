// Links only if SC_CPLUSPLUS is the standard that the SystemC library was built with.
#include <systemc>

static_assert(SC_VERSION_MAJOR * 10000 + SC_VERSION_MINOR * 100 + SC_VERSION_PATCH >= 20304,
              "SystemC 2.3.4 or later is needed");

int sc_main(int /*argc*/, char* /*argv*/[]) { return 0; }
