"""A vector of float32 lanes for Numba, and the log-domain arithmetic that the kernels share.

Numba's own vectoriser gives up on gathers, short rows and calls to exp. With an explicit vector, each
operator below is one instruction on any processor that LLVM knows. Lanes never mix, so a result does not
depend on what the other lanes hold. Logarithms are to base 2.
"""

import hashlib
import operator
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from llvmlite import binding, ir
from numba import extending, njit, types
from numba.core.codegen import get_host_cpu_features
from numba.extending import models, overload, register_model

LANES = 16 if "+avx512f" in get_host_cpu_features() else 8
NEVER = np.float32(-1e30)  # log 0. It is finite, so that NEVER - NEVER is no NaN.

Vector = Any  # exists only inside compiled code
_FLOATS = ir.VectorType(ir.FloatType(), LANES)
_INTS = ir.VectorType(ir.IntType(32), LANES)
# Numba's cache watches only a kernel's own file. These are the files that kernels call into.
_SHARED = (Path(__file__), Path(__file__).parent / "model" / "densities.py")
# Machines may share a cache, and callers lay out their arrays for LANES. So each kind of processor gets
# files of its own, even where NUMBA_CPU_NAME tells Numba that they are all alike.
_MACHINE = (LANES, binding.get_host_cpu_name(), get_host_cpu_features(), os.environ.get("NUMBA_CPU_NAME"))
_VERSION = hashlib.sha256(repr((_MACHINE, [path.read_bytes() for path in _SHARED])).encode()).hexdigest()[:8]


def kernel(function: Callable) -> Any:
    """Compile a function once for each machine. It releases the GIL."""
    function.__qualname__ += f"_{_VERSION}"
    return njit(cache=True, nogil=True, error_model="numpy")(function)


inline: Any = njit(forceinline=True, error_model="numpy")
intrinsic: Any = extending.intrinsic  # whose first parameter is Numba's, not the caller's


class _VectorType(types.Type):
    pass


_vector = _VectorType("Vector")
register_model(_VectorType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _FLOATS))


def _spread(builder: Any, scalar: Any, kind: ir.VectorType) -> Any:
    first = builder.insert_element(kind(ir.Undefined), scalar, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, _INTS([0] * LANES))


def _vectors(context: Any, builder: Any, signature: Any, values: Any) -> list:
    """The arguments as vectors: a number fills all lanes."""
    return [
        v if kind == _vector else _spread(builder, context.cast(builder, v, kind, types.float32), _FLOATS)
        for v, kind in zip(values, signature.args, strict=True)
    ]


def _binary(emit: Callable) -> Any:
    @intrinsic
    def operation(_: Any, a: Any, b: Any) -> Any:
        return _vector(a, b), lambda *call: emit(call[1], *_vectors(*call))

    return operation


def _define_operator(symbols: tuple, instruction: str) -> None:
    operation = _binary(lambda builder, a, b: getattr(builder, instruction)(a, b, flags=("contract",)))
    for symbol in symbols:
        overload(symbol, jit_options={"forceinline": True})(
            lambda a, b: (lambda a, b: operation(a, b)) if _vector in (a, b) else None
        )


_define_operator((operator.add, operator.iadd), "fadd")
_define_operator((operator.sub, operator.isub), "fsub")
_define_operator((operator.mul,), "fmul")
_define_operator((operator.truediv,), "fdiv")
maximum = _binary(lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))
minimum = _binary(lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), a, b))


@intrinsic
def splat(_: Any, number: Any) -> Any:
    """A number in every lane."""
    return _vector(number), lambda *call: _vectors(*call)[0]


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, values[0])
    return builder.gep(array.data, [values[1]])


def _floats(array: Any) -> bool:
    return array.dtype == types.float32 and array.layout == "C"


@intrinsic
def load(_: Any, array: Any, index: Any) -> Any:
    """The LANES numbers from a flat index on. Nothing checks the bounds."""

    def emit(context: Any, builder: Any, *call: Any) -> Any:
        return builder.load(builder.bitcast(_address(context, builder, *call), _FLOATS.as_pointer()), align=4)

    return (_vector(array, types.intp), emit) if _floats(array) else None


