#include "media/msf.hpp"

namespace npemu {
namespace {

constexpr Word kRxControl = 0x00;
constexpr Word kTxControl = 0x04;
constexpr Word kThreadFreelist = 0x30;  // and two more, for partitions that only CSIX needs
constexpr Word kElementDone = 0x44;
constexpr Word kFreelistTimeout = 0x50;
constexpr Word kTxSequence = 0x60;  // likewise
constexpr Word kLastCsr = 0xa8;
constexpr Word kCalendars = 0x1000;  // of flow control, which is not modelled
constexpr Word kTbufControl = 0x1800;
constexpr Word kControlBytes = 8;
constexpr Word kChannelsEnabled = 0xf0000000;

constexpr bool is_csr(Word address) {
    return address <= kLastCsr || (address >= kCalendars && address < kTbufControl);
}

}  // namespace

Msf::Msf(const sc_core::sc_module_name& name, const Services& services,
         const std::optional<MediaSetup>& setup)
    : Controller(name, services, services.machine.msf.queue_depth, services.machine.msf.pull_delay),
      context_{Controller::services(), *this},
      receiver_(context_, setup.value_or(MediaSetup{}).receivers),
      transmitter_(context_),
      expects_frames_(setup.has_value()),
      read_port_(BusClock(services.machine.bus.clock_divider), services.machine.msf.words_per_cycle),
      write_port_(read_port_),
      csrs_{{kRxControl, kChannelsEnabled}, {kTxControl, kChannelsEnabled}} {}

void Msf::accept(Reference& ref) {
    if (ref.action == isa::Action::FastWrite) {
        fast_writes_.push(&ref);
    } else {
        take_place(ref);
        request_pull(ref, ref.arrives);
        (ref.action == isa::Action::Read ? reads_ : writes_).push(&ref);
    }
    context_.wake(ref.arrives);
}

void Msf::step(Cycle now) {
    while (serve_fast_write(now) || serve(writes_, write_port_, now) || serve(reads_, read_port_, now)) {
    }
    receiver_.advance(now);
    transmitter_.advance(now);
    while (Reference* status = receiver_.next_status(now)) {
        status->target = isa::Target::Msf;
        status->action = isa::Action::Status;
        push_unasked(*status, now);
    }
}

// Its operands' sum has the data in the upper half, and the CSR in the lower.
bool Msf::serve_fast_write(Cycle now) {
    if (fast_writes_.empty() || !has_arrived(*fast_writes_.front(), now)) {
        return false;
    }
    Reference& ref = *fast_writes_.front();
    fast_writes_.pop();
    ++context_.counters.fast_writes;
    if (const Word address = bits(ref.address, 15, 0);
        !write_csr(address, ref.address >> 16, ref.site, now)) {
        services().incidents.fault("bad-address", ref.site, now,
                                   Detail("a fast write goes to a CSR, and the MSF has none at {address:#x}",
                                          {{"address", address}}));
    }
    finish(ref, now, now, now);
    return true;
}

bool Msf::serve(Queue<Reference*>& fifo, Port<BusClock>& port, Cycle now) {
    if (fifo.empty()) {
        return false;
    }
    Reference& ref = *fifo.front();
    const std::optional<Edge> start = has_arrived(ref, now) ? free_edge(port, now) : std::nullopt;
    if (!start || !can_push(ref, now)) {
        return false;
    }
    fifo.pop();
    free_place(ref, now);
    access(ref, now);
    const Edge end = port.transfer(*start, ref.words);
    finish(ref, now, port.clock().cycle_of(end), port.clock().cycle_of(end + services().machine.msf.latency));
    return true;
}

// RBUF and TBUF have the same addresses: reads reach the one, and writes the other.
void Msf::access(Reference& ref, Cycle now) {
    const bool reads = ref.action == isa::Action::Read;
    const std::span<Word> words = ref.payload();
    if (isa::is_in_buffer(ref.address, words.size_bytes())) {
        const unsigned offset = ref.address - isa::kBufferStart;
        reads ? receiver_.read(offset, words, ref.site, now)
              : transmitter_.write(offset, words, ref.site, now);
    } else if (!reads && ref.address >= kTbufControl &&
               ref.address + words.size_bytes() <= kTbufControl + kControlBytes * transmitter_.elements()) {
        write_control(ref.address, words, ref.site, now);
    } else {
        std::fill_n(words.begin(), reads ? words.size() : 0, 0);
        for (Word address = ref.address; Word & word : words) {
            if (!(reads ? read_csr(address, word) : write_csr(address, word, ref.site, now))) {
                return miss(ref.address, words.size_bytes(), ref.site, now);
            }
            address += kWordBytes;
        }
    }
}

void Msf::miss(Word address, std::size_t bytes, Site from, Cycle now) {
    services().incidents.fault(
        "bad-address", from, now,
        Detail("{bytes} bytes at {address:#x} lie outside the MSF: it has CSRs up to 0xa8, control words to "
               "write "
               "for {elements} TBUF elements from 0x1800, and the buffers from 0x2000 to 0x3fff",
               {{"bytes", bytes}, {"address", address}, {"elements", transmitter_.elements()}}));
}

bool Msf::read_csr(Word address, Word& value) const {
    if (address == kTxSequence) {
        value = transmitter_.sequence();
    } else if (address == kTxSequence + 4 || address == kTxSequence + 8) {
        value = Transmitter::kNothingPending;
    } else if (const auto csr = csrs_.find(address); csr != csrs_.end()) {
        value = csr->second;
    }
    return is_csr(address);
}

bool Msf::write_csr(Word address, Word value, Site from, Cycle now) {
    switch (address) {
    case kThreadFreelist: receiver_.enrol(value, from, now); return true;
    case kElementDone: receiver_.free_element(bits(value, 15, 0), from, now); return true;
    case kThreadFreelist + 4:
    case kThreadFreelist + 8:
        services().incidents.fault("not-modelled", from, now,
                                   "RBUF has one partition, so only RX_THREAD_FREELIST_0 hears of frames");
        return true;
    case kFreelistTimeout: receiver_.set_timeout(value, now); break;
    case kRxControl:
    case kTxControl: set_element_size(address, value, from, now); break;
    default: break;
    }
    if (is_csr(address)) {
        csrs_[address] = value;
    }
    return is_csr(address);
}

void Msf::set_element_size(Word address, Word value, Site from, Cycle now) {
    const bool receives = address == kRxControl;
    const Word bytes = ElementBuffer::kSmallestElement << bits(value, 3, 2);
    if (bytes > 256) {
        services().incidents.fault(
            "bad-control", from, now,
            "the element size in bits 3:2 must be 0, 1 or 2, for 64, 128 or 256 bytes");
    } else if (!(receives ? receiver_.resize(bytes) : transmitter_.resize(bytes))) {
        services().incidents.hazard("bad-control", from, now, [&] {
            return Detail(
                "{buffer} is in use, so its elements keep their size; set it before the first frame",
                {{"buffer", receives ? "RBUF" : "TBUF"}});
        });
    }
}

void Msf::write_control(Word address, std::span<const Word> words, Site from, Cycle now) {
    if (address % kControlBytes != 0 || words.size() % 2 != 0) {
        services().incidents.hazard("bad-control", from, now, [] {
            return "a TBUF element becomes valid only when one command writes both of its control words";
        });
        return;
    }
    for (unsigned index = (address - kTbufControl) / kControlBytes; !words.empty();
         words = words.subspan(2)) {
        transmitter_.validate(index++, {words.front()}, from, now);
    }
}

// RDRAM moves whole 8-byte units.
unsigned Msf::buffer_offset(const Reference& ref, Cycle now) {
    if (ref.buffer % 8 != 0) {
        services().incidents.unaligned(ref.site, now, "msf", "MSF", ref.buffer, 8);
    }
    return (ref.buffer & ~7U) - isa::kBufferStart;
}

void Msf::pulled(Reference& ref, Cycle now) {
    receiver_.read(buffer_offset(ref, now), ref.payload(), ref.site, now);
}

void Msf::pushed(Reference& ref, Cycle now, Cycle done) {
    if (ref.action == isa::Action::Status) {
        receiver_.status_lands(ref, done);
    } else {
        transmitter_.write(buffer_offset(ref, now), ref.payload(), ref.site, now);
    }
}

bool Msf::has_work_to_come() const {
    return expects_frames_ || receiver_.has_work_to_come() || transmitter_.is_moving();
}

ChannelCounters Msf::counters(Cycle until) const {
    ChannelCounters counters = common_counters(read_port_.clock().first_edge(until), until);
    counters.read_busy = read_port_.busy(until);
    counters.write_busy = write_port_.busy(until);
    counters.duplex = true;
    MediaCounters own = context_.counters;
    own.rx_busy = receiver_.busy_cycles(until);
    own.tx_busy = transmitter_.busy_cycles(until);
    own.line_busy = transmitter_.line_cycles(until);
    counters.own = own.readings();
    return counters;
}

}  // namespace npemu
