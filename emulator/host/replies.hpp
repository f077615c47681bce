// The chip's state and counters as JSON, in the shapes of tools/npemu/emulator/replies.py.
#pragma once

#include <nlohmann/json.hpp>

#include "chip.hpp"

namespace npemu::host {

nlohmann::json stop_reply(const Chip& chip, Outcome outcome);
nlohmann::json counters_reply(const Chip& chip);
nlohmann::json state_reply(const Chip& chip, unsigned me);
nlohmann::json in_flight_reply(const Chip& chip);
nlohmann::json frames_reply(const MediaEvents& events);
nlohmann::json trace_reply(const Chip& chip);

}  // namespace npemu::host
