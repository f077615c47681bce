#include "isa/command.hpp"

namespace npemu::isa {
namespace {

Command operation(Target target, Action action, bool pulls, bool pushes) {
    return {.target = target, .action = action, .pulls = pulls, .pushes = pushes};
}

Command read(Target target) { return operation(target, Action::Read, false, true); }
Command write(Target target) { return operation(target, Action::Write, true, false); }

// Token bit 0 asks for the old value.
Command atomic(Target target, Action action, Word token) {
    const bool has_operand = action != Action::Increment && action != Action::Decrement;
    return operation(target, action, has_operand, action == Action::Swap || bit(token, 0));
}

Command named(Command command) {
    command.named = true;
    return command;
}

Command fast_write(bool from_alu) {
    return {.target = Target::Cap, .action = Action::FastWrite, .named = true, .from_alu = from_alu};
}

Command in_pairs(Command command, bool pairs = true) {
    command.in_pairs = pairs;
    return command;
}

Command to_buffer(Command command) {
    command.to_buffer = true;
    return in_pairs(command);
}

Command for_crypto(Action action, bool pulls, bool pushes) {
    return in_pairs(operation(Target::Crypto, action, pulls, pushes));
}

Command unmodelled(const char* missing) { return {.missing = missing}; }

}  // namespace

std::optional<Command> find_command(Word opcode, Word token) {
    // clang-format off
  switch (opcode) {
    case 0x00: return read(Target::Sram);
    case 0x01: return write(Target::Sram);
    case 0x02: return atomic(Target::Sram, Action::Swap, token);
    case 0x03: return atomic(Target::Sram, Action::Set, token);
    case 0x04: return atomic(Target::Sram, Action::Clear, token);
    case 0x05: return atomic(Target::Sram, Action::Add, token);
    case 0x07: return atomic(Target::Sram, Action::Increment, token);
    case 0x08: return atomic(Target::Sram, Action::Decrement, token);
    case 0x09: case 0x0a: case 0x0b: case 0x0c: case 0x0e:
    case 0x0f: return unmodelled("the SRAM queue arrays");
    case 0x0d: return unmodelled("the SRAM controller's CSRs");
    case 0x10: return read(Target::Scratch);
    case 0x11: return write(Target::Scratch);
    case 0x12: return atomic(Target::Scratch, Action::Swap, token);
    case 0x13: return atomic(Target::Scratch, Action::Set, token);
    case 0x14: return atomic(Target::Scratch, Action::Clear, token);
    case 0x15: return atomic(Target::Scratch, Action::Add, token);
    case 0x16: return atomic(Target::Scratch, Action::Subtract, token);
    case 0x17: return atomic(Target::Scratch, Action::Increment, token);
    case 0x18: return atomic(Target::Scratch, Action::Decrement, token);
    case 0x19: return operation(Target::Scratch, Action::Get, false, true);
    case 0x1a: return operation(Target::Scratch, Action::Put, true, false);
    case 0x20: return for_crypto(Action::WriteKey, true, false);
    case 0x21: return for_crypto(Action::WriteIv, true, false);
    case 0x22: return for_crypto(Action::ReadIv, false, true);
    case 0x23: return for_crypto(Action::Cipher, true, true);
    case 0x24: return for_crypto(Action::Absorb, true, false);
    case 0x25: return for_crypto(Action::WriteHash, true, false);
    case 0x26: return for_crypto(Action::ReadHash, false, true);
    case 0x27: return for_crypto(Action::Hmac, true, true);
    case 0x28: return in_pairs(read(Target::Dram));
    case 0x29: return in_pairs(write(Target::Dram));
    case 0x2a: return to_buffer(write(Target::Dram));
    case 0x2b: return to_buffer(read(Target::Dram));
    case 0x30: return named(read(Target::Cap));
    case 0x31: return named(write(Target::Cap));
    case 0x32: return fast_write(true);
    case 0x33: return fast_write(false);
    case 0x34: return read(Target::Pci);
    case 0x35: return write(Target::Pci);
    case 0x36:
    case 0x37: return operation(Target::Hash, Action::Hash, true, true);
    case 0x3c: return in_pairs(read(Target::Msf), token == 2);
    case 0x3d: return token == 1 ? operation(Target::Msf, Action::FastWrite, false, false)
                                 : in_pairs(write(Target::Msf), token == 2);
    case 0x3e: return read(Target::Cap);
    case 0x3f: return write(Target::Cap);
    default:   return std::nullopt;
  }
    // clang-format on
}

}  // namespace npemu::isa
