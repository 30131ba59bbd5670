"""The adaptive generator, in parts that can be used apart.

`arrivals` says when cases come. `planner` walks them through `control_flow` and `timing` to a plan
of work. `simulator` plays that plan against the `workforce`, and `data` adds the attributes.
"""
