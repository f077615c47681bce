// An assembled program, as `npemu asm -o` writes it.
#pragma once

#include <filesystem>
#include <vector>

#include "space.hpp"

namespace npemu {

// Words that are in place before the first cycle.
struct InitialData {
    Space space = Space::Scratch;
    unsigned me = 0;
    Word address = 0;
    std::vector<Word> words;
};

struct Image {
    std::vector<std::uint64_t> words;
    unsigned contexts = kContexts;
    bool nn_self = false;
    std::vector<InitialData> data;
};

// Throws std::runtime_error, with the file's name, if it cannot be read or is damaged.
Image read_image(const std::filesystem::path& path);

}  // namespace npemu
