"""Giving every register and signal its number. No instruction is ever added or moved.

A *point* is a place between two statements (`flow`). A variable's writes, with the reads that they reach,
make a *web*, which is live at a set of points and needs one register for all of them (`webs`). A command
keeps its transfer registers and signal live while it is in flight (`flights`). Each GPR web is put in bank
A or B (`banks`). Then the webs are packed into *cells*, the numbered registers or signals, so that two
which are live at one point never share a cell (`packing`). `allocator` runs these steps, and explains a
failure.
"""
