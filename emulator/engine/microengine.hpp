// One microengine.
//
// An ME keeps its own cycle count, and runs ahead of the calendar for as long as nothing outside could
// change what it does. Everything from outside arrives as a time-stamped message, sent at least the shortest
// link's latency ahead. So before an instruction looks at something that a message could change, the ME
// calls see(): either every message up to its cycle is already in its inbox, or it waits for the calendar.
#pragma once

#include "engine/compose.hpp"
#include "engine/context.hpp"
#include "engine/control_store.hpp"
#include "engine/counters.hpp"
#include "engine/counting_csrs.hpp"
#include "engine/datapath.hpp"
#include "engine/inbox.hpp"
#include "engine/sbox_cache.hpp"
#include "engine/transfers.hpp"
#include "fabric/command_arbiter.hpp"
#include "fabric/ports.hpp"
#include "fabric/round_robin.hpp"
#include "isa/cam.hpp"
#include "isa/csr.hpp"
#include "probe/snapshot.hpp"
#include "probe/values.hpp"

namespace npemu {

class Microengine final : public Unit, public sc_core::sc_module, public EngineIf {
public:
    using NeighborPort = sc_core::sc_port<EngineIf, 1, sc_core::SC_ZERO_OR_MORE_BOUND>;

    MultiPort<CommandArbiter> command_buses{"command_buses"};  // in the order of kCommandBuses
    sc_core::sc_port<StatusIf> status{"status"};
    NeighborPort next_neighbor{"next_neighbor"};
    NeighborPort previous_neighbor{"previous_neighbor"};

    Microengine(const sc_core::sc_module_name& name, const Services& services, unsigned id, EngineLoad load,
                bool lockstep);

    void start_value_probe();
    [[gnu::noinline]] void step(Cycle now) override;

    void granted(Cycle now, bool held) override;
    void push(Reference& ref, Cycle done) override;
    void pull(Reference& ref, Cycle done) override;
    void post(const Message& message) override;
    std::optional<Word> read_remote_csr(Word address, Cycle now) override;
    bool write_remote_csr(Word address, Word value, Cycle now) override;

    // Applies the messages due by this cycle. That is safe at any time that the calendar has reached.
    void settle(Cycle until) {
        while (inbox_.has_due(until)) {
            apply(inbox_.take());
        }
    }

    [[nodiscard]] Cycle next_message() const { return inbox_.next(); }
    [[nodiscard]] bool has_ended() const;
    // False if it will never run again, unless something new is sent to it.
    [[nodiscard]] bool may_resume() const;
    // The word that starts in this cycle, if any. The ME must have been settled up to it.
    [[nodiscard]] std::optional<Site> upcoming(Cycle at) const;
    [[nodiscard]] EngineCounters counters(Cycle until) const;
    [[nodiscard]] EngineSnapshot snapshot(Cycle at);
    [[nodiscard]] Datapath& datapath() { return datapath_; }

private:
    enum class State : std::uint8_t { Active, Stalled, Filling, Idle, Faulted };

    // A taken branch or a swap, from its own word until its defer slots have run.
    struct Redirect {
        bool pending = false;
        bool swaps = false;
        unsigned slots = 0;
        unsigned lost = 0;
        unsigned from = 0;
        std::optional<unsigned> target{};
    };

    // microengine.cpp: slices, swaps and waiting.
    bool resume(Cycle now);
    [[nodiscard]] Cycle farthest(Cycle now) const;
    bool advance(Cycle slice_end, Cycle limit);
    void go_to(unsigned pc);
    bool swap_in();
    void swap_out();
    void go_idle();
    void select_context(unsigned context);
    [[nodiscard]] std::optional<unsigned> next_ready() const;
    void update_ready(unsigned context);
    void stall(unsigned cause, unsigned pc, Cycle cycles);
    [[gnu::noinline]] void catch_up();
    bool see();
    [[gnu::cold, gnu::noinline]] bool fail(std::string_view kind, const char* pattern,
                                           std::initializer_list<Detail::Operand> operands = {});
    [[gnu::cold, gnu::noinline]] bool fail(std::string_view kind, const Detail& detail);

