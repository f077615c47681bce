// The interfaces through which the chip's modules are bound, and the services that they share.
#pragma once

#include <optional>
#include <systemc>

#include "fabric/address_map.hpp"
#include "fabric/calendar.hpp"
#include "fabric/policy.hpp"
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
    Trace* trace;                   // or none
    const PolicyMaker& own_policy;  // if empty, the machine chooses

    [[nodiscard]] std::unique_ptr<Policy> policy_for(std::string_view bus) const {
        if (own_policy) {
            if (std::unique_ptr<Policy> policy = own_policy(bus)) {
                return std::make_unique<CheckedPolicy>(std::move(policy), bus);
            }
        }
        return make_policy(machine.bus);
    }
};

// A microengine, as the fabric and its neighbours see it.
struct EngineIf : virtual sc_core::sc_interface {
    // The command at the head of its FIFO has left. It was `held` if it once found its queue full.
    virtual void granted(Cycle now, bool held) = 0;
    // The reference's data lands in the in-registers of its push end at `done`, together with its signal.
    virtual void push(Reference& ref, Cycle done) = 0;
    // Copies the out-registers of the reference's pull end into its data now, and signals at `done`.
    virtual void pull(Reference& ref, Cycle done) = 0;
    virtual void post(const Message& message) = 0;
    // Its local CSRs, for the reflector. These fail on an address that holds none.
    virtual std::optional<Word> read_remote_csr(Word address, Cycle now) = 0;
    virtual bool write_remote_csr(Word address, Word value, Cycle now) = 0;
};

// The command queue of a memory controller. Each cluster has its own share of it.
class CommandQueue : public virtual sc_core::sc_interface {
public:
    // If there is no room, the arbiter is woken when there is.
    bool has_room(unsigned cluster, Unit& arbiter) {
        if (shares_[cluster].free_places != 0) {
            return true;
        }
        shares_[cluster].held_arbiter = &arbiter;
        return false;
    }

    virtual void accept(Reference& ref) = 0;

protected:
    struct Share {
        unsigned free_places;
        Unit* held_arbiter = nullptr;
    };

    explicit CommandQueue(unsigned depth) { shares_.fill({depth}); }
    Share& share_of(const Reference& ref) { return shares_[ref.cluster]; }

private:
    static constexpr unsigned kMostClusters = 4;

    std::array<Share, kMostClusters> shares_{};
};

// RBUF and TBUF, as the push and pull buses see them. These are called when a reference gets its bus.
struct BufferIf : virtual sc_core::sc_interface {
    virtual void pulled(Reference& ref, Cycle now) = 0;
    virtual void pushed(Reference& ref, Cycle now, Cycle done) = 0;
};

// The wires from the scratch unit to every ME.
struct StatusIf : virtual sc_core::sc_interface {
    [[nodiscard]] virtual bool ring_status(unsigned ring, Cycle at) const = 0;
    // A command that will reach into some ME's local CSRs has been granted and not yet carried out.
    [[nodiscard]] virtual bool remote_csr_pending() const = 0;
};

// sc_port's own operator[] makes three tests, one of which the host cannot predict.
template <typename Interface>
class MultiPort : public sc_core::sc_port<Interface, 0> {
public:
    using sc_core::sc_port<Interface, 0>::sc_port;

    Interface* operator[](std::size_t index) const { return bound_[index]; }

private:
    void end_of_elaboration() override {
        for (int index = 0; index < this->size(); ++index) {
            bound_.push_back(this->get_interface(index));
        }
    }

    std::vector<Interface*> bound_;
};

}  // namespace npemu
