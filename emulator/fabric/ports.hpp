// The interfaces through which the chip's modules are bound, and the services that they share.
#pragma once

#include <optional>
#include <systemc>

#include "fabric/address_map.hpp"
#include "fabric/calendar.hpp"
#include "fabric/reference.hpp"
#include "machine.hpp"
#include "probe/incidents.hpp"
#include "probe/traffic.hpp"

namespace npemu {

struct Services {
    const Machine& machine;
    Calendar& calendar;
    ReferencePool& pool;
    const AddressMap& addresses;
    Incidents& incidents;
    TrafficProbe& traffic;
    Trace* trace;  // or none
};

// A microengine, as the fabric and its neighbours see it.
struct EngineIf : virtual sc_core::sc_interface {
    // The command at the head of its FIFO has left. It was `held` if it once found its queue full.
    virtual void granted(Cycle now, bool held) = 0;
    // Copies the out-registers of the reference's pull end into its data.
    virtual void pull(Reference& ref) = 0;
    virtual void post(const Message& message) = 0;
    // Its local CSRs, for the reflector. These fail on an address that holds none.
    virtual std::optional<Word> read_remote_csr(Word address, Cycle now) = 0;
    virtual bool write_remote_csr(Word address, Word value, Cycle now) = 0;
};

struct ArbiterIf : virtual sc_core::sc_interface {
    // An ME's FIFO has a new head, which may be granted from that cycle on.
    virtual void request(Reference& ref, Cycle from) = 0;
    [[nodiscard]] virtual bool is_holding(unsigned me) const = 0;
};

// The command queue of a memory controller.
struct ControllerIf : virtual sc_core::sc_interface {
    // If there is no room, the arbiter is woken when there is.
    virtual bool has_room(unsigned cluster, Unit& arbiter) = 0;
    virtual void accept(Reference& ref) = 0;
};

// A push or pull bus. Each unit on it has a lane of its own, a FIFO.
struct DataBusIf : virtual sc_core::sc_interface {
    virtual void offer(unsigned lane, Reference& ref, Cycle ready) = 0;
    // If the lane is full, the unit is woken when something leaves it.
    virtual bool is_full(unsigned lane, Cycle now, Unit& unit) = 0;
};

// The wires from the scratch unit to every ME.
struct StatusIf : virtual sc_core::sc_interface {
    [[nodiscard]] virtual bool ring_status(unsigned ring, Cycle at) const = 0;
    // A command that will reach into some ME's local CSRs has been granted and not yet carried out.
    [[nodiscard]] virtual bool remote_csr_pending() const = 0;
};

template <typename Interface>
using MultiPort = sc_core::sc_port<Interface, 0>;

}  // namespace npemu
