#include "host/search.hpp"

#include <utility>

namespace npemu::host {
namespace {

using nlohmann::json;

constexpr std::uint64_t kLargestWatch = 4096;

std::optional<unsigned> parse_optional(const json& object, const char* key, unsigned high) {
    return object.at(key).is_null()
               ? std::nullopt
               : std::optional{static_cast<unsigned>(parse_number(object, key, 0, high))};
}

}  // namespace

Search::Search(const json& request, const Chip& chip, Read read) : chip_(chip), read_(std::move(read)) {
    for (const json& each : request.value("breaks", json::array())) {
        breaks_.push_back({static_cast<unsigned>(parse_number(each, "me", 0, kEngines - 1)),
                           parse_optional(each, "context", kContexts - 1),
                           parse_optional(each, "pc", 0xffff)});
    }
    for (const json& each : request.value("watches", json::array())) {
        parse_number(each, "size", 1, kLargestWatch);
        const Extent extent = parse_extent(each);
        watches_.push_back({extent, read_(extent)});
    }
}

json Search::test() {
    std::vector<std::size_t> breaks;
    std::vector<std::size_t> watches;
    for (std::size_t index = 0; index < breaks_.size(); ++index) {
        const Break& wanted = breaks_[index];
        const std::optional<Site> site = chip_.engines()[wanted.me]->upcoming(chip_.cycles());
        if (site && wanted.context.value_or(site->context) == site->context &&
            wanted.pc.value_or(site->pc) == site->pc) {
            breaks.push_back(index);
        }
    }
    for (std::size_t index = 0; index < watches_.size(); ++index) {
        Watch& watch = watches_[index];
        if (std::vector<unsigned char> value = read_(watch.extent); value != watch.value) {
            watch.value = std::move(value);
            watches.push_back(index);
        }
    }
    if (breaks.empty() && watches.empty()) {
        return nullptr;
    }
    return {{"cycle", chip_.cycles()}, {"breaks", breaks}, {"watches", watches}};
}

}  // namespace npemu::host
