"""A vector of float32 lanes for Numba, and the log-domain arithmetic that the kernels share.

Numba's own vectoriser gives up on gathers, short rows and calls to exp. With an explicit vector, each
operator below is one instruction on any processor that LLVM knows. Arithmetic never mixes lanes, so a result
does not depend on what the other lanes hold. Logarithms are to base 2.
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
from numba.core import cgutils
from numba.core.codegen import get_host_cpu_features
from numba.extending import models, overload, register_model

LANES = 16 if "+avx512f" in get_host_cpu_features() else 8
NEVER = np.float32(-1e30)  # log 0. It is finite, so that NEVER - NEVER is no NaN.

Vector = Any  # exists only inside compiled code
_FLOATS = ir.VectorType(ir.FloatType(), LANES)
_INTS = ir.VectorType(ir.IntType(32), LANES)
# Numba's cache watches only a kernel's own file. These are the files that kernels call into.
_SHARED = [Path(__file__).parent / name for name in ("simd.py", "model/densities.py", "model/trellis.py")]
# Machines may share a cache, and callers lay out their arrays for LANES. So each kind of processor gets
# files of its own, even where NUMBA_CPU_NAME tells Numba that they are all alike.
_MACHINE = (LANES, binding.get_host_cpu_name(), get_host_cpu_features(), os.environ.get("NUMBA_CPU_NAME"))
_VERSION = hashlib.sha256(repr((_MACHINE, [path.read_bytes() for path in _SHARED])).encode()).hexdigest()[:8]
_OPTIONS: dict[str, Any] = {
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
}  # no check for 1 / 0; less to compile


def kernel(function: Callable) -> Any:
    """Compile a function once for each machine. It releases the GIL."""
    function.__qualname__ += f"_{_VERSION}"
    return njit(cache=True, nogil=True, **_OPTIONS)(function)


inline: Any = extending.register_jitable(forceinline=True, **_OPTIONS)  # a step of a kernel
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


def _window(first: int) -> Any:
    """Of two vectors end to end, the LANES lanes from `first` on."""
    return _binary(lambda builder, a, b: builder.shuffle_vector(a, b, _INTS([*range(first, first + LANES)])))


# A row of numbers fills several vectors. These give each lane its neighbour in the row.
one_before, two_before = _window(LANES - 1), _window(LANES - 2)  # of (the previous vector, this one)
one_after, two_after = _window(1), _window(2)  # of (this vector, the next one)


@intrinsic
def where_above(_: Any, x: Any, limit: Any, yes: Any, no: Any) -> Any:
    """`np.where(x > limit, yes, no)`."""

    def emit(context: Any, builder: Any, *call: Any) -> Any:
        a, b, *choices = _vectors(context, builder, *call)
        return builder.select(builder.fcmp_ordered(">", a, b), *choices)

    return _vector(x, limit, yes, no), emit


def _unary(emit: Callable) -> Any:
    @intrinsic
    def operation(_: Any, a: Any) -> Any:
        return _vector(a), lambda *call: emit(call[1], *_vectors(*call))

    return operation


def _floor(builder: Any, value: Any) -> Any:
    kind, name = ir.FunctionType(_FLOATS, [_FLOATS]), f"llvm.floor.v{LANES}f32"
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), [value])


floor = _unary(_floor)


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


@intrinsic
def transpose(_: Any, source: Any, starts: Any, shift: Any, target: Any, first: Any, stride: Any) -> Any:
    """Copy a square of LANES rows: source[starts[i] + shift + j] goes to target[first + j * stride + i]."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        data = {k: context.make_array(signature.args[k])(context, builder, values[k]).data for k in (0, 1, 3)}

        def vector_at(array: int, index: Any) -> Any:
            return builder.bitcast(builder.gep(data[array], [index]), _FLOATS.as_pointer())

        index, half = values[2].type, LANES // 2
        places = [builder.load(builder.gep(data[1], [index(i)])) for i in range(LANES)]
        rows = [builder.load(vector_at(0, builder.add(place, values[2])), align=4) for place in places]
        woven = [lane for k in range(half) for lane in (k, LANES + k)]
        weaves = _INTS(woven), _INTS([lane + half for lane in woven])
        for _ in range(half.bit_length()):  # log2 LANES perfect shuffles make a transpose
            rows = [builder.shuffle_vector(rows[i], rows[i + half], w) for i in range(half) for w in weaves]
        for j, row in enumerate(rows):
            builder.store(
                row, vector_at(3, builder.add(values[4], builder.mul(values[5], index(j)))), align=4
            )

    usable = _floats(source) and _floats(target) and starts.dtype == types.intp and starts.layout == "C"
    return (types.void(source, starts, types.intp, target, types.intp, types.intp), emit) if usable else None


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


