from ..explore.panels import Panel
from ..session import Session
from ..widgets.parts import column


class ExplainPanel(Panel):
    def __init__(self, session: Session):
        super().__init__(session, "Why", column())
