// One command on its way through the chip, and what it brings back to an ME.
#pragma once

#include <array>
#include <deque>
#include <span>
#include <vector>

#include "isa/command.hpp"
#include "probe/incidents.hpp"

namespace npemu {

class Unit;
struct Traffic;

// The transfer registers at one end of a reference, and the signals that their thread gets.
struct Endpoint {
    std::uint8_t me = 0;
    std::uint8_t context = 0;
    std::uint8_t words = 0;     // none: the reference has no such end
    std::uint8_t reserved = 0;  // how many of them the issuing ME has marked as in flight
    std::uint16_t cell = 0;
    std::uint16_t signals = 0;
};

// The way a reference goes, and when it got where.
struct Route {
    enum class Place : std::uint8_t { Fifo, Queue, Service, Bus, Gone };

    Site site;
    Place place = Place::Fifo;
    isa::Target target = isa::Target::Scratch;
    isa::Action action = isa::Action::Read;
    std::uint8_t token = 0;
    std::uint8_t words = 0;
    std::uint8_t byte_mask = 0xff;
    std::uint8_t cluster = 0;
    std::uint8_t controller = 0;  // among those on its command bus
    bool found_empty = false;     // a get from a ring with too few words
    bool fills_sbox = false;      // its data goes to the S-box cache
    std::uint16_t buffer = 0;     // the address in RBUF or TBUF that it concerns, if any
    Word address = 0;
    Endpoint pull;
    Endpoint push;
    std::uint32_t region = 0;  // the job's regions count from 1

    Cycle issued = 0;
    Cycle headed = 0;  // it reached the head of the command FIFO
    Cycle granted = 0;
    Cycle arrives = 0;
    Cycle data_arrives = 0;  // kNever until its pull is granted
    Cycle started = 0;

    Traffic* traffic = nullptr;
    Unit* owner = nullptr;  // the controller that waits for its pull

    [[nodiscard]] bool is_on_ring() const { return action == isa::Action::Get || action == isa::Action::Put; }
};

struct alignas(64) Reference : Route {
    static constexpr unsigned kMostWords = 32;

    Reference* other_half = nullptr;  // of an RDRAM access that spans two channels
    std::uint64_t order = 0;          // of arrival at its controller
    std::array<Word, kMostWords> data{};

    [[nodiscard]] std::span<Word> payload() { return {data.data(), words}; }
    [[nodiscard]] bool overlaps(const Reference& other) const {
        return address < std::uint64_t{other.address} + other.words * kWordBytes &&
               other.address < std::uint64_t{address} + words * kWordBytes;
    }
};

// Recycles references, so that a run allocates nothing once it is under way.
class ReferencePool {
public:
    Reference& take() { return take(blank_); }

    Reference& take(const Route& route) {
        if (free_.empty()) [[unlikely]] {
            create();
        }
        Reference& ref = *free_.back();
        free_.pop_back();
        static_cast<Route&>(ref) = route;
        return ref;
    }

    void give_back(Reference& ref) {
        ref.place = Route::Place::Gone;
        free_.push_back(&ref);
    }

    [[nodiscard]] const std::deque<Reference>& all() const { return all_; }
    [[nodiscard]] bool all_returned() const { return free_.size() == all_.size(); }

private:
    [[gnu::noinline]] void create() { free_.push_back(&all_.emplace_back()); }

    Route blank_;  // copying this is quicker than the block fill that `= {}` compiles to
    std::deque<Reference> all_;
    std::vector<Reference*> free_;
};

// Signal 0 stands for no signal.
constexpr std::uint16_t signal_mask(unsigned signal) {
    return static_cast<std::uint16_t>((1U << signal) & 0xfffe);
}

// A get that finds its ring empty was waiting for another thread, not for scratch.
constexpr Cause cause_of(const Route& ref) {
    return ref.found_empty ? Cause::Sync : row_of(ref.target).idle_cause;
}

// Everything that changes an ME from outside is a message, sent at least Machine::shortest_link() ahead.
struct Message {
    enum class Kind : std::uint8_t {
        Signal,
        Push,          // `reference` holds the data
        Timer,         // a signal that its thread may still cancel
        NnWrite,       // `value` into register `index`
        NnPut,         // the same, and the ring's put index moves past it
        NnPutMove,     // the ring's put index is now `index`
        NnGetMove,     // the next ME's get index is now `index`
        NnOwnGetMove,  // a write to NN_GET lands
        Timestamp,     // it starts if `value` is set, and stops otherwise
    };

    Cycle at = 0;
    Kind kind = Kind::Signal;
    std::uint8_t rank = 0;  // orders one cycle's messages: the fabric's are 0, and ME n's are n + 1
    Cause cause = Cause::Sync;
    std::uint8_t context = 0;
    std::uint16_t signals = 0;
    std::uint8_t index = 0;
    Word value = 0;
    Site from{};
    Reference* reference = nullptr;
    Traffic* traffic = nullptr;

    [[nodiscard]] bool can_wake() const {
        return signals != 0 || kind == Kind::Timestamp || (kind == Kind::Push && reference->fills_sbox);
    }
};

// The signals for one end of a reference.
inline Message completion(const Reference& ref, const Endpoint& end, Cycle done) {
    return {.at = done,
            .cause = cause_of(ref),
            .context = end.context,
            .signals = end.signals,
            .from = ref.site,
            .traffic = ref.traffic};
}

}  // namespace npemu
