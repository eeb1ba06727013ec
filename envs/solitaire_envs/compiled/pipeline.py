"""Numba's compiler, arranged so that each piece of work is done once.

By itself, Numba optimises every function and makes its machine code, and then does both again
inside each caller. Here only a kernel that Python calls gets machine code, and an inlined one is
optimised only as part of its callers.
"""

import gc
from inspect import iscode
from typing import Any

from numba.core import compiler, typed_passes, untyped_passes
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler_machinery import register_pass

from solitaire_envs.compiled.lowering import KernelLowering, RememberingContext


class _EntryLibrary(JITCodeLibrary):
    """Optimised machine code."""

    def _optimize_functions(self, ll_module: Any) -> None:
        pass  # the passes over the whole module include these

    def _optimize_final_module(self) -> None:
        passes, builder = self._codegen._module_pass_manager()
        passes.run(self._final_module, builder)


class _CalleeLibrary(_EntryLibrary):
    """Optimised LLVM code. Leaving it all to the caller can make a game a quarter slower."""

    def _finalize_final_module(self) -> None:
        library: Any = self
        library._finalize_dynamic_globals()
        self._finalized = True


class _MergedLibrary(_CalleeLibrary):
    """LLVM code as Numba wrote it."""

    def _optimize_final_module(self) -> None:
        pass


@register_pass(mutates_CFG=True, analysis_only=False)
class _Lowering(typed_passes.NativeLowering):
    _name = "kernel_lowering"

    @property
    def lowering_class(self) -> Any:
        return KernelLowering

    def run_pass(self, state: Any) -> Any:
        # Set only now, because Numba compiles `min` and the like again for each set of flags.
        for name in state.pipeline.late_flags:
            setattr(state.flags, name, True)
        codegen, name = state.targetctx.codegen(), state.func_id.func_qualname
        state.library = state.pipeline.library(codegen, name)
        state.library.enable_object_caching()
        return super().run_pass(state)  # type: ignore[no-untyped-call]


class Entry(compiler.CompilerBase):
    """Compiles a kernel for Python to call."""

    library: Any = _EntryLibrary
    late_flags: tuple[str, ...] = ()

    def define_pipelines(self) -> list[Any]:
        self.state.typingctx = RememberingContext(self.state.typingctx)
        # The first fuses expressions of whole arrays, which would allocate.
        needless: set[Any] = {typed_passes.NopythonRewrites}
        if not any(map(iscode, self.state.func_id.code.co_consts)):
            needless.add(untyped_passes.InlineClosureLikes)
        manager: Any = compiler.DefaultPassBuilder.define_nopython_pipeline(self.state)
        manager.passes = [
            (_Lowering if each is typed_passes.NativeLowering else each, purpose)
            for each, purpose in manager.passes
            if each not in needless
        ]
        manager.finalize()
        return [manager]

    def compile_extra(self, func: Any) -> Any:
        # Numba makes so many objects that collecting garbage would take an eighth of its time.
        collecting = gc.isenabled()
        gc.disable()
        try:
            result: Any = super().compile_extra(func)  # type: ignore[no-untyped-call]
        finally:
            if collecting:
                gc.enable()
        if result.entry_point:
            # `print` in a callee needs its environment, which only machine code can point to.
            for environment in result._find_referenced_environments():
                result.codegen.set_env(environment.env_name, environment)
        return result


class Callee(Entry):
    """Compiles a kernel for other kernels to call."""

    library: Any = _CalleeLibrary
    late_flags: tuple[str, ...] = ("no_compile", "no_cpython_wrapper")


class Merged(Callee):
    """Compiles a kernel that is always merged into its callers."""

    library = _MergedLibrary
    late_flags = (*Callee.late_flags, "forceinline")
