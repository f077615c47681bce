#include "media/transmitter.hpp"

namespace npemu {

Transmitter::Transmitter(MediaContext& context)
    : context_(context),
      interface_(context.services.machine.msf.interface_mbps, context.services.machine),
      line_(context.services.machine.msf.line_mbps, context.services.machine) {}

void Transmitter::advance(Cycle now) {
    while (!on_wire_.empty() && on_wire_.front().ended <= now) {
        ++context_.counters.tx_frames;
        context_.events.sent.push_back(std::move(on_wire_.front()));
        context_.note_move(now);
        on_wire_.pop_front();
        waiting_bytes_ -= on_wire_.empty() ? 0 : std::ssize(on_wire_.front().data);
    }
    if (emptied_at_ <= now) {
        finish_emptying(now);
    }
    const Element& element = elements_[next()];
    if (emptied_at_ == kNever && element.valid &&
        waiting_bytes_ < context_.services.machine.msf.tx_fifo_bytes) {
        emptied_at_ = interface_.send_burst(now, element.control.bytes());
        context_.wake(emptied_at_);
    }
}

void Transmitter::finish_emptying(Cycle now) {
    Element& element = elements_[next()];
    std::vector<Sent> finished;
    if (const char* problem = assemble(next(), unfinished_, finished)) {
        context_.services.incidents.hazard("broken-frame", element.site, now, [&] {
            return Detail("TBUF element {element}, for port {port}, ",
                          {{"element", next()}, {"port", element.control.port()}}) +
                   problem;
        });
    }
    for (Sent& frame : finished) {
        put_on_wire(std::move(frame), now);
    }
    element.valid = false;
    --valid_;
    ++gone_;
    emptied_at_ = kNever;
    context_.note_move(now);
}

const char* Transmitter::assemble(unsigned index, Unfinished& unfinished, std::vector<Sent>& finished) const {
    const Element& element = elements_[index];
    const TransmitControl control = element.control;
    if (control.skips()) {
        return nullptr;
    }
    const char* problem = nullptr;
    const auto finish = [&](Sent::Fate fate) {
        Sent& frame = finished.emplace_back(std::move(unfinished.extract(control.port()).mapped()));
        frame.fate = frame.fate == Sent::Fate::Broken ? frame.fate : fate;
    };
    if (control.starts() && unfinished.contains(control.port())) {
        problem = "starts a frame, but the one before has had no EOP";
        finish(Sent::Fate::Broken);
    }
    const auto [place, is_new] = unfinished.try_emplace(
        control.port(), Sent{.port = control.port(), .validated = element.validated, .site = element.site});
    Sent& frame = place->second;
    if (is_new && !control.starts()) {
        problem = "lacks SOP, but no frame is under way";
        frame.fate = Sent::Fate::Broken;
    }
    const auto append = [&](unsigned offset, unsigned bytes) {
        for (unsigned byte = 0; byte < bytes; ++byte) {
            frame.data.push_back(buffer_.byte(index * buffer_.element_bytes + offset + byte));
        }
    };
    append(control.prepend_offset(), control.prepend_bytes());
    append(control.payload_offset(), control.payload_bytes());
    if (frame.data.size() > ethernet::kLongest) {
        problem = "takes its frame past 65,535 bytes, so the MAC cuts it off";
        finish(Sent::Fate::Broken);
    } else if (control.ends()) {
        finish(control.aborts() ? Sent::Fate::Aborted : Sent::Fate::Sent);
    }
    return problem;
}

void Transmitter::put_on_wire(Sent frame, Cycle now) {
    const unsigned bytes = ethernet::kPreamble +
                           std::max(static_cast<unsigned>(frame.data.size()), ethernet::kShortest) +
                           ethernet::kFcs;
    const Edge start = line_.send(now, bytes + ethernet::kGap);
    const Cycle ended = line_.cycle_of(start + bytes);
    frame.started = line_.cycle_of(start);
    frame.ended = ended;
    context_.wake(ended);
    waiting_bytes_ += on_wire_.empty() ? 0 : std::ssize(frame.data);
    on_wire_.push_back(std::move(frame));
}

bool Transmitter::is_unsent(unsigned index, Site from, Cycle now) {
    if (elements_[index].valid) {
        context_.services.incidents.hazard("unsent-element", from, now, [&] {
            return Detail(
                "TBUF element {element} is written before it has been sent; wait until TX_SEQUENCE has "
                "passed it",
                {{"element", index}});
        });
    }
    return elements_[index].valid;
}

void Transmitter::write(unsigned offset, std::span<const Word> words, Site from, Cycle now) {
    const auto last = static_cast<unsigned>(offset + words.size_bytes() - 1) / buffer_.element_bytes;
    for (unsigned index = offset / buffer_.element_bytes; index <= last && !is_unsent(index, from, now);) {
        ++index;
    }
    std::copy(words.begin(), words.end(), &buffer_.words[offset / kWordBytes]);
    context_.counters.tbuf_words += std::ssize(words);
}

void Transmitter::validate(unsigned index, TransmitControl control, Site from, Cycle now) {
    Incidents& incidents = context_.services.incidents;
    const Word end = control.payload_offset() + control.payload_bytes();
    if (!control.skips() && end > buffer_.element_bytes) {
        incidents.fault(
            "bad-control", from, now,
            Detail("the control word {word:#x} sends {bytes} bytes from offset {offset}, and a TBUF "
                   "element has {size}",
                   {{"word", control.word},
                    {"bytes", control.payload_bytes()},
                    {"offset", control.payload_offset()},
                    {"size", buffer_.element_bytes}}));
        return;
    }
    if (context_.is_spi4() && !control.ends() && control.bytes() % 16 != 0) {
        incidents.hazard("bad-control", from, now, [&] {
            return Detail(
                "the control word {word:#x} sends {bytes} bytes without EOP, where SPI-4 needs a multiple of "
                "16",
                {{"word", control.word}, {"bytes", control.bytes()}});
        });
    }
    valid_ += is_unsent(index, from, now) ? 0 : 1;
    elements_[index] = {true, control, from, now};
    context_.counters.tbuf_peak = std::max(context_.counters.tbuf_peak, valid_);
    context_.note_move(now);
}

bool Transmitter::resize(unsigned element_bytes) {
    if (valid_ == 0) {
        buffer_.element_bytes = element_bytes;
    }
    return element_bytes == buffer_.element_bytes;
}

std::vector<Sent> Transmitter::held() const {
    std::vector<Sent> frames(on_wire_.begin(), on_wire_.end());
    Unfinished unfinished = unfinished_;
    for (unsigned ahead = 0; ahead < elements(); ++ahead) {
        if (const unsigned index = (next() + ahead) % elements(); elements_[index].valid) {
            assemble(index, unfinished, frames);
        }
    }
    for (auto& [port, frame] : unfinished) {
        frames.push_back(std::move(frame));
    }
    for (Sent& frame : frames) {
        frame.fate = Sent::Fate::Tbuf;
        frame.started = frame.ended = std::nullopt;
    }
    return frames;
}

}  // namespace npemu
