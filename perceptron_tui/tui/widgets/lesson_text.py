"""Prepares a lesson's text for the screen: keys for placeholders, and no links or control characters."""

from functools import lru_cache

from textual.content import Content
lazy from markdown_it import MarkdownIt

from perceptron_tui.lessons.placeholders import replace_placeholders
from perceptron_tui.tui.text import KEY, escape_lines, highlight_keys
lazy from perceptron_tui.tui.app import PerceptronApp

# Besides opening a browser, these rules decode escapes such as `&#13;` and `%1b` into control characters.
_DISABLED_MARKDOWN_RULES = ["link", "autolink", "linkify", "image", "reference", "entity"]
_INLINE_STYLES = {"strong": "bold", "em": "italic", "s": "strike"}


def create_markdown_parser() -> MarkdownIt:
    """Return a parser that leaves links and HTML as literal text."""
    return MarkdownIt("gfm-like", {"html": False}).disable(_DISABLED_MARKDOWN_RULES)


def resolve_markdown(text: str, app: PerceptronApp) -> str:
    return escape_lines(replace_placeholders(text, app.get_key_label).expandtabs(4))


def format_step_text(text: str, app: PerceptronApp) -> Content:
    return highlight_keys(replace_placeholders(text, app.get_key_label))


@lru_cache(maxsize=16)
def format_first_paragraph(markdown: str) -> Content:
    tokens = create_markdown_parser().parse(markdown)
    index = next((index for index, token in enumerate(tokens) if token.type == "paragraph_open"), None)
    if index is None:
        return Content()
    parts: list[tuple[str, str]] = []
    styles: list[str] = []
    for token in tokens[index + 1].children or ():
        if token.nesting > 0:
            styles.append(_INLINE_STYLES[token.tag])
        elif token.nesting < 0:
            styles.pop()
        elif token.tag == "br":
            parts.append((" ", ""))
        else:
            parts.append((token.content, KEY if token.tag == "code" else " ".join(styles)))
    return Content.assemble(*parts)
