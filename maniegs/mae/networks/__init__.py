"""The three models, on an equivariant backbone or a plain one."""
