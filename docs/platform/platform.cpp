// A SystemC platform round npemu's chip, with an initiator, an arbitration policy and a bus target of its
// own.
#include <tlm_utils/simple_initiator_socket.h>

#include <chip.hpp>
#include <cmath>
#include <iostream>

using npemu::Cycle;
using npemu::Word;

// Of those who ask for a bus, the highest number wins.
struct HighestFirst final : npemu::Policy {
    [[nodiscard]] unsigned choose(std::uint32_t candidates, const Since& /*since*/) const override {
        return std::bit_width(candidates) - 1;
    }
    void served(unsigned /*winner*/) override {}
};

// A write stores a word's square root, which takes 16 clocks at 500 MHz. A read fetches it.
class RootUnit final : public npemu::Controller {
public:
    RootUnit(const sc_core::sc_module_name& name, const npemu::Services& services)
        : Controller(name, services, /*queue_depth=*/8, /*pull_delay=*/5),
          port_(npemu::Clock(500, services.machine.me.clock_mhz), 1) {}

    // An arbiter has granted a command, which will be here at ref.arrives.
    void accept(npemu::Reference& ref) override {
        take_place(ref);
        request_pull(ref, ref.arrives);
        queue_.push(&ref);
        services().calendar.wake(*this, ref.arrives);
    }

    // Each test that fails arranges for another step, when it may pass.
    void step(Cycle now) override {
        while (!queue_.empty()) {
            npemu::Reference& ref = *queue_.front();
            const auto start = has_arrived(ref, now) ? free_edge(port_, now) : std::nullopt;
            if (!start || !can_push(ref, now)) {
                return;
            }
            queue_.pop();
            free_place(ref, now);
            const bool writes = ref.action == npemu::isa::Action::Write;
            if (writes) {
                roots_[ref.address] = static_cast<Word>(std::sqrt(ref.data[0]));
            }
            ref.data[0] = roots_[ref.address];
            const Cycle end = port_.clock().cycle_of(port_.transfer(*start, writes ? 16 : 1));
            finish(ref, now, end, end);
        }
    }

    [[nodiscard]] npemu::ChannelCounters counters(Cycle until) const override {
        npemu::ChannelCounters counters = common_counters(port_.clock().first_edge(until), until);
        counters.write_busy = port_.busy(until);
        return counters;
    }

private:
    npemu::Port<npemu::Clock> port_;
    npemu::Queue<npemu::Reference*> queue_;
    std::map<Word, Word> roots_;
};

constexpr unsigned kWorkers = 3;

// It hands each ME a number, and prints the roots in the order in which they come back.
struct Driver : sc_core::sc_module {
    tlm_utils::simple_initiator_socket<Driver> socket{"socket"};

    SC_CTOR(Driver) { SC_THREAD(drive); }

    Word access(tlm::tlm_command command, Word address, Word word = 0) {
        tlm::tlm_generic_payload payload;
        payload.set_command(command);
        payload.set_address(npemu::host_address(npemu::Space::Scratch, 0, address));
        payload.set_data_ptr(reinterpret_cast<unsigned char*>(&word));
        payload.set_data_length(sizeof word);
        sc_core::sc_time delay;
        socket->b_transport(payload, delay);
        return word;
    }

    void drive() {
        wait(50, sc_core::SC_NS);
        for (unsigned me = 0; me < kWorkers; ++me) {
            access(tlm::TLM_WRITE_COMMAND, 8 * me, 1681 << 2 * me);
        }
        for (unsigned answers = 0; answers < kWorkers; wait(1, sc_core::SC_NS)) {
            for (unsigned me = 0; me < kWorkers; ++me) {
                if (const Word root = access(tlm::TLM_READ_COMMAND, 8 * me + 4); root != 0) {
                    std::cout << "ME " << me << " answers " << root << "\n";
                    access(tlm::TLM_WRITE_COMMAND, 8 * me + 4, 0);
                    ++answers;
                }
            }
        }
    }
};

int sc_main(int argc, char* argv[]) {
    if (argc != 2) {
        std::cerr << "usage: platform IMAGE\n";
        return 2;
    }
    const npemu::Image image = npemu::read_image(argv[1]);
    npemu::Setup setup;
    for (unsigned me = 0; me < kWorkers; ++me) {
        setup.load(image, me);
    }
    setup.byte_order = npemu::ByteOrder::Host;
    setup.policy = [](std::string_view /*bus*/) { return std::make_unique<HighestFirst>(); };
    setup.pci = [](const char* name, const npemu::Services& services) {
        return std::make_unique<RootUnit>(name, services);
    };

    npemu::Chip chip("chip", setup);
    Driver driver("driver");
    driver.socket.bind(chip.host);
    sc_core::sc_start(10, sc_core::SC_US);

    if (chip.settle() != npemu::Outcome::Finished) {
        const auto& fault = chip.incidents().first_fault();
        std::cerr << (fault ? fault->message : "the programs have not finished") << "\n";
        return 1;
    }
    const auto& unit = *chip.controllers(npemu::isa::Target::Pci).front();
    std::cout << unit.counters(chip.cycles()).accesses << " commands to the unit, in " << chip.cycles()
              << " cycles\n";
    return 0;
}
