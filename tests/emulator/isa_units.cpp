#include <boost/test/unit_test.hpp>

#include "isa/instruction.hpp"

BOOST_AUTO_TEST_SUITE(isa_units)

using namespace npemu::isa;

// These words come from microcode that Intel's own assembler built.
BOOST_AUTO_TEST_CASE(a_subtraction_with_swapped_sources) {
    const Instruction inst = decode(0xaaf0001401);
    BOOST_TEST((inst.op == Op::Subtract));
    BOOST_TEST(inst.a.cell == cell(File::B, 5));
    BOOST_TEST(inst.b.cell == cell(File::A, 1));
    BOOST_TEST(inst.dest.cell == kDiscardCell);
}

BOOST_AUTO_TEST_CASE(a_shift_of_a_transfer_register) {
    const Instruction inst = decode(0x9500c601ff);
    BOOST_TEST((inst.op == Op::And && inst.shift == Shift::Right && inst.amount == 16));
    BOOST_TEST(inst.a.constant() == 0xffU);
    BOOST_TEST(inst.b.cell == cell(File::SIn, 0));
    BOOST_TEST(inst.dest.cell == cell(File::B, 12));
}

BOOST_AUTO_TEST_CASE(half_an_immediate) {
    const Instruction inst = decode(0xf4440c0005);
    BOOST_TEST((inst.op == Op::ImmediateField));
    BOOST_TEST(inst.constant == 0x40000000U);
    BOOST_TEST(inst.dest.cell == cell(File::A, 5));
}

BOOST_AUTO_TEST_CASE(branches_and_swaps) {
    const Instruction branch = decode(0xd81a000101);
    BOOST_TEST((branch.condition == Condition::Equal && branch.negated && branch.target == 104));
    BOOST_TEST(decode(0xe000000030).constant == 0x30U);
    BOOST_TEST(decode(0xe000010000).constant == kAnySignal);
}

BOOST_AUTO_TEST_CASE(commands) {
    const Instruction read = decode(0x0042108002);
    BOOST_TEST(
        (read.command.target == Target::Sram && read.command.action == Action::Read && read.command.swaps));
    BOOST_TEST((read.command.signal == 4 && read.command.count == 2 && read.command.xfer == 1));
    BOOST_TEST(read.a.cell == cell(File::A, 2));
    const Instruction fast = decode(0x3300012f20);
    BOOST_TEST(
        (fast.command.action == Action::FastWrite && fast.command.data == 0 && fast.constant == 0x4b20));
}

BOOST_AUTO_TEST_CASE(unused_operand_codes_are_illegal) {
    BOOST_TEST((decode(0xa000000020).kind == Kind::Illegal));
    BOOST_TEST((decode(0xa024100000).kind == Kind::Illegal));  // *n$index as a destination must step
}

BOOST_AUTO_TEST_SUITE_END()
