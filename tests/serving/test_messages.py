import msgpack
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp

from maniegs import InputError
from maniegs.serving.messages import pack, unpack

# What openpi-client 0.1.2 makes of {"a": np.array([[1, 2]], ">u2"), "b": np.float32(0.5)}.
OPENPI = bytes.fromhex(
    "82a16184c40b5f5f6e6461727261795f5fc3c40464617461c40400010002c4056474797065a33e75"
    "32c4057368617065920102a16283c40d5f5f6e7067656e657269635f5fc3c40464617461cb3fe000"
    "0000000000c4056474797065a33c6634"
)


def test_the_bytes_are_openpis():
    assert pack({"a": np.array([[1, 2]], ">u2"), "b": np.float32(0.5)}) == OPENPI
    content = unpack("it", OPENPI)
    assert content["a"].tolist() == [[1, 2]]
    assert content["a"].dtype.isnative and content["a"].flags.writeable
    assert repr(content["b"]) == "np.float32(0.5)"


@given(hnp.arrays(hnp.integer_dtypes() | hnp.floating_dtypes(), hnp.array_shapes(min_dims=0)))
def test_an_array_arrives_as_it_was_sent(array):
    np.testing.assert_array_equal(unpack("it", pack({"a": array.T}))["a"], array.T)


ANYTHING = (
    st.none() | st.integers(-9, 2**63) | st.binary(max_size=8) | st.text("<f4O,(", max_size=4)
)


@given(
    st.sampled_from([b"__ndarray__", b"__npgeneric__"]),
    st.fixed_dictionaries(
        {b"dtype": ANYTHING | st.just("u1")},
        optional={b"data": ANYTHING, b"shape": ANYTHING | st.lists(ANYTHING, max_size=3)},
    ),
)
def test_a_malformed_array_is_numbers_or_a_short_error(mark, entries):
    try:
        assert unpack("it", msgpack.packb({"a": {mark: True, **entries}}))["a"].dtype.kind in "biuf"
    except InputError as error:
        assert len(str(error)) < 200


def test_an_image_sent_as_lists_is_refused_with_the_cure():
    with pytest.raises(InputError, match="send images as arrays"):
        unpack("it", pack({"rgb": np.zeros((240, 320, 3), int).tolist()}))
