"""What remote use needs beyond the terminal handling of Textual."""
