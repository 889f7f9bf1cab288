"""numba pipelines that spare the kernel most of the compiler's work.

numba optimises each function by itself, then twice with all that it calls, and makes machine code
of it. For a function five calls deep that is done five times over, and only the last is ever run.
Here it is done once, for the outermost function. Should a later numba call none of the methods
overridden here, compiling is slower and no less right.
"""

import gc
from collections.abc import Callable
from typing import Any

import llvmlite.binding as llvm
import numba
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.types import unliteral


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
    def __init__(self, typing: Any, target: Any, library: Any, *others: Any) -> None:
        library = _OptimisedOnce(target.codegen(), "entry")
        library.enable_object_caching()
        super().__init__(typing, target, library, *others)

    def compile_extra(self, function: Callable[..., Any]) -> Any:
        """Nearly all that the compiler makes is kept, so a search for garbage finds little."""
        thresholds = gc.get_threshold()
        gc.set_threshold(1_000_000)
        try:
            return super().compile_extra(function)
        finally:
            gc.set_threshold(*thresholds)


class _InnerCompiler(Compiler):
    def __init__(self, typing: Any, target: Any, library: Any, *others: Any) -> None:
        super().__init__(typing, target, _LinkedOnly(target.codegen(), "step"), *others)


class _OptimisedOnce(JITCodeLibrary):
    _final_module: Any

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        passes, builder = self._codegen._module_pass_manager(opt=2)
        passes.run(self._final_module, builder)


class _LinkedOnly(_OptimisedOnce):
    def add_ir_module(self, module: Any) -> None:
        for function in module.functions:
            if function.blocks and "alwaysinline" not in function.attributes:
                function.attributes.add("noinline")
        super().add_ir_module(module)

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        # Callers link the whole module. The engine gets only the variables that numba will set.
        self._finalized = True
        self._get_module_for_linking()
        names = [
            each.name for each in self._final_module.global_variables if "NumbaEnv" in each.name
        ]
        variables = "\n".join(f'@"{name}" = common global i8* null' for name in names)
        self._final_module = llvm.parse_assembly(variables)
        super()._finalize_final_module()
