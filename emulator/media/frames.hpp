// Frames on their way into the chip, and the record of what became of each. Times are in ME cycles.
#pragma once

#include <optional>
#include <vector>

#include "probe/counters.hpp"
#include "probe/incidents.hpp"

namespace npemu {

using Bytes = std::vector<std::uint8_t>;

// Ethernet's framing, in bytes.
namespace ethernet {
constexpr unsigned kPreamble = 8;
constexpr unsigned kShortest = 60;  // without the FCS
constexpr unsigned kLongest = 65535;
constexpr unsigned kFcs = 4;
constexpr unsigned kGap = 12;
}  // namespace ethernet

struct Frame {
    Cycle arrives = 0;  // its last bit has come off the wire
    Bytes data;         // without padding or FCS
    std::uint8_t port = 0;
    bool error = false;
};

struct Received {
    // The last three are still inside: in the MAC, in RBUF unannounced, and with a thread.
    enum class Fate : std::uint8_t { Dropped, Freed, Fifo, Rbuf, Unfreed };

    Count number = 0;
    Fate fate = Fate::Fifo;
    Cycle arrived = 0;
    std::optional<Cycle> buffered{}, pushed{},
        freed{};                              // its first element, its first status, its last element
    std::optional<unsigned> me{}, context{};  // who got that status
    Count fifo_bytes = 0;                     // just before it came
    Count backlog = 0;                        // earlier frames that no thread had been told of
};

struct Sent {
    enum class Fate : std::uint8_t { Sent, Aborted, Broken, Tbuf };

    Bytes data{};
    std::uint8_t port = 0;
    Fate fate = Fate::Sent;
    Cycle validated = 0;  // its first element
    Site site{};          // that did so
    std::optional<Cycle> started{}, ended{};
};

struct MediaEvents {
    std::vector<Received> received;
    std::vector<Sent> sent;
};

struct MediaCounters {
    NPEMU_COUNTERS((Count, rx_frames, "frames", "that reached the MAC"),
                   (Count, rx_dropped, "frames", "that its FIFO had no room for"),
                   (Count, fifo_peak_bytes, "bytes", "in that FIFO at once, at most"),
                   (double, rx_busy, "ME cycles", "spent moving data from the MAC to RBUF"),
                   (Count, rbuf_peak, "elements", "of RBUF in use at once, at most"),
                   (Count, statuses, "statuses", "pushed to threads, for an element"),
                   (Count, null_statuses, "statuses", "pushed for a time-out"),
                   (Count, fast_writes, "commands",
                    "that were fast writes; neither they nor statuses count as reads or writes"),
                   (Count, rbuf_words, "words", "read from RBUF, by MEs and by RDRAM"),
                   (Count, tbuf_words, "words", "written to TBUF, likewise"),
                   (Count, tbuf_peak, "elements", "of TBUF valid at once, at most"),
                   (double, tx_busy, "ME cycles", "spent moving data from TBUF to the MAC"),
                   (double, line_busy, "ME cycles",
                    "for which the wire was sending, with preambles and gaps"),
                   (Count, tx_frames, "frames", "sent, with those aborted or broken"))
};

}  // namespace npemu
