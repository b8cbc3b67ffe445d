"""How perception and a policy hold up outside a clean simulator."""
