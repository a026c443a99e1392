class Explainer: ...


def explainer_for(*_):
    return None
