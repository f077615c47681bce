"""`npemu debug`. Only its commands are an interface; docs/debugger.md lists them.

shell -> moving, looking -> control (moves), points (breaks and watches), views -> timeline -> Session
"""
