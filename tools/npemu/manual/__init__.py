"""The manual that ships with the package: its topics, for `npemu help`, and its site, for `npemu docs`.

Both read the Markdown in docs/, so a text is written once.
tools/reference.py copies there what the code declares.
"""
