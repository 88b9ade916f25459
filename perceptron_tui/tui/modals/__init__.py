"""Modal screens, and the functions that open them."""
