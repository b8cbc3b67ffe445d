"""Writing demonstrations, and inspecting them."""