@intrinsic
def broadcast(_: Any, array: Any, index: Any) -> Any:
    """The number at a flat index, in every lane."""

    def emit(context: Any, builder: Any, *call: Any) -> Any:
        return _spread(builder, builder.load(_address(context, builder, *call)), _FLOATS)

    return (_vector(array, types.intp), emit) if _floats(array) else None


@intrinsic
def gather(_: Any, array: Any, indexes: Any, first: Any) -> Any:
    """The numbers at LANES flat indexes, which an int32 array holds from `first` on."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        source, places = (context.make_array(signature.args[k])(context, builder, values[k]) for k in (0, 1))
        vector = _FLOATS(ir.Undefined)
        for lane in range(LANES):
            place = builder.load(builder.gep(places.data, [builder.add(values[2], values[2].type(lane))]))
            number = builder.load(builder.gep(source.data, [place]))
            vector = builder.insert_element(vector, number, ir.IntType(32)(lane))
        return vector

    return (_vector(array, indexes, types.intp), emit) if _floats(array) else None


@intrinsic
def store(_: Any, array: Any, index: Any, vector: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        address = _address(context, builder, signature, values)
        builder.store(values[2], builder.bitcast(address, _FLOATS.as_pointer()), align=4)

    return (types.void(array, types.intp, _vector), emit) if _floats(array) else None


def _ints(value: int) -> ir.Constant:
    return _INTS([value] * LANES)


def _times_power(builder: Any, value: Any, power: Any) -> Any:
    exponent = builder.shl(builder.bitcast(power, _INTS), _ints(23))
    return builder.bitcast(builder.add(builder.bitcast(value, _INTS), exponent), _FLOATS)


def _exponent(builder: Any, value: Any, bias: Any) -> Any:
    return builder.fsub(builder.sitofp(builder.lshr(builder.bitcast(value, _INTS), _ints(23)), _FLOATS), bias)


def _fraction(builder: Any, value: Any, one: Any) -> Any:
    bits = builder.and_(builder.bitcast(value, _INTS), _ints(2**23 - 1))
    return builder.fsub(builder.bitcast(builder.or_(bits, builder.bitcast(one, _INTS)), _FLOATS), one)


_scale, _exponent_of, _fraction_of = _binary(_times_power), _binary(_exponent), _binary(_fraction)
_ROUNDER = 1.5 * 2**23  # adding it rounds to an integer, and leaves that in the low bits


@inline
def exp2(x: Vector) -> Vector:
    """2**x for x < 100, within 2e-7 relative; at least 2**-60, so that no denormal slows a later product."""
    x = maximum(x, -60.0)
    power = x + _ROUNDER
    f = x - (power - _ROUNDER)
    p = ((((0.0013264746 * f + 0.0096715204) * f + 0.055507338) * f + 0.24022242) * f + 0.69314698) * f + 1.0
    return _scale(p, power)


@inline
def log2(x: Vector) -> Vector:
    """log2 x for x > 0, within 1e-6, and exactly 0 at 1."""
    f = _fraction_of(x, 1.0)
    p = (((0.01552925 * f - 0.079555596) * f + 0.19429167) * f - 0.32590036) * f
    return (((p + 0.47355292) * f - 0.7205854) * f + 1.4426678) * f + _exponent_of(x, 127.0)


@inline
def factor(a: Vector, b: Vector, c: Vector) -> tuple[Vector, Vector]:
    """2**a + 2**b + 2**c as 2**top * rest, with a rest from 1 to 3."""
    high = maximum(a, b)
    top = maximum(high, c)
    return top, exp2(minimum(a, b) - top) + exp2(minimum(high, c) - top) + 1.0


@inline
def log_add(a: Vector, b: Vector, c: Vector) -> Vector:
    """log2(2**a + 2**b + 2**c): the ways into one cell of the forward or backward algorithm."""
    top, rest = factor(a, b, c)
    return top + log2(rest)


@inline
def whole(count: int, multiple: int) -> int:
    """`count`, rounded up to a multiple."""
    return (count + multiple - 1) // multiple * multiple


@inline
def aligned(count: int) -> np.ndarray:
    """Zeros that start on a cache line, with room to load a vector from the last one."""
    room = np.zeros(count + 2 * LANES, np.float32)
    return room[(-np.intp(room.ctypes.data) // 4) % LANES :]
