"""Runs with packets: the built-in applications, and bare programs that are given traffic."""