# The forward algorithm adds probabilities that are far too small for a float, and true logarithms would cost
# it two polynomials for `exp2` and one for `log2` in every cell. So it keeps Mitchell's logarithms (1962):
# that of 2**p * (1 + f), for a whole p and f in [0, 1), is p + f. These lose nothing, and have the range of
# true logarithms. And they are what the bits of a float hold, so converting takes a single instruction.
_bits_of = _unary(lambda builder, x: builder.sitofp(builder.bitcast(x, _INTS), _FLOATS))
_with_bits = _unary(lambda builder, bits: builder.bitcast(builder.fptosi(bits, _INTS), _FLOATS))
_OCTAVE = 2.0**23  # doubling a float adds this to its bits
_ONE = 127 * _OCTAVE  # the bits of 1.0
_LEAST = _ONE - 60 * _OCTAVE  # and those of 2**-60, as in `exp2`


@inline
def make_mitchell(array: np.ndarray, count: int) -> None:
    """Turn an array's first true logarithms into Mitchell's, a whole vector at a time."""
    for at in range(0, count, LANES):
        logarithm = load(array, at)
        power = floor(logarithm)
        store(array, at, power + (exp2(logarithm - power) - 1.0))


@inline
def from_mitchell(mitchell: float) -> float:
    """The true logarithm, of a single number."""
    power = np.floor(np.float64(mitchell))
    return power + np.log2(1 + (mitchell - power))


@inline
def in_common_unit(a: Vector, b: Vector, c: Vector) -> tuple[Vector, Vector, Vector, Vector]:
    """From three Mitchell logarithms: a unit, and the plain numbers in that unit. The largest is below 2."""
    unit = floor(maximum(maximum(a, b), c)) * _OCTAVE - _ONE
    return (
        unit,
        _with_bits(maximum(a * _OCTAVE - unit, _LEAST)),
        _with_bits(maximum(b * _OCTAVE - unit, _LEAST)),
        _with_bits(maximum(c * _OCTAVE - unit, _LEAST)),
    )


@inline
def mitchell_product(unit: Vector, number: Vector, mitchell: Vector) -> Vector:
    """The Mitchell logarithm of a plain number in a common unit, times a factor that is given by its own."""
    power = floor(mitchell)
    return (_bits_of(number + number * (mitchell - power)) + unit) * (1 / _OCTAVE) + power


@inline
def whole(count: int, multiple: int) -> int:
    """`count`, rounded up to a multiple."""
    return (count + multiple - 1) // multiple * multiple


@inline
def room_for(count: int) -> np.ndarray:
    """Unset floats that start on a cache line, with room to load a vector from the last one."""
    room = np.empty(count + 2 * LANES, np.float32)
    return room[(-np.intp(room.ctypes.data) // 4) % LANES :]


@inline
def aligned(count: int) -> np.ndarray:
    """The same, filled with zeros."""
    room = room_for(count)
    room[:] = 0
    return room


@inline
def matrix(rows: int, columns: int) -> np.ndarray:
    """`room_for` a matrix."""
    return room_for(rows * columns)[: rows * columns].reshape((rows, columns))
