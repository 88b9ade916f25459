"""Figures for slides. `content` selects the charts, and `drawing` renders them with Matplotlib."""
