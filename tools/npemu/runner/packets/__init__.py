"""Runs with packets: the built-in applications, and bare programs that are given traffic."""

APPLICATIONS = {
    "forward": "an IPv4 router: header checks, longest-prefix match, TTL and checksum",
    "esp": "an IPsec gateway in tunnel mode, outbound or with --decrypt inbound",
}
"""Each has a module of its name here."""

GENERATOR_OPTIONS = ("bytes", "seed")  # an algorithm's options, which also shape generated packets
