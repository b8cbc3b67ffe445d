"""A numba type for numbers that the processor works on side by side.

A splat covers too few pixels for a compiler's own vectorised loops, whose set-up would take longer
than their work. Lanes take +, -, *, /, <, >, >= and &, with each other and with plain numbers.
"""

import operator
from collections.abc import Callable
from functools import partial
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.extending import lower_builtin, models, register_model, type_callable

WIDTH = 8
_INDEX = ir.IntType(32)
_intrinsic: Callable[[Any], Any] = extending.intrinsic  # callers leave out the first argument


class Lanes(types.Type):
    def __init__(self, dtype: types.Type) -> None:
        self.dtype = dtype
        super().__init__(f"Lanes({dtype})")


@register_model(Lanes)
class _Register(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Lanes) -> None:
        number = manager.lookup(kind.dtype).get_value_type()
        super().__init__(manager, kind, ir.VectorType(number, WIDTH))


@_intrinsic
def load(_: Any, array: Any, group: Any) -> Any:
    """The `group`-th WIDTH numbers of a contiguous array. Its bounds are not checked."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, array, *values), align=4)

    return Lanes(array.dtype)(array, types.intp), emit


@_intrinsic
def store(_: Any, array: Any, group: Any, lanes: Any) -> Any:
    """The inverse of `load`."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, array, *values[:2]), align=4)

    return types.void(array, types.intp, Lanes(array.dtype)), emit


@_intrinsic
def gather(_: Any, table: Any, first: Any, column: Any) -> Any:
    """As float64, a column of a table from its row `first` on. The last row fills any room left."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        def entry(table: Any, row: int, column: int) -> Any:
            return table[min(row, len(table) - 1), column]

        array, row, column = values
        lanes = context.get_value_type(signature.return_type)(None)
        for lane in range(WIDTH):
            place = array, builder.add(row, row.type(lane)), column
            number = context.compile_internal(builder, entry, types.float64(*signature.args), place)
            lanes = builder.insert_element(lanes, number, _INDEX(lane))
        return lanes

    return Lanes(types.float64)(table, types.intp, types.intp), emit


@_intrinsic
def pick(_: Any, lanes: Any, index: Any) -> Any:
    return lanes.dtype(lanes, types.intp), lambda _, builder, __, at: builder.extract_element(*at)


@_intrinsic
def where(_: Any, condition: Any, chosen: Any, otherwise: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.select(values[0], *_spread(context, builder, signature.args[1:], values[1:]))

    return _kind_of(chosen, otherwise)(condition, chosen, otherwise), emit


@_intrinsic
def total(_: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        (sums,), half = values, WIDTH
        while half := half // 2:
            sums = builder.fadd(sums, _picked(builder, sums, [i ^ half for i in range(WIDTH)]))
        return builder.extract_element(sums, _INDEX(0))

    return lanes.dtype(lanes), emit


def _kind_of(*kinds: types.Type) -> Any:
    return next((kind for kind in kinds if isinstance(kind, Lanes)), None)


def _address(context: Any, builder: Any, kind: Any, array: Any, group: Any) -> Any:
    data = context.make_array(kind)(context, builder, array).data
    pointer = context.get_value_type(Lanes(kind.dtype)).as_pointer()
    return builder.gep(builder.bitcast(data, pointer), [group])


def _picked(builder: Any, lanes: Any, indices: list[int]) -> Any:
    return builder.shuffle_vector(lanes, lanes, ir.VectorType(_INDEX, WIDTH)(indices))


def _spread(context: Any, builder: Any, kinds: Any, values: Any) -> list[Any]:
    """Plain numbers take the precision of the lanes beside them, and fill all of theirs."""
    wanted = _kind_of(*kinds)

    def spread(kind: types.Type, value: Any) -> Any:
        if kind == wanted:
            return value
        number = context.cast(builder, value, kind, wanted.dtype)
        first = builder.insert_element(context.get_value_type(wanted)(None), number, _INDEX(0))
        return _picked(builder, first, [0] * WIDTH)

    return list(map(spread, kinds, values))


def _define(symbol: Any, instruction: Callable[..., Any], gives: Lanes | None = None) -> None:
    def result(left: types.Type, right: types.Type) -> Any:
        return _kind_of(left, right) and (gives or _kind_of(left, right))

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return instruction(builder, *_spread(context, builder, signature.args, values))

    type_callable(symbol)(lambda _: result)
    for kinds in ((Lanes, Lanes), (Lanes, types.Number), (types.Number, Lanes)):
        lower_builtin(symbol, *kinds)(emit)


def _compare(sign: str, builder: Any, left: Any, right: Any) -> Any:
    return builder.fcmp_ordered(sign, left, right)


for _name, _instruction in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
    _fused = partial(getattr(ir.IRBuilder, _instruction), flags=["contract"])
    _define(getattr(operator, _name), _fused)
    _define(getattr(operator, f"i{_name}"), _fused)
for _symbol, _sign in {operator.lt: "<", operator.gt: ">", operator.ge: ">="}.items():
    _define(_symbol, partial(_compare, _sign), Lanes(types.boolean))
_define(operator.and_, ir.IRBuilder.and_)
type_callable(operator.neg)(lambda _: lambda value: _kind_of(value))
lower_builtin(operator.neg, Lanes)(lambda _, builder, __, values: builder.fneg(*values))
