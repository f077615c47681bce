#include "media/receiver.hpp"

#include <boost/crc.hpp>

namespace npemu {
namespace {

// The bits of status word 0, below the element and its length.
constexpr Word kStartOfPacket = 1U << 15;
constexpr Word kEndOfPacket = 1U << 14;
constexpr Word kReceiveError = 1U << 13 | 1U << 10;
constexpr Word kNullStatus = 1U << 9;
constexpr Word kSpi4Data = 1U << 8;  // to POS-PHY code this bit is an error

constexpr unsigned kStatusWords = 2;

void pad_and_add_fcs(Bytes& data) {
    data.resize(std::max<std::size_t>(data.size(), ethernet::kShortest));
    boost::crc_32_type crc;
    crc.process_bytes(data.data(), data.size());
    for (unsigned byte = 0; byte < ethernet::kFcs; ++byte) {
        data.push_back(static_cast<std::uint8_t>(crc.checksum() >> 8 * byte));
    }
}

}  // namespace

Receiver::Receiver(MediaContext& context, Word receivers)
    : context_(context),
      receivers_(receivers),
      interface_(context.services.machine.msf.interface_mbps, context.services.machine),
      free_(buffer_.elements()) {
    std::iota(free_.begin(), free_.end(), 0);
}

void Receiver::offer(Frame frame) {
    if (frame.data.empty() || frame.data.size() > ethernet::kLongest) {
        throw std::out_of_range(
            text("frame ", fed(), " has ", frame.data.size(), " bytes, not 1 to ", ethernet::kLongest));
    }
    Calendar& calendar = context_.services.calendar;
    frame.arrives = std::max(frame.arrives, coming_.empty() ? calendar.present() : coming_.back().arrives);
    if (coming_.empty()) {
        calendar.wake_from_outside(context_.unit, frame.arrives);
    }
    coming_.push_back(std::move(frame));
}

void Receiver::advance(Cycle now) {
    if (filled_at_ <= now) {
        finish_filling(now);
    }
    while (!coming_.empty() && coming_.front().arrives <= now) {
        arrive(std::move(coming_.front()), now);
        coming_.pop_front();
        if (!coming_.empty()) {
            context_.wake(coming_.front().arrives);
        }
    }
    if (!is_moving() && !fifo_.empty() && !free_.empty()) {
        start_filling(now);
    }
}

void Receiver::arrive(Frame frame, Cycle now) {
    MediaCounters& counters = context_.counters;
    Received record{
        .number = counters.rx_frames++, .arrived = now, .fifo_bytes = fifo_bytes_, .backlog = unannounced_};
    context_.note_move(now);
    pad_and_add_fcs(frame.data);
    if (fifo_bytes_ + std::ssize(frame.data) > context_.services.machine.msf.rx_fifo_bytes) {
        ++counters.rx_dropped;
        record.fate = Received::Fate::Dropped;
        context_.events.received.push_back(record);
        return;
    }
    fifo_bytes_ += std::ssize(frame.data);
    counters.fifo_peak_bytes = std::max(counters.fifo_peak_bytes, fifo_bytes_);
    ++unannounced_;
    fifo_.push_back(&inside_.emplace(record.number, Inside{record, std::move(frame)}).first->second);
}

void Receiver::start_filling(Cycle now) {
    Inside& owner = *fifo_.front();
    const auto left = static_cast<unsigned>(owner.frame.data.size()) - owner.copied;
    const unsigned bytes = std::min(left, buffer_.element_bytes);
    filling_ = free_.front();
    free_.pop_front();
    elements_[filling_] = {&owner, bytes, owner.copied == 0, bytes == left};
    ++owner.elements;
    context_.counters.rbuf_peak =
        std::max(context_.counters.rbuf_peak, buffer_.elements() - std::ssize(free_));
    filled_at_ = interface_.send_burst(now, bytes);
    context_.wake(filled_at_);
}

void Receiver::finish_filling(Cycle now) {
    const Element& element = elements_[filling_];
    Inside& owner = *element.owner;
    for (unsigned byte = 0; byte < element.bytes; ++byte) {
        buffer_.set_byte(filling_ * buffer_.element_bytes + byte, owner.frame.data[owner.copied++]);
    }
    if (element.first) {
        owner.record.fate = Received::Fate::Rbuf;
        owner.record.buffered = now;
    }
    if (element.last) {
        fifo_.pop_front();
    }
    fifo_bytes_ -= element.bytes;
    full_.push_back(filling_);
    filled_at_ = kNever;
    context_.note_move(now);
}

Reference* Receiver::next_status(Cycle now) {
    if (waiting_.empty() || (full_.empty() && now < expires_)) {
        return nullptr;
    }
    Reference& status = context_.services.pool.take();
    status.site = waiting_.front().from;
    status.push = waiting_.front().end;
    status.words = kStatusWords;
    waiting_.pop_front();
    restart_timer(now);
    if (full_.empty()) {
        ++context_.counters.null_statuses;
        status.data[0] = kNullStatus;
        status.data[1] = 0;
    } else {
        announce(full_.front(), status);
        full_.pop_front();
        context_.note_move(now);
    }
    return &status;
}

void Receiver::announce(unsigned index, Reference& status) {
    Element& element = elements_[index];
    const Frame& frame = element.owner->frame;
    element.announced = true;
    ++context_.counters.statuses;
    status.data[0] = index * numbers_per_element() << 24 | element.bytes % 256 << 16 |
                     (element.first ? kStartOfPacket : 0) | (element.last ? kEndOfPacket : 0) |
                     (element.last && frame.error ? kReceiveError : 0) |
                     (context_.is_spi4() ? kSpi4Data | frame.port : frame.port % 32U);
    status.data[1] = checksum(index);
    if (element.first) {
        --unannounced_;
        Received& record = element.owner->record;
        record.fate = Received::Fate::Unfreed;
        record.me = status.push.me;
        record.context = status.push.context;
        status.buffer = static_cast<std::uint16_t>(isa::kBufferStart + index * buffer_.element_bytes);
    }
}

void Receiver::status_lands(const Reference& status, Cycle at) {
    const Element& element = elements_[(status.buffer - isa::kBufferStart) / buffer_.element_bytes];
    if (element.announced && element.first) {
        element.owner->record.pushed = at;
    }
}

// The ones'-complement sum of the element's 16-bit words. An odd last byte is a word's low half.
Word Receiver::checksum(unsigned index) const {
    const unsigned first = index * buffer_.element_bytes;
    const unsigned bytes = elements_[index].bytes;
    Word sum = 0;
    for (unsigned byte = 0; byte < bytes; ++byte) {
        sum += Word{buffer_.byte(first + byte)} << (byte % 2 == 0 && byte + 1 != bytes ? 8 : 0);
    }
    return sum == 0 ? 0 : (sum - 1) % 0xffff + 1;
}

// The IXP2800 numbers an element by its offset in 64s of bytes, and the IXP2400 by its place.
unsigned Receiver::numbers_per_element() const {
    return context_.is_spi4() ? buffer_.element_bytes / ElementBuffer::kSmallestElement : 1;
}

void Receiver::enrol(Word value, Site from, Cycle now) {
    Incidents& incidents = context_.services.incidents;
    const Word field = bits(value, 11, 7);
    const Word id = context_.is_spi4() ? field : bits(field, 2, 2) << 4 | bits(field, 1, 0);
    if (!is_hardware_id(id) || (!context_.is_spi4() && field > 7)) {
        incidents.fault("bad-address", from, now,
                        Detail("the freelist word {word:#x} names no ME, in the format of msf.mode = {mode}",
                               {{"word", value}, {"mode", context_.is_spi4() ? "spi4" : "pos-phy"}}));
    } else if (!bit(receivers_, engine_of(id))) {
        incidents.fault(
            "bad-address", from, now,
            Detail("the freelist word {word:#x} names ME {me}, which is not one of this run's receivers",
                   {{"word", value}, {"me", engine_of(id)}}));
    } else if (waiting_.size() == kMostWaiting) {
        incidents.hazard("freelist-overflow", from, now, [] {
            return "the thread freelist already holds 128 entries, so this one is lost; join it once for "
                   "each status";
        });
    } else {
        const Word thread = bits(value, 6, 4);
        waiting_.push_back({{.me = static_cast<std::uint8_t>(engine_of(id)),
                             .context = static_cast<std::uint8_t>(thread),
                             .words = kStatusWords,
                             .cell = isa::cell(isa::File::SIn, thread * isa::kFrameCells + bits(value, 3, 0)),
                             .signals = signal_mask(bits(value, 15, 12))},
                            from});
    }
}

void Receiver::free_element(Word number, Site from, Cycle now) {
    const Word index = number / numbers_per_element();
    if (number % numbers_per_element() != 0 || index >= buffer_.elements()) {
        context_.services.incidents.fault(
            "bad-address", from, now,
            Detail("RBUF has no element {element}; free one by the number in its status",
                   {{"element", number}}));
        return;
    }
    if (!elements_[index].announced) {
        context_.services.incidents.hazard("unowned-element", from, now, [&] {
            return Detail(
                "RBUF element {element} is freed, but no thread holds it; free it once for each status",
                {{"element", number}});
        });
        return;
    }
    Inside& owner = *std::exchange(elements_[index], {}).owner;
    free_.push_back(index);
    context_.note_move(now);
    if (--owner.elements == 0 && owner.copied == owner.frame.data.size()) {
        owner.record.fate = Received::Fate::Freed;
        owner.record.freed = now;
        inside_.erase(context_.events.received.emplace_back(owner.record).number);
    }
}

void Receiver::set_timeout(Word bus_cycles, Cycle now) {
    timeout_ = context_.services.machine.bus_cycles(bus_cycles);
    restart_timer(now);
}

void Receiver::restart_timer(Cycle now) {
    expires_ = timeout_ != 0 ? now + timeout_ : kNever;
    if (timeout_ != 0) {
        context_.wake(expires_);
    }
}

bool Receiver::resize(unsigned element_bytes) {
    if (element_bytes != buffer_.element_bytes && free_.size() == buffer_.elements()) {
        buffer_.element_bytes = element_bytes;
        free_.resize(buffer_.elements());
        std::iota(free_.begin(), free_.end(), 0);
    }
    return element_bytes == buffer_.element_bytes;
}

// Only the start is checked, since a read of a fixed length may well run past a short element.
void Receiver::read(unsigned offset, std::span<Word> words, Site from, Cycle now) {
    if (const unsigned index = offset / buffer_.element_bytes; !elements_[index].announced) {
        context_.services.incidents.hazard("unowned-element", from, now, [&] {
            return Detail(
                "RBUF element {element} is read, but no thread holds it; free it only after the read's "
                "signal",
                {{"element", index * numbers_per_element()}});
        });
    }
    std::copy_n(&buffer_.words[offset / kWordBytes], words.size(), words.begin());
    context_.counters.rbuf_words += std::ssize(words);
}

bool Receiver::has_work_to_come() const {
    return !coming_.empty() || is_moving() || (!waiting_.empty() && expires_ != kNever);
}

std::vector<Received> Receiver::held() const {
    std::vector<Received> records;
    records.reserve(inside_.size());
    for (const auto& [number, each] : inside_) {
        records.push_back(each.record);
    }
    return records;
}

}  // namespace npemu
