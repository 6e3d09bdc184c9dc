"""What the processor that kernels are compiled for can do."""

from numba.core.registry import cpu_target


def has_feature(name: str) -> bool:
    """`name` is as LLVM spells it. Numba keys its cache on the same list."""
    _triple, _processor, features = cpu_target.target_context.codegen().magic_tuple()
    return f"+{name}" in features.split(",")
