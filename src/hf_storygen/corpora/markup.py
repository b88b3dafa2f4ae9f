"""Film plots without Wikipedia's markup and the names of their actors."""

import html
import re

_PARTICLE = r"(?:and|as|&|d[aeiu]|del|der|la|le|van|von)"
_NAME_WORD = r"""["']?(?:d')?[A-ZÀ-ÞĀ-ſ][\w.'’-]*["']?,?"""
_NAMES = rf"{_NAME_WORD}(?:[ /]+(?:{_PARTICLE} )*{_NAME_WORD})*"
_CREDIT = r"(?:(?:also|all|both) )?(?:played|portrayed|voiced) by"
_NOISE = re.compile(
    "|".join(
        [
            r"<ref\b[^<>]*/>|<ref\b.*?</ref>|</?[a-z]*(?: [^<>]*)?/?>",
            r"\{\{[^{}]*\}\}|\{\{\w*|\}\}",
            r"={2,}[^=]{0,100}={2,} ?:?",
            r"\[(?!\[)[^\[\]]{0,40}\](?!\])",  # footnotes
            r"https?://\S+",
            r"'{2,}",
            rf"\( ?(?:{_NAMES})? ?\)",
            rf"\([^()]*{_CREDIT}[^()]*\)",
            rf", {_CREDIT} {_NAMES}",
        ]
    )
)
_LINK = re.compile(r"\[\[(?:[^\[\]|]*\|)?([^\[\]]*)\]\]")
_MISSING_SPACE = re.compile(r"(?<=[a-z]{2}[.!?])(?=[A-Z][a-z])")
_STRAY_SPACE = re.compile(r" (?=[,;:!?]|\.(?![a-z\d])|'s\b)")


def without_markup(text: str) -> str:
    text = _NOISE.sub(" ", _LINK.sub(r"\1", html.unescape(text)))
    return _MISSING_SPACE.sub(" ", _STRAY_SPACE.sub("", " ".join(text.split())))
