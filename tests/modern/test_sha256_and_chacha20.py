"""Both kernels of each, against hashlib and OpenSSL. Every run is also checked against Crypto++."""

import hashlib
from random import Random

import pytest
from witnesses import on_chip, openssl


# A rotate that also XORs ties more registers' banks together.
@pytest.mark.parametrize(("kernel", "machine"), [("classic", "ixp2800"), ("tuned", "ixp2800-crypto")])
def test_sha256_either_side_of_each_padding_boundary(kernel, machine, tmp_path):
    messages = [Random(size).randbytes(size) for size in (0, 1, 55, 56, 63, 64, 65, 119, 120, 1000)]
    digests = on_chip("sha256", messages, tmp_path, kernel=kernel, machine=machine)
    assert digests == [hashlib.sha256(message).digest() for message in messages]


@pytest.mark.parametrize("kernel", ["classic", "tuned"])
@pytest.mark.parametrize("counter", ["fdffffff07000000", "ffffffffffffffff"])
def test_chacha20_carries_its_counter_as_openssl_does(kernel, counter, tmp_path):
    key, iv, message = bytes(range(32)).hex(), counter + b"the rest".hex(), Random(0).randbytes(333)
    expected = openssl("enc", "-chacha20", "-K", key, "-iv", iv, data=message)
    # Some threads take a second flow, which must start from the IV again.
    assert on_chip("chacha20", [message] * 9, tmp_path, kernel=kernel, key=key, iv=iv) == [expected] * 9
