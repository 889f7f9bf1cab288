"""numba pipelines that spare the kernel most of the compiler's work.

numba optimises each function by itself, then twice with all that it calls, and makes machine code
of it. For a function five calls deep that is done five times over, and only the last is ever run.
Here it is done once, for the outermost function. This overrides private methods of numba's, so
`pyproject.toml` bounds its version.
"""

import gc
from collections.abc import Callable
from typing import Any

import llvmlite.binding as llvm
import numba
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.typed_passes import InlineOverloads
from numba.core.types import unliteral
from numba.core.untyped_passes import InlineClosureLikes

_UNUSED_PASSES = InlineClosureLikes, InlineOverloads


def inner(function: Callable[..., Any], **options: Any) -> Any:
    """Compile a function that only other compiled functions call."""
    compiled = numba.njit(
        pipeline_class=_InnerCompiler,
        no_cpython_wrapper=True,
        no_cfunc_wrapper=True,
        no_rewrites=True,
        **options,
    )(function)
    # Else it would be compiled anew for each constant that it is called with.
    for_types = compiled.get_call_template
    compiled.get_call_template = lambda args, kws: for_types(tuple(map(unliteral, args)), kws)
    return compiled


class OuterCompiler(Compiler):
    """For a function that Python calls, and that may call inner ones."""

    def __init__(self, typing: Any, target: Any, library: Any, *others: Any) -> None:
        super().__init__(typing, target, library, *others)
        # Only numba's own passes prune the counting of references to arrays.
        kind = _Linked if self.state.flags.nrt else _OptimisedOnce
        self.state.library = kind(target.codegen(), "entry")
        self.state.library.enable_object_caching()

    def compile_extra(self, function: Callable[..., Any]) -> Any:
        """Nearly all that the compiler makes is kept, so a search for garbage finds little."""
        thresholds = gc.get_threshold()
        gc.set_threshold(1_000_000)
        try:
            return super().compile_extra(function)
        finally:
            if not gc.get_freeze_count():  # makes it all old, or the next search would be long
                gc.freeze()
                gc.unfreeze()
            gc.set_threshold(*thresholds)


class _InnerCompiler(Compiler):
    def __init__(self, typing: Any, target: Any, library: Any, *others: Any) -> None:
        super().__init__(typing, target, _Unlinked(target.codegen(), "step"), *others)

    def define_pipelines(self) -> list[Any]:
        (pipeline,) = super().define_pipelines()
        pipeline.passes = [each for each in pipeline.passes if each[0] not in _UNUSED_PASSES]
        pipeline.finalize()
        return [pipeline]


class _Linked(JITCodeLibrary):
    def add_linking_library(self, library: Any) -> None:
        """With all that it calls in turn, as an inner function's module holds only itself."""
        for each in library, *getattr(library, "callees", ()):
            super().add_linking_library(each)


class _OptimisedOnce(_Linked):
    _final_module: Any

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        # The vectors are written out and the loops are short, so more would make nothing faster.
        options = llvm.create_pipeline_tuning_options(speed_level=1)
        options.loop_unrolling = options.loop_interleaving = False
        builder = llvm.create_pass_builder(self._codegen._tm, options)
        builder.getModulePassManager().run(self._final_module, builder)


class _Unlinked(_OptimisedOnce):
    def add_ir_module(self, module: Any) -> None:
        for function in module.functions:
            if function.blocks and "alwaysinline" not in function.attributes:
                function.attributes.add("noinline")
        super().add_ir_module(module)

    def finalize(self) -> None:
        """Callers link the module. The engine gets only the variables that numba will set."""
        self.callees, self._finalized = dict.fromkeys(self._linking_libraries), True
        self._get_module_for_linking()
        names = [
            each.name for each in self._final_module.global_variables if "NumbaEnv" in each.name
        ]
        variables = "\n".join(f'@"{name}" = common global i8* null' for name in names)
        self._final_module = llvm.parse_assembly(variables)
        self._finalize_final_module()
