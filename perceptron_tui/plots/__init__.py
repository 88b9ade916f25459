"""What each chart shows, as arrays and text. `rendering` draws it."""
