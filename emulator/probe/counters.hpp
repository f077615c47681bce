// Counters that describe themselves. A unit declares each one once, and the host's reply, the result's JSON
// and the tables of docs/counters.md follow from that.
#pragma once

#include <boost/preprocessor/seq/for_each.hpp>
#include <boost/preprocessor/variadic/to_seq.hpp>
#include <cstdint>
#include <variant>
#include <vector>

namespace npemu {

using Count = std::int64_t;

struct Reading {
    const char* name;
    const char* unit;
    const char* description;
    std::variant<Count, double> value;
};
using Readings = std::vector<Reading>;

}  // namespace npemu

// Inside a struct, each argument (type, name, unit, description) declares a member that starts at zero.
// readings() lists them all.
#define NPEMU_COUNTERS(...)                                                                                \
    BOOST_PP_SEQ_FOR_EACH(NPEMU_APPLY, NPEMU_MEMBER, BOOST_PP_VARIADIC_TO_SEQ(__VA_ARGS__))                \
    [[nodiscard]] npemu::Readings readings() const {                                                       \
        return {BOOST_PP_SEQ_FOR_EACH(NPEMU_APPLY, NPEMU_READING, BOOST_PP_VARIADIC_TO_SEQ(__VA_ARGS__))}; \
    }
#define NPEMU_APPLY(unused, macro, arguments) macro arguments
#define NPEMU_MEMBER(type, name, unit, description) type name = 0;
#define NPEMU_READING(type, name, unit, description) {#name, unit, description, name},
