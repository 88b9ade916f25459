"""The widgets of the Results screen."""
