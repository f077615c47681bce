"""Warnings about a program that assembles, but will not do what it appears to."""
