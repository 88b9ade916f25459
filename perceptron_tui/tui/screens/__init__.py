"""Full-size screens. Each composes widgets and declares its key bindings."""
