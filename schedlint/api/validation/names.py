"""The formats of names. Each function says what is wrong with a text, or nothing."""

import re
from functools import lru_cache

_PART = "[a-z0-9](?:[-a-z0-9]*[a-z0-9])?"
_DNS_LABEL = re.compile(_PART)
_DNS_SUBDOMAIN = re.compile(rf"{_PART}(?:\.{_PART})*")
_LABEL_TEXT = re.compile("[A-Za-z0-9](?:[-A-Za-z0-9_.]*[A-Za-z0-9])?")
_ENDS = "and start and end with a letter or digit"

_remembered = lru_cache(maxsize=1024)  # an object repeats its name in labels and selectors

LONGEST_LABEL, LONGEST_SUBDOMAIN = 63, 253


def _too_long(text: str, most: int) -> str:
    return f"has {len(text)} characters, and the most is {most}" if len(text) > most else ""


@_remembered
def dns_label(text: str) -> str:
    if len(text) <= LONGEST_LABEL and _DNS_LABEL.fullmatch(text):
        return ""
    return _too_long(text, LONGEST_LABEL) or f"must hold only lower-case letters, digits and '-', {_ENDS}"


@_remembered
def dns_subdomain(text: str) -> str:
    if len(text) <= LONGEST_SUBDOMAIN and _DNS_SUBDOMAIN.fullmatch(text):
        return ""
    return _too_long(text, LONGEST_SUBDOMAIN) or f"must hold only lower-case letters, digits, '-' and '.', {_ENDS}"


def path_segment(text: str) -> str:
    return "may not be '.' or '..', or hold '/' or '%'" if text in (".", "..") or "/" in text or "%" in text else ""


@_remembered
def label_value(text: str) -> str:
    if not text or (len(text) <= LONGEST_LABEL and _LABEL_TEXT.fullmatch(text)):
        return ""
    return _too_long(text, LONGEST_LABEL) or f"must hold only letters, digits, '-', '_' and '.', {_ENDS}"


@_remembered
def qualified_name(text: str) -> str:
    """A label's key, and whatever is named like one."""
    prefix, slash, name = text.rpartition("/")
    if slash and (fault := dns_subdomain(prefix)):
        return f"has a prefix that {fault}"
    return label_value(name) if name else "must have a name"


def annotation_key(text: str) -> str:
    return qualified_name(text.lower())


def port_name(text: str) -> str:
    if dns_label(text) or "--" in text or not any(map(str.isalpha, text)):
        return f"must hold a letter and only lower-case letters, digits and single '-', {_ENDS}"
    return _too_long(text, 15)
