import sklearn_holdout

project = "sklearn_holdout"
release = sklearn_holdout.__version__
html_theme = "furo"
html_show_copyright = False
extensions = [
    "matplotlib.sphinxext.plot_directive",
    "numpydoc",
    "sphinx.ext.autodoc",
    "sphinx.ext.doctest",
]
exclude_patterns = ["_build"]
default_role = "literal"

autodoc_member_order = "bysource"
autodoc_typehints = "none"
numpydoc_show_class_members = False

doctest_global_setup = "import matplotlib; matplotlib.use('agg')"
plot_formats = [("png", 110)]
plot_html_show_formats = False
plot_html_show_source_link = False
plot_include_source = True
plot_rcparams = {"savefig.bbox": "tight"}
plot_apply_rcparams = True
