"""Statements to a program: its names, scopes, memory and structured control."""
