"""The widgets of the Train screen."""
