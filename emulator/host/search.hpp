// A debugger's breaks and watches. They are tested between cycles, so they cannot change a run.
#pragma once

#include <functional>

#include "host/requests.hpp"

namespace npemu::host {

class Search {
public:
    using Read = std::function<std::vector<unsigned char>(const Extent&)>;

    Search(const nlohmann::json& request, const Chip& chip, Read read);

    [[nodiscard]] bool empty() const { return breaks_.empty() && watches_.empty(); }

    // What fires at the cycle where the chip has stopped, or null.
    nlohmann::json test();

private:
    struct Break {
        unsigned me;
        std::optional<unsigned> context;
        std::optional<unsigned> pc;
    };

    struct Watch {
        Extent extent;
        std::vector<unsigned char> value;
    };

    const Chip& chip_;
    Read read_;
    std::vector<Break> breaks_;
    std::vector<Watch> watches_;
};

}  // namespace npemu::host
