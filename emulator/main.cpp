// npemu-emulator: one chip, driven by the Python tools over a descriptor.
#include <boost/program_options.hpp>
#include <csignal>
#include <cstdlib>
#include <iostream>
#include <systemc>

#ifdef __linux__
#include <sys/prctl.h>
#endif

#include "host/server.hpp"

const char* sources_digest();  // written by cmake/SourcesDigest.cmake

int sc_main(int argc, char* argv[]) {
    namespace options = boost::program_options;
    int descriptor = -1;
    options::options_description description("npemu starts this program itself. Options");
    description.add_options()("fd", options::value(&descriptor)->required(),
                              "the socket to serve requests on")(
        "sources", "print the SHA-256 of the sources that it was built from");
    try {
        options::variables_map values;
        options::store(options::parse_command_line(argc, argv, description), values);
        if (values.contains("sources")) {
            std::cout << sources_digest() << "\n";
            return 0;
        }
        options::notify(values);
    } catch (const options::error& error) {
        std::cerr << error.what() << "\n" << description;
        return 2;
    }
    return npemu::host::serve(descriptor);
}

int main(int argc, char* argv[]) {
    setenv("SYSTEMC_DISABLE_COPYRIGHT_MESSAGE", "1", 1);
    // A client that has gone shows as a failed write.
    static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
    // Forks that have ended are reaped at once, also those that outlive the fork that made them.
    static_cast<void>(std::signal(SIGCHLD, SIG_IGN));
#ifdef __linux__
    prctl(PR_SET_CHILD_SUBREAPER, 1);
#endif
    return sc_core::sc_elab_and_sim(argc, argv);
}
