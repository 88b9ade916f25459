"""Compiles the unchanged Python source of the training loops with Numba. Importing Numba takes a while."""

import hashlib
import inspect
import sys
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from types import ModuleType
from typing import Any

import numba
from llvmlite import ir
from numba.extending import intrinsic, overload, overload_method, register_jitable
from numba.types import BaseNamedTuple

from perceptron_tui.core import decision
from perceptron_tui.core.learning import (
    batch_loop,
    epochs,
    inputs,
    joint,
    kernel_loop,
    loop,
    monitor,
    rows,
    rule_traits,
    rules,
    shuffle,
)
from perceptron_tui.core.learning.jit_cache import load_or_compile

# Without reference counting (_nrt), passing arrays to an inlined function costs nothing.
_OPTIONS = {"_nrt": False, "error_model": "numpy"}
_INLINE_OPTIONS = _OPTIONS | {"forceinline": True, "fastmath": False}
_CACHE_LINE_BYTES = 64
_MAX_PREFETCH_BYTES = 1024

_COMPILED_MODULES = (
    batch_loop,
    decision,
    epochs,
    inputs,
    joint,
    kernel_loop,
    loop,
    monitor,
    rows,
    rule_traits,
    rules,
    shuffle,
)
_COMPILED_FUNCTIONS = (
    decision.is_active,
    decision.find_competitor,
    decision.wins_against,
    loop.train_samples,
    loop.present_sample,
    loop.update_weights,
    loop.compute_coefficients,
    joint.compute_joint_coefficients,
    joint.compute_softmax,
    batch_loop.train_batches,
    batch_loop.apply_batch,
    epochs.train_epochs,
    epochs.compute_fingerprint,
    kernel_loop.train_kernel_block,
    shuffle.shuffle_rows,
)
_RULE_PREDICATES = (
    rule_traits.uses_squared_norm,
    rule_traits.uses_softmax,
    rule_traits.minimizes_squared_error,
)
# Methods with their fast-math flags. Reordering a sum or a maximum lets it vectorize, and changes no
# sum of integers.
_COMPILED_METHODS: dict[Callable[..., Any], set[str]] = {
    rules.PerceptronRule.compute_coefficient: set(),
    rows.DenseRows.compute_dot: {"reassoc", "nsz"},
    rows.DenseRows.compute_scores: set(),
    rows.DenseRows.compute_squared_norm: set(),
    rows.DenseRows.add_scaled_row: set(),
    rows.DenseRows.compute_max_abs_weight: {"nnan", "nsz"},
    shuffle.EpochOrder.get_row: set(),
    inputs.Targets.apply_sample_weight: set(),
    inputs.Targets.is_misclassified: set(),
    inputs.Targets.compute_squared_error: set(),
    monitor.UpdateMonitor.record_step: set(),
    monitor.UpdateMonitor.record_weight_change: set(),
    monitor.UpdateMonitor.record_update: set(),
    monitor.UpdateMonitor.is_limit_reached: set(),
    monitor.UpdateMonitor.update_weight_bounds: set(),
}


def _register_method(method: Callable[..., Any], fastmath_flags: set[str]) -> None:
    """Let compiled code call the method with this name and signature on any NamedTuple that has one."""
    name = method.__name__

    @wraps(method)
    def select_implementation(self: Any, *arguments: Any) -> Any:
        return getattr(self.instance_class, name, None)

    jit_options = _INLINE_OPTIONS | {"fastmath": fastmath_flags or False}
    overload_method(BaseNamedTuple, name, jit_options=jit_options, strict=False)(select_implementation)


def _register_rule_predicate(predicate: Callable[[Any], bool]) -> None:
    """Compile a predicate that depends only on the class of its rule to a constant."""

    def select_implementation(rule: Any) -> Any:
        value = predicate(rule.instance_class._make([0] * len(rule)))
        return lambda rule: value

    overload(predicate, jit_options=_INLINE_OPTIONS, strict=False)(select_implementation)


def _type_prefetch(typing_context: Any, address: Any) -> Any:
    def generate_code(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        pointer, int32 = ir.IntType(8).as_pointer(), ir.IntType(32)
        function_type = ir.FunctionType(ir.VoidType(), [pointer, int32, int32, int32])
        function = builder.module.declare_intrinsic("llvm.prefetch", [pointer], function_type)
        # The constants select a read, maximum locality and the data cache.
        builder.call(function, [builder.inttoptr(arguments[0], pointer), int32(0), int32(3), int32(1)])

    return numba.void(numba.intp), generate_code


_prefetch_address = intrinsic(_type_prefetch)


def _prefetch_elements(array: Any, start: Any, stop: Any) -> None:
    """Prefetch the beginning and the end of array[start:stop]."""
    address = numba.intp(array.ctypes.data) + numba.intp(start) * array.strides[0]
    byte_count = numba.intp(stop - start) * array.strides[0]
    _prefetch_address(address + byte_count - 1)
    _prefetch_address(address)
    for offset in range(_CACHE_LINE_BYTES, min(byte_count, _MAX_PREFETCH_BYTES), _CACHE_LINE_BYTES):
        _prefetch_address(address + offset)


def _prefetch_dense_sample(x: Any, targets: Any, row: Any) -> None:
    _prefetch_address(numba.intp(targets.ctypes.data) + row * targets.strides[0])
    _prefetch_elements(x.values, row, row + 1)


def _prefetch_sparse_sample(x: Any, targets: Any, row: Any) -> None:
    _prefetch_address(numba.intp(targets.ctypes.data) + row * targets.strides[0])
    _prefetch_elements(x.values, x.offsets[row], x.offsets[row + 1])
    _prefetch_elements(x.columns, x.offsets[row], x.offsets[row + 1])


def _select_prefetch(x: Any, targets: Any, row: Any) -> Callable[..., None]:
    return _prefetch_sparse_sample if x.instance_class is rows.SparseRows else _prefetch_dense_sample


def _resolve_lazy_imports(module: ModuleType) -> None:
    """Numba reads globals from the module's dictionary, where a lazy import is only a placeholder."""
    for name in list(vars(module)):
        getattr(module, name)


for _module in (*_COMPILED_MODULES, sys.modules[__name__]):
    _resolve_lazy_imports(_module)
for _function in (*_COMPILED_FUNCTIONS, _prefetch_elements):
    register_jitable(**_INLINE_OPTIONS)(_function)
for _method, _flags in _COMPILED_METHODS.items():
    _register_method(_method, _flags)
for _predicate in _RULE_PREDICATES:
    _register_rule_predicate(_predicate)
overload(shuffle.prefetch_sample, jit_options=_INLINE_OPTIONS, strict=False)(_select_prefetch)


def _hash_sources() -> str:
    digest = hashlib.sha256()
    for module in (*_COMPILED_MODULES, sys.modules[__name__]):
        digest.update(Path(inspect.getfile(module)).read_bytes())
    return digest.hexdigest()


def compile_function(
    function: Callable[..., Any], arguments: tuple[Any, ...], on_compile: Callable[[], None] | None
) -> Callable[..., Any]:
    """Return function compiled for the types of arguments. on_compile is called on a cache miss."""
    return load_or_compile(function, arguments, _hash_sources(), _OPTIONS, on_compile)
