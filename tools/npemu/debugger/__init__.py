"""`npemu debug`. Only its commands are an interface; docs/debugger.md lists them.

shell -> commands -> control (moves), points (breaks and watches), views -> timeline -> Session
"""
