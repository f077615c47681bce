/* Every C file is compiled with these. */
#pragma once

/* Intel's spelling: __declspec(sram), and local_mem, scratch and dram likewise. Other words are ignored.
 * The first attribute marks a variable, and the second is the one that stays on a typedef. */
#define __declspec(...) __attribute__((annotate(#__VA_ARGS__), btf_decl_tag(#__VA_ARGS__)))

#define __local __declspec(local_mem)
#define __scratch __declspec(scratch)
#define __sram __declspec(sram)
#define __dram __declspec(dram)

/* What the compiler itself provides, for the other headers. A tier is 0 to 3, in the order above. */
void *__npemu_in_tier(const volatile void *pointer, int tier) __attribute__((const, nomerge));
unsigned __npemu_address(const volatile void *pointer, int tier) __attribute__((const, nomerge));
_Noreturn void __npemu_fault(int reason) __attribute__((nomerge));
#define __NPEMU_TAG_SHIFT 28
