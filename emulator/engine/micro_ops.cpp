#include "engine/micro_ops.hpp"

#include <algorithm>
#include <utility>
#include <vector>

namespace npemu {
namespace {

using isa::Op;
using isa::Shift;

// The steps that make up most of most programs. Any two of them in a row share a handler, and so a jump.
constexpr std::array kPairedForms{
    Form{Op::Add},
    Form{Op::Add, Shift::None, Where::Last},
    Form{Op::Add, Shift::None, Where::Last, Where::Absolute},
    Form{Op::Add, Shift::None, Where::Last, Where::Local},
    Form{Op::Xor},
    Form{Op::Xor, Shift::None, Where::Last},
    Form{Op::Xor, Shift::None, Where::Frame, Where::Local},
    Form{Op::Xor, Shift::None, Where::Last, Where::Local},
    Form{Op::And, Shift::None, Where::Last},
    Form{Op::And, Shift::Rotate},
    Form{Op::Or, Shift::Right, Where::Frame, Where::Last},
    Form{Op::B, Shift::None, Where::Frame, Where::Local},
    Form{Op::B, Shift::Rotate},
    Form{Op::B, Shift::Rotate, Where::Frame, Where::Last},
    Form{Op::B, Shift::Right},
    Form{Op::B, Shift::Right, Where::Frame, Where::Last},
    Form{Op::B, Shift::Left},
    Form{.op = Op::B, .dest = Where::Pointer},
};

constexpr void add_everyday_forms(std::vector<Form>& forms, Op op) {
    for (const Where a : {Where::Frame, Where::Last}) {
        forms.push_back({op, Shift::None, a, Where::Absolute});
        forms.push_back({op, Shift::None, a, Where::Local});
        forms.push_back({op, Shift::None, a, Where::Frame, Where::Local});
    }
    forms.push_back({op, Shift::None, Where::Last});
    forms.push_back({op, Shift::None, Where::Frame, Where::Last});
    forms.push_back({.op = op, .b = Where::Local, .observed = true});
}

constexpr void add_shifted_forms(std::vector<Form>& forms, Op op, bool everyday) {
    for (const Shift shift : {Shift::Rotate, Shift::Right, Shift::Left}) {
        forms.push_back({op, shift});
        forms.push_back({.op = op, .shift = shift, .observed = true});
        if (everyday) {
            forms.push_back({op, shift, Where::Frame, Where::Last});
            forms.push_back({op, shift, Where::Frame, Where::Local});
        }
    }
}

// The forms that have a handler of their own. They include every instruction that stays within the frame.
constexpr std::vector<Form> list_forms() {
    std::vector<Form> forms(kPairedForms.begin(), kPairedForms.end());
    for (const isa::Operation& row : isa::kOperations) {
        forms.push_back({row.op});
        forms.push_back({.op = row.op, .observed = true});
    }
    for (const Op op : {Op::B, Op::Add, Op::Subtract, Op::And, Op::Or, Op::Xor, Op::Field}) {
        add_everyday_forms(forms, op);
    }
    for (const Op op : {Op::B, Op::NotB, Op::And, Op::NotAnd, Op::AndNot, Op::Or, Op::Xor, Op::Field}) {
        add_shifted_forms(forms, op, op == Op::B || op == Op::And || op == Op::Or || op == Op::Field);
    }
    forms.push_back({.op = Op::B, .dest = Where::Absolute});
    forms.push_back({.op = Op::Add, .dest = Where::Pointer});
    forms.push_back({.op = Op::Subtract, .dest = Where::Pointer});
    return forms;
}

constexpr auto kForms = [] {
    std::array<Form, list_forms().size()> forms{};
    std::ranges::copy(list_forms(), forms.begin());
    return forms;
}();

unsigned pointer_of(const MicroOp* op, MicroOp::Side side = MicroOp::A) {
    return op->cells[side] % isa::kFrameCells / kPointerCells;
}

// The handlers of particular forms call nothing, so that they need save no registers. They leave whatever
// must be reported to interpret().
template <bool Reports>
[[gnu::always_inline]] inline Word& word_at(Where where, MicroOp::Side side, const MicroOp* op, Word* frame,
                                            Datapath& datapath) {
    const unsigned cell = op->cells[side];
    if (where == Where::Local) {
        return Reports ? datapath.local_word(pointer_of(op, side), frame[cell], op->offsets[side], op->pc)
                       : datapath.local[(frame[cell] | op->offsets[side]) / kWordBytes];
    }
    return where == Where::Absolute ? datapath.cells[cell] : frame[cell];
}

[[gnu::always_inline]] inline bool must_report(Where where, MicroOp::Side side, const MicroOp* op,
                                               const Word* frame, const Datapath& datapath) {
    return where == Where::Local && !datapath.is_plain_local(frame[op->cells[side]], op->offsets[side]);
}

// Returns the last result that is in the frame.
template <bool Reports>
[[gnu::always_inline]] inline Word perform(Form form, isa::Result (*compute)(const isa::Inputs&),
                                           const MicroOp* op, Word* frame, Datapath& datapath, Word last) {
    const Word a = form.a == Where::Last ? last : word_at<Reports>(form.a, MicroOp::A, op, frame, datapath);
    const Word b = form.b == Where::Last ? last : word_at<Reports>(form.b, MicroOp::B, op, frame, datapath);
    const unsigned amount = form.observed && op->indirect ? isa::indirect_amount(datapath.alu) : op->amount;
    const isa::Result result =
        compute({a, isa::shifted(b, form.shift, amount), op->constant, amount, datapath.alu});
    if (Reports && form.dest == Where::Pointer) {
        datapath.check_lm_alignment(result.value, op->pc);
    }
    word_at<Reports>(form.dest, MicroOp::Dest, op, frame, datapath) =
        form.dest == Where::Pointer ? datapath.lm_address(result.value) : result.value;
    if (form.observed) {
        isa::latch(datapath.alu, a, b, result, op->sets_flags);
    }
    return form.dest == Where::Frame ? result.value : last;
}

[[gnu::always_inline]] inline void next(const MicroOp* op, Word* frame, Datapath& datapath, Word last) {
    op[1].run(op + 1, frame, datapath, last);
}

// It is a function of its own so that interpret() keeps nothing on the stack, and can end with a jump.
[[gnu::noinline]] Word perform_any(const MicroOp* op, Word* frame, Datapath& datapath, Word last) {
    return perform<true>(op->form, isa::operation(op->form.op).compute, op, frame, datapath, last);
}

[[gnu::noinline]] void interpret(const MicroOp* op, Word* frame, Datapath& datapath, Word last) {
    next(op, frame, datapath, perform_any(op, frame, datapath, last));
}

// Performs a step and moves past it, unless it has something to report.
template <std::size_t Index>
[[gnu::always_inline]] inline bool attempt(const MicroOp*& op, Word* frame, Datapath& datapath, Word& last) {
    constexpr Form kForm = kForms[Index];
    constexpr auto kCompute = isa::operation(kForm.op).compute;
    static_assert(kForm.a != Where::Local, "only b and the destination are checked");
    constexpr bool kWritesPointer = kForm.dest == Where::Pointer && kForm.op == Op::B;
    if (must_report(kForm.b, MicroOp::B, op, frame, datapath) ||
        must_report(kForm.dest, MicroOp::Dest, op, frame, datapath) ||
        (kWritesPointer && datapath.watches(frame[op->cells[MicroOp::B]] % kWordBytes, op->pc)))
        [[unlikely]] {
        return false;
    }
    last = perform<false>(kForm, kCompute, op++, frame, datapath, last);
    return true;
}

template <std::size_t... Indices>
[[gnu::flatten]] void handle(const MicroOp* op, Word* frame, Datapath& datapath, Word last) {
    if ((attempt<Indices>(op, frame, datapath, last) && ...)) [[likely]] {
        return op->run(op, frame, datapath, last);
    }
    interpret(op, frame, datapath, last);
}

constexpr std::size_t kPaired = kPairedForms.size();

constexpr auto kSingleHandlers = []<std::size_t... Index>(std::index_sequence<Index...>) {
    return std::array<MicroOp::Handler, sizeof...(Index) + 1>{handle<Index>..., interpret};
}(std::make_index_sequence<kForms.size()>{});

constexpr auto kPairHandlers = []<std::size_t... Pair>(std::index_sequence<Pair...>) {
    return std::array<MicroOp::Handler, sizeof...(Pair)>{handle<Pair / kPaired, Pair % kPaired>...};
}(std::make_index_sequence<kPaired * kPaired>{});

// Its place in kForms, or one past the end. If need be, it does without the bypass.
std::size_t find_form(Form form) {
    const auto* found = std::ranges::find(kForms, form);
    for (Where* where : {&form.a, &form.b}) {
        if (found == kForms.end() && *where == Where::Last) {
            *where = Where::Frame;
            found = std::ranges::find(kForms, form);
        }
    }
    return static_cast<std::size_t>(found - kForms.begin());
}

void close_pointer(const MicroOp* op, const Word* frame, Datapath& datapath, Cycle first_use) {
    datapath.lm_pointer(pointer_of(op)) = {.value = frame[op->cells[MicroOp::A]], .first_use = first_use};
}

}  // namespace

bool has_handler(const Form& form) { return find_form(form) != kForms.size(); }

// The second of a pair gets a handler as well, since interpret() may take the first.
void choose_handlers(std::span<MicroOp> ops) {
    std::size_t following = kForms.size();
    for (std::size_t index = ops.size(); index-- > 0;) {
        MicroOp& op = ops[index];
        const std::size_t form = op.run == nullptr ? find_form(op.form) : kForms.size();
        if (op.run == nullptr) {
            op.run = form < kPaired && following < kPaired ? kPairHandlers[form * kPaired + following]
                                                           : kSingleHandlers[form];
        }
        following = form;
    }
}

namespace steps {

void open_pointer(const MicroOp* op, Word* frame, Datapath& datapath, Word last) {
    frame[op->cells[MicroOp::A]] = datapath.lm_pointer(pointer_of(op)).value;
    next(op, frame, datapath, last);
}

void close_used_pointer(const MicroOp* op, Word* frame, Datapath& datapath, Word last) {
    close_pointer(op, frame, datapath, DelayedCsrs::kLongAgo);
    next(op, frame, datapath, last);
}

void close_fresh_pointer(const MicroOp* op, Word* frame, Datapath& datapath, Word last) {
    close_pointer(op, frame, datapath, kNever);
    next(op, frame, datapath, last);
}

void delay_pointer(const MicroOp* op, Word* frame, Datapath& datapath, Word last) {
    datapath.write_lm_pointer(pointer_of(op), frame[op->cells[MicroOp::A]], op->pc);
    next(op, frame, datapath, last);
}

void check_early_use(const MicroOp* op, Word* frame, Datapath& datapath, Word last) {
    if (op->constant != 0 || datapath.lm_pointer(pointer_of(op)).first_use != kNever) {
        datapath.report_early_lm_use(pointer_of(op), op->pc);
    }
    next(op, frame, datapath, last);
}

void stop(const MicroOp* /*op*/, Word* /*frame*/, Datapath& /*datapath*/, Word /*last*/) {}

}  // namespace steps
}  // namespace npemu
