"""The paper's discrete head, and its auxiliary heads and losses. Only some presets build them."""