    // shortcuts.cpp: the fast path. A function that returns false leaves the rest to execute().
    void take_shortcuts(Cycle slice_end, Cycle limit);
    bool start_plain(const Shortcut& shortcut);
    bool fill_slots(Stretch& slots, Cycle limit);
    bool run_stretch(Stretch& stretch, Cycle limit);
    void send_results(const Stretch& stretch);
    bool is_clear(const Stretch& stretch);

    // messages.cpp: what comes in, and what goes to other threads.
    [[gnu::noinline]] void clear_backlog();
    void apply(const Message& message);
    void apply_other(const Message& message);
    void land_push(Reference& ref, Cycle at);
    void land_nn(const Message& message);
    void deliver_signals(const Message& message);
    void send(EngineIf& receiver, Message message, Cycle at);
    void send_nn(Message::Kind kind, Word index, Word value, Cycle from);
    [[gnu::noinline]] void report_nn_get(Word index, Cycle from);
    void send_signal(isa::Csr csr, Word value, Cycle now);
    [[gnu::noinline]] void arm_timers(Cycle now);
    [[gnu::noinline]] void arm_timer(unsigned context, Cycle now);

    // execute.cpp: one instruction at a time. A function that returns false has changed nothing.
    [[gnu::noinline]] bool execute();
    bool dispatch(const isa::Instruction& inst);
    void retire(const isa::Instruction& inst);
    void compute(const isa::Instruction& inst);
    void finish_compute(const isa::Instruction& inst, Word a, Word b, const isa::Result& result);
    [[gnu::noinline]] bool crc(const isa::Instruction& inst);
    [[gnu::noinline]] void cam(const isa::Instruction& inst);
    [[gnu::noinline]] bool illegal(const isa::Instruction& inst);
    bool branch(const isa::Instruction& inst);
    bool jump(const isa::Instruction& inst);
    bool test(const isa::Instruction& inst);
    bool test_signal(unsigned signal);
    bool test_input(unsigned input);
    void swap(const isa::Instruction& inst);
    void sleep(const isa::Instruction& inst, Word wakeup);
    void halt(const isa::Instruction& inst);
    bool begin_redirect(const isa::Instruction& inst, unsigned penalty, std::optional<unsigned> target,
                        bool swaps);
    void end_redirect();

    // operands.cpp
    bool is_settled(const isa::Operand& operand, bool written);
    unsigned transfer_cell(const isa::Operand& operand);
    Word& transfer_register(const isa::Operand& operand, bool written);
    [[gnu::noinline]] Word read_special(const isa::Operand& operand);
    Word neighbor_register(const isa::Operand& operand);
    void write_neighbor(const isa::Operand& operand, Word value, Cycle at);
    void write_special(const isa::Operand& operand, Word value);
    [[gnu::noinline]] void step_pointers(const isa::Instruction& inst);
    void step_pointer(const isa::Operand& operand, bool written);
    Word& in_frame(const isa::Operand& operand) { return datapath_.cells[datapath_.frame() + operand.cell]; }
    Word read(const isa::Operand& operand) {
        return operand.mode == isa::Mode::Plain ? in_frame(operand) : read_special(operand);
    }
    Word& csr(DelayedCsrs::Slot slot) { return datapath_.csrs.at(slot, cycle_).value; }

    // local_csrs.cpp
    [[gnu::noinline]] bool access_csr(const isa::Instruction& inst);
    std::optional<Word> read_csr(isa::Csr csr, Cycle now);
    std::optional<Word> read_context_csr(isa::Csr csr, Cycle now);
    bool write_csr(isa::Csr csr, Word value, Cycle now);
    bool write_context_csr(isa::Csr csr, Word value, Cycle now);
    void write_timestamp(isa::Csr csr, Word value, Cycle now);
    unsigned context_of(isa::Csr csr, Cycle now);
    [[nodiscard]] DelayedCsrs::Slot lm_slot(unsigned context, unsigned pointer) const;

