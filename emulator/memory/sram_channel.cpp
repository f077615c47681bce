#include "memory/sram_channel.hpp"

namespace npemu {
namespace {

// The address CAM: nothing passes an earlier command that changes the same words. A write may pass a read.
bool must_wait(const Reference& ref, const Queue<Reference*>& others) {
    return nullptr != others.find([&ref](const Reference* other) {
        return other->order < ref.order && other->action != isa::Action::Read && other->overlaps(ref);
    });
}

}  // namespace

SramChannel::SramChannel(const sc_core::sc_module_name& name, const Services& services, Storage& storage)
    : Controller(name, services, services.machine.sram.queue_depth, services.machine.sram.pull_delay),
      storage_(storage),
      latency_(services.machine.sram.latency),
      read_port_(Clock(services.machine.sram.clock_mhz, services.machine.me.clock_mhz),
                 services.machine.sram.words_per_clock),
      write_port_(read_port_) {}

[[gnu::flatten]] void SramChannel::accept(Reference& ref) {
    take_place(ref);
    request_pull(ref, ref.arrives);
    Queue<Reference*>& fifo = ref.action == isa::Action::Write ? writes_ : reads_;
    if (fifo.empty()) {
        services().calendar.wake(*this, read_port_.clock().align(ref.arrives));
    }
    fifo.push(&ref);
}

[[gnu::flatten]] void SramChannel::step(Cycle now) {
    while (serve_write(now) || serve_read(now)) {
    }
}

bool SramChannel::serve_write(Cycle now) {
    if (writes_.empty()) {
        return false;
    }
    Reference& ref = *writes_.front();
    if (!has_arrived(ref, now) || must_wait(ref, reads_)) {
        return false;
    }
    const std::optional<Edge> start = free_edge(write_port_, now);
    if (!start) {
        return false;
    }
    writes_.pop();
    free_place(ref, now);
    access(storage_, ref);
    const Cycle served = write_port_.clock().cycle_of(write_port_.transfer(*start, ref.words));
    finish(ref, now, served, served);
    return true;
}

bool SramChannel::serve_read(Cycle now) {
    if (reads_.empty()) {
        return false;
    }
    Reference& ref = *reads_.front();
    if (!has_arrived(ref, now) || must_wait(ref, writes_) || !can_push(ref, now)) {
        return false;
    }
    const std::optional<Edge> start = free_edge(read_port_, now);
    if (!start) {
        return false;
    }
    reads_.pop();
    free_place(ref, now);
    access(storage_, ref);
    const Clock& clock = read_port_.clock();
    const Edge end = read_port_.transfer(*start, ref.words);
    Edge served = end;
    if (isa::is_atomic(ref.action)) {
        served = write_port_.transfer(end, 1);
    }
    finish(ref, now, clock.cycle_of(served), clock.cycle_of(end + latency_));
    return true;
}

ChannelCounters SramChannel::counters(Cycle until) const {
    ChannelCounters counters = common_counters(read_port_.clock().first_edge(until), until);
    counters.read_busy = read_port_.busy(until);
    counters.write_busy = write_port_.busy(until);
    counters.duplex = true;
    return counters;
}

}  // namespace npemu
