"""One module per command, each with the members of `parser.Command`.

Every invocation imports all of these modules to build the parser, so they import the rest lazily.
"""