    // issue.cpp: the command FIFO.
    [[gnu::noinline]] bool issue(const isa::Instruction& inst);
    bool issue_plain(PlainCommand& command);
    [[gnu::noinline]] bool aim(PlainCommand& command, Word address) const;
    bool stalls_on_fifo();
    void enqueue(Reference& ref);
    void offer_head();
    [[nodiscard]] unsigned bus_of_head() const { return row_of(fifo_.front()->target).command_bus; }
    [[gnu::cold, gnu::noinline]] void warn_unaligned(const Reference& ref, Word address);
    void count_links(const Reference& ref);
    [[nodiscard]] unsigned stall_cause(bool held) const;

    // sbox.cpp
    [[gnu::noinline]] bool sbox(const isa::Instruction& inst);
    void fetch_sector(isa::Target tier, Word address);
    [[gnu::noinline]] void land_sector(Reference& ref, Cycle at);

    // dependences.cpp
    [[gnu::noinline]] void probe_values(const isa::Instruction& inst);
    void probe_result(const isa::Instruction& inst);
    void probe_pointer_write(isa::Csr csr);
    void probe_reference(const Reference& ref);
    ValueProbe::Place place_of(const isa::Operand& operand);

    [[nodiscard]] Context& active() { return contexts_[datapath_.context()]; }
    [[nodiscard]] Site site() const { return datapath_.site(pc_); }

    // Records that the cycles from cycle_ on are spent in this way.
    void record(Span::State state, unsigned pc, Cycle cycles) {
        if (trace_ != nullptr) [[unlikely]] {
            trace_->add({datapath_.site(pc), state, cycle_, cycles});
        }
    }

    // Sixteen MEs take turns in the host's cache, so what each reference needs is packed into a few lines.
    alignas(64) Cycle cycle_ = 0;  // of its next instruction, or at which it stalled or went idle
    Cycle unseen_from_ = 0;        // messages for this cycle and later may not have been sent yet
    Cycle stretches_from_ = 0;     // the flags are enabled from this cycle on
    Cycle last_grant_ = -1;
    Trace* trace_;  // or none
    unsigned pc_ = 0;
    isa::CtxEnables enables_;
    std::optional<Word> csr_read_;  // for the immed that follows
    State state_ = State::Active;
    bool running_ = false;  // a context has the datapath
    std::uint8_t id_;
    std::uint8_t cluster_;
    bool lockstep_;
    bool stepwise_;  // it takes every instruction through execute()
    bool csrs_exposed_;

    const Services& services_;
    const Machine& machine_;
    std::span<Shortcut> shortcuts_;
    Cycle lookahead_;

    Queue<Reference*> fifo_;
    Redirect redirect_;
    unsigned run_start_ = 0;              // it has come straight from this word
    Word ready_ = (1U << kContexts) - 1;  // a bit for each context; that of a running one is out of date
    RoundRobin turn_;
    unsigned previous_context_ = 0;
    TransfersInFlight transfers_;
    Inbox inbox_;
    std::array<Context, kContexts> contexts_{};

    EngineLoad load_;
    ControlStore& store_;
    Cycle extra_until_ = 0;  // when the last instruction with extra cycles let go of the ME
    unsigned extra_pc_ = 0;

    unsigned own_nn_writes_ = 0;  // to its own NN registers, that are still in its inbox
    Word nn_get_ = 0;
    Word nn_put_seen_ = 0;  // how far this ME's ring has been filled
    Word nn_get_seen_ = 0;  // how far the next ME's ring has been emptied
    Cycle last_crc_ = -kNever / 2;
    isa::Cam cam_;
    Counter timestamp_{16};
    Counter profile_count_{1};
    RandomNumber random_;
    SboxCache sbox_cache_;
    std::optional<std::pair<Word, Word>> sbox_operands_;  // read once, however often it tries again
    bool sbox_filled_ = false;                            // for the instruction that missed

    EngineCounters counters_;
    // By word: the straight runs that began there, less those that ended just before it.
    std::vector<Count> run_edges_;
    std::unique_ptr<ValueProbe> values_;                          // or none
    std::array<unsigned, DelayedCsrs::TIndex> pointer_writes_{};  // counted for that probe
    Datapath datapath_;
};

}  // namespace npemu
