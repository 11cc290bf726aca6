"""Sentences as HTML."""

from markupsafe import Markup

from genbits.hints import flag_spans, sentence_ends
from genbits.wording import printable


def prose(text: object) -> Markup:
    """The text, with its --flags set as code."""
    text, html, done = printable(str(text)), Markup(), 0
    for start, end in flag_spans(text):
        html += Markup("{}<code>{}</code>").format(text[done:start], text[start:end])
        done = end
    return html + text[done:]


def headline(answer: object) -> Markup:
    """Only the first sentence is large, since a whole paragraph would fill a phone's screen."""
    text = str(answer)
    end = next(sentence_ends(text), len(text))
    return Markup("<h1><b>{}</b>{}</h1>").format(prose(text[:end]), prose(text[end:]))
