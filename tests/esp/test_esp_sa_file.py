"""Files of associations as people save them, and their mistakes."""

from ipaddress import IPv4Address, IPv4Network

import pytest

from npemu.errors import UsageError
from npemu.plan.packets.esp import Association, asked_suite, read_associations

K1, K2, M1, M2 = "0123456789abcdef" * 2, "10" * 16, "ab" * 20, "fe" * 20
EXPECTED = (
    Association(
        spi=0x1001, key=bytes.fromhex(K1), mac_key=bytes.fromhex(M1), destination=IPv4Network("10.1.0.0/16")
    ),
    Association(
        spi=4098, key=bytes.fromhex(K2), mac_key=bytes.fromhex(M2), destination=IPv4Network("10.2.0.1/32")
    ),
)
PLAIN = f"0x1001 {K1} {M1} 10.1.0.0/16\n4098 {K2} {M2} 10.2.0.1\n"
TABLE = f"spi,key,mac-key,destination\n0x1001,{K1},{M1},10.1.0.0/16\n4098,{K2},{M2},10.2.0.1\n"


def read(tmp_path, text, suite=None):
    (path := tmp_path / "sa.txt").write_bytes(text if isinstance(text, bytes) else text.encode())
    return read_associations(path, suite)


@pytest.mark.parametrize(
    "text",
    [
        PLAIN,
        TABLE,
        "# spi key\n\n" + PLAIN.replace("\n", "  # a remark\n").upper(),
        PLAIN.replace(" ", ", ").rstrip(),
        PLAIN.replace(" 10.", " any 10.").replace(K1, f"aes-cbc+hmac-sha1 0x{K1}"),
        ("Tunnels of 2026\n\n" + TABLE.replace(",", ";").replace("\n", ";;\r\n") + ";;;\r\n").encode(
            "utf-16"
        ),
        "\ufeff" + TABLE.replace(",", "\t").replace("mac-key", "Auth Key").replace("4098", "4098.0"),
        TABLE.replace(",", "   "),
        f'Name,dst,SPI,source,MAC_key,key\n"Oslo, east",10.1.0.0/255.255.0.0,0x1001,,{M1},{K1}\n'
        f"Rome,10.2.0.1,4098,*,{M2},{':'.join(['10'] * 16)}\n",
        f"spi=0x1001 key={K1} mac-key={M1} dst=10.1.0.0/16\ndst 10.2.0.1 spi 4098 key {K2} mac_key: {M2}\n",
    ],
)
def test_forms_of_the_same_file(tmp_path, text):
    assert read(tmp_path, text).associations == EXPECTED


def test_a_file_may_name_its_suite_tunnel_and_sequence_number(tmp_path):
    gateway = read(tmp_path, f"spi=7 suite=AES-GCM key={M1} tunnel-src=1.2.3.4 tunnel-dst=5.6.7.8 seq=41")
    ends = {"tunnel_source": IPv4Address("1.2.3.4"), "tunnel_destination": IPv4Address("5.6.7.8")}
    assert gateway.suite == asked_suite("aes-gcm")
    assert gateway.associations == (Association(spi=7, key=bytes.fromhex(M1), sequence=41, **ends),)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("# nothing\n", "has no associations"),
        (PLAIN.replace("4098", "4097"), ":2: line 1 has the same SPI"),
        (PLAIN.replace("4098", "00001002"), ":2: its spi must be 1 to 0xffffffff"),
        (PLAIN.replace("4098", "0"), ":2: its spi must be"),
        (PLAIN.replace("0x1001 ", ""), ":1: it has no mac-key"),
        (PLAIN.replace(K1, K1[:-2]), ":1: its key has 15 bytes, but aes-cbc+hmac-sha1 takes 16, 24 or 32"),
        (PLAIN.replace(K2, K2 * 2), ":2: its key has 32 bytes, and that of line 1 has 16"),
        (PLAIN.replace(K1, K1[:-1] + "g"), ":1: its key must be hex digits"),
        (TABLE.replace(K2, "1.0101E+31"), ":3: its key must be hex digits"),
        (PLAIN.replace("/16", "/8"), ":1: its destination 10.1.0.0/8 has bits set past its length"),
        (PLAIN.replace("/16", ""), ":1: its destination 10.1.0.0 has no length"),
        (PLAIN.replace("10.2.0.1", "fe80::/64"), ":2: its words are not those of an association"),
        (PLAIN.replace("4098", "4098 aes-gcm"), ":2: its suite is AES-128-GCM, but line 1 has"),
        (TABLE.replace("destination", "destnation"), ":1: 'destnation' is not the name of a field"),
        (TABLE.replace("destination", "key"), ":1: it has more than one key"),
        (TABLE.replace("10.2.0.1", K1), ":3: its destination must be an IPv4 network"),
        (TABLE + f"9,{K1},{M1},any,{K2}", ":4: it has 5 cells, and the heading names 4"),
        (f"spi key mac-key src dst\n1 {K1} {M1} 10.1.0.0/16", ":2: it has 4 of 5 cells"),
        (f"spi=1 {M1} key={K1}", ":1: a word is not the name of a field"),
        ("".join(f"{n + 1} {K1} {M1}\n" for n in range(4097)), ":4097: a gateway takes at most 4,096"),
    ],
    ids=lambda value: value[:30],
)
def test_a_mistake_names_its_line_and_no_key(tmp_path, text, message):
    with pytest.raises(UsageError) as refusal:
        read(tmp_path, text)
    assert message in str(refusal.value)
    assert not any(key[:8] in str(refusal.value) for key in (K1, K2, M1, M2))


def test_the_file_must_agree_with_the_suite_asked_for(tmp_path):
    with pytest.raises(UsageError, match=":1: it has a mac-key, but the one key of aes-gcm"):
        read(tmp_path, PLAIN, "aes-gcm")
    with pytest.raises(
        UsageError, match=r":1: its key has 16 bytes, but aes-gcm takes 20, 28 or 36, of which"
    ):
        read(tmp_path, f"1 {K1}", "aes-gcm")
