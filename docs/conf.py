"""Sphinx's settings for the manual's site: sphinx-build docs build/manual"""

import salengine

project, release = "Saliency Studio", salengine.__version__
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
html_theme, html_title = "furo", project
html_show_copyright = False
myst_heading_anchors = 3
autodoc_default_options = {"members": True}
autodoc_member_order = "bysource"
autodoc_typehints = "none"
autodoc_inherit_docstrings = True
default_role = "code"
