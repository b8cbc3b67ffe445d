"""How the agent learns from demonstrations, and how it is measured on them."""
