"""Assembling a kernel, with as much optimisation as the control store and the registers allow."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from npemu.asm import AssemblyFailedError, Image, assemble_text
from npemu.ciphers import Algorithm
from npemu.errors import AssemblyError, UsageError
from npemu.machine import Machine
from npemu.native import microcode_path
from npemu.plan.key_setup.areas import Areas
from npemu.plan.layout import Layout
from npemu.plan.settings import UNLIMITED, Budget, source_text, stage_text
from npemu.plan.workload import Role, Workload, round_count

_REGISTER_TROUBLE = {"out-of-registers", "bank-conflict"}
_REQUIRED_MACROS = {
    "encrypt_block": "block",
    "decrypt_block": "block",
    "stream_start": "iv",
    "stream_block": "block",
    "hash_start": "state",
    "hash_block": "state",
}


@dataclass(frozen=True)
class Kernel:
    """An algorithm in one setting, ready to be assembled."""

    algorithm: Algorithm
    workload: Workload
    machine: Machine
    layout: Layout
    role: Role
    setup: Areas | None = None  # of a key set-up on the chip

    def assemble(self, budget: Budget) -> Image:
        source = self.algorithm.source
        if not source.is_file():
            raise UsageError(f"the microcode of {self.algorithm.name}, {source}, is not a file")
        prologue = self.setup.source_lines() if self.setup else ()
        return assemble_text(
            source_text(
                self.algorithm, self.workload, self.machine, self.layout, budget, self.role, prologue
            ),
            name=f"<{self.algorithm.name} settings>",
            include_dirs=[source.parent, microcode_path()],
            machine=self.machine,
        )

    def others(self, contexts: int) -> dict[Role, Image]:
        """The programs of the MEs that serve this one. The two of a pair number their contexts alike."""
        team, images = self.layout.team, {}
        if team.partners:
            images[team.partner_role], _ = replace(self, role=team.partner_role).fit(contexts)
        for role in team.stages:
            text = stage_text(self.workload, self.machine, self.layout, role)
            images[role] = assemble_text(text, name=f"<{role} settings>", machine=self.machine)
        return images

    def fit(self, contexts: int | None = None) -> tuple[Image, Budget]:
        """Assemble with the whole budget, and cut whatever the assembler then finds too large."""
        if self.algorithm.hints.thread_keys:
            contexts = self.fewest_contexts()
        budget = Budget(contexts=contexts or 8)
        unrolls = self._unroll_limits()
        register_cuts = self._register_cuts(contexts or self.fewest_contexts())
        while True:
            try:
                return self.assemble(budget), budget
            except AssemblyFailedError as failure:
                codes = {item.code for item in failure.diagnostics if item.severity == "error"}
                self._refuse_a_missing_macro(failure)
                if not codes <= {"control-store-full", *_REGISTER_TROUBLE}:
                    raise
                if "control-store-full" in codes and (unroll := next(unrolls, None)):
                    budget = replace(budget, unroll=unroll)
                elif codes & _REGISTER_TROUBLE and (cut := next(register_cuts, None)):
                    budget = replace(cut, unroll=budget.unroll)
                elif "out-of-registers" in codes and self.role != "worker" and self.layout.most_threads > 4:
                    raise AssemblyError(
                        f"{self.algorithm.name} runs out of registers on the {self.role} ME of --parallel "
                        f"{self.workload.parallel} with {self.layout.most_threads} threads. With --threads 4 "
                        f"or fewer, each thread has twice as many.\n{failure}"
                    ) from failure
                else:
                    raise

    def _refuse_a_missing_macro(self, failure: AssemblyFailedError) -> None:
        """The assembler finds this in the library, which is not where the mistake is."""
        for item in failure.diagnostics:
            name = item.message.partition(" ")[0]
            if item.code == "unknown-instruction" and name in _REQUIRED_MACROS:
                raise AssemblyError(
                    f"{self.algorithm.source} must define #macro {name}({_REQUIRED_MACROS[name]})"
                ) from failure

    def fewest_contexts(self) -> int:
        """Four contexts have twice the registers each, but RDRAM then fills only `$$`, and rings only `$`."""
        in_dram = any(placed.tier == "dram" for placed in self.layout.placement)
        return 4 if self.layout.most_threads <= 4 and not in_dram and not self.layout.rings else 8

    def _unroll_limits(self) -> Iterator[int]:
        """A loop of at least two trips holds at most half the rounds, so each step halves the limit."""
        if "unroll" in self.workload.switches:
            limit = min(round_count(self.algorithm, self.workload), UNLIMITED) or 64
            while limit := limit // 2:
                yield limit

    def _register_cuts(self, contexts: int) -> Iterator[Budget]:
        """The savings, cheapest first."""
        switches, budget = self.workload.switches, Budget(contexts=contexts)
        if budget.contexts == 4:
            yield budget
        if "preload" in switches and self.algorithm.tables:
            yield (budget := replace(budget, hold_bases=False))
        if "preload" in switches:
            for preloads in (32, 8, 0):
                yield (budget := replace(budget, preloads=preloads))
        if "async" in switches and self.algorithm.tables:
            for lookups in (4, 2, 1):
                yield replace(budget, lookups=lookups)
