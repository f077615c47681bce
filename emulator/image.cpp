#include "image.hpp"

#include <algorithm>
#include <boost/crc.hpp>
#include <fstream>
#include <nlohmann/json.hpp>

namespace npemu {
namespace {

// A line with the format and a checksum, and then a line of JSON.
nlohmann::json unseal(std::istream& file) {
    std::string magic;
    unsigned format = 0;
    Word checksum = 0;
    std::string body;
    std::getline(file >> magic >> format >> std::hex >> checksum >> std::ws, body);
    if (magic != "npemu-image" || format != 1) {
        throw std::runtime_error("it is not an npemu image of format 1");
    }
    body = body.substr(0, body.find('\r')) + "\n";
    boost::crc_32_type crc;
    crc.process_bytes(body.data(), body.size());
    if (crc.checksum() != checksum) {
        throw std::runtime_error("it is damaged (its checksum is wrong); assemble it again");
    }
    return nlohmann::json::parse(body);
}

}  // namespace

Image read_image(const std::filesystem::path& path) try {
    std::ifstream file(path, std::ios::binary);
    if (!file) {
        throw std::runtime_error("it cannot be opened");
    }
    const nlohmann::json record = unseal(file);
    Image image{record.at("words"), record.at("contexts"), record.at("nn_self"), {}};
    for (const nlohmann::json& row : record.at("data")) {
        const auto* const name =
            std::find(kSpaceNames.begin(), kSpaceNames.end(), row.at(0).get<std::string>());
        image.data.push_back({static_cast<Space>(name - kSpaceNames.begin()), 0, row.at(1), row.at(2)});
    }
    return image;
} catch (const std::exception& error) {
    throw std::runtime_error(text("cannot load ", path.string(), ": ", error.what()));
}

}  // namespace npemu
