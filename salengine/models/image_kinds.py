"""The kinds of image that people look at in different ways."""

PHOTOGRAPH, PAGE = "photograph", "page"
KINDS = {PHOTOGRAPH: "a photograph", PAGE: "a web page"}
